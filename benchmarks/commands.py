"""What each command costs as a whole process: the time from start to exit, and peak memory."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

PROGRAM = (sys.executable, "-m", "tui_qlearn")
SWEEP = (
    "sweep cliff --vary alpha=0.1,0.2,0.3,0.4,0.5,0.6,0.7,0.8,0.9,1 --seeds 100 "
    "--agent q-learning --agent sarsa --agent expected-sarsa"
)
# A child's peak memory starts from its parent's, so a small process must do the starting.
LAUNCHER = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
BYTES_IN_MAXRSS = 1 if sys.platform == "darwin" else 1024


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def output(words, folder, **environment):
    ended = subprocess.run(
        words, cwd=folder, env=os.environ | environment, capture_output=True, text=True
    )
    if ended.returncode:
        sys.exit(ended.stderr)
    return ended.stdout


def cost(command, folder, repeats=3, **environment):
    """Of the quickest repeat."""
    words = [sys.executable, "-c", LAUNCHER, *PROGRAM, *command.split()]
    runs = (output(words, folder, **environment).split() for _ in range(repeats))
    return min(Cost(float(seconds), int(peak) * BYTES_IN_MAXRSS / 1e6) for seconds, peak in runs)


def report(name, found, remark=""):
    print(f"{name:<42}{found.seconds:6.2f} s{found.megabytes:6.0f} MB   {remark}", flush=True)


def main():
    with TemporaryDirectory() as folder:
        cost("run cliff", folder, 1)  # fills the cache of compiled code
        for command in ("--help", "check cliff", "run cliff --seeds 30"):
            report(command, cost(command, folder, 7))
        empty = str(Path(folder, "cache"))
        report("run cliff, compiling first", cost("run cliff", folder, 1, NUMBA_CACHE_DIR=empty))
        report("sweep, 10 alphas x 3 learners x 100 seeds", cost(SWEEP, folder))

        listing = output([*PROGRAM, "lesson"], folder).partition("\n\n")[0]
        names = [line.split()[0] for line in listing.splitlines() if line[0] != " "]
        slowest = max(names, key=lambda name: cost(f"lesson {name} --report", folder, 1))
        report(f"slowest lesson: {slowest}", cost(f"lesson {slowest} --report", folder))

        for size in (101, 1000):
            output([*PROGRAM, *f"generate --rows {size} --cols {size} -o {size}".split()], folder)
            for command in ("check", "solve"):
                report(f"{command}, {size:,} x {size:,}", cost(f"{command} {size}", folder))

        for rows in (300_000, 3_000_000):
            found = cost(f"run cliff --agent sarsa --steps {rows} --trace trace.csv", folder, 2)
            report(f"--trace, {rows:,} rows", found, f"{rows / found.seconds:,.0f} rows/s")


if __name__ == "__main__":
    main()
