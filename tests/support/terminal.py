"""A command in a real pty, seen through an imitation of an SSH link and a terminal.

with Terminal(["tui-qlearn", "cliff"], size=(120, 40), rate=30_000, round_trip=0.2) as terminal:
    terminal.wait_for("SARSA")
    terminal.send("?")
    seconds = terminal.wait_for("Keys")
"""

import codecs
import fcntl
import os
import select
import signal
import subprocess
import termios
import threading
import unicodedata
from collections import deque
from contextlib import suppress
from pathlib import Path
from time import monotonic, sleep

import pyte

_LINK_BUFFER = 2_000_000
_PACKET = 256
_TICK = 0.002
_NOT_INHERITED = ("LC_", "LANG", "COLORTERM", "NO_COLOR", "TEXTUAL", "PYTHONUTF8", "SSH_", "TMUX")


class _Screen(pyte.Screen):
    wide_ambiguous = False

    def draw(self, data):
        if not self.wide_ambiguous:
            return super().draw(data)
        for char in data:
            super().draw(char + " " if unicodedata.east_asian_width(char) == "A" else char)


class Terminal:
    """`rate` (bytes a second), `round_trip` (seconds) and `answers` may be changed as it runs.

    `env` adds to a UTF-8, 256-colour environment; None removes a variable. `received` holds every
    byte that has reached the screen. With `controlling=False`, a drop sends no SIGHUP.
    """

    def __init__(
        self,
        command,
        *,
        size=(80, 24),
        env=None,
        cwd=None,
        rate=None,
        round_trip=0.0,
        answers=True,
        encoding="utf-8",
        wide_ambiguous=False,
        controlling=True,
    ):
        self.rate, self.round_trip, self.answers = rate, round_trip, answers
        self.received = bytearray()
        self._encoding = encoding
        self._decode = codecs.getincrementaldecoder(encoding)("replace").decode
        self._screen = _Screen(*size)
        self._screen.wide_ambiguous = wide_ambiguous
        self._screen.write_process_input = lambda answer: self.answers and self.send(answer)
        self._stream = pyte.Stream(self._screen)
        self._lock = threading.RLock()
        self._down, self._up = deque(), deque()
        self._buffered = 0
        self._link_free_at = 0.0
        self._stalled = self._dropped = False

        # The far end stays open here too, so that its modes and input outlive the command.
        self._master, self._slave = os.openpty()
        os.set_blocking(self._master, False)
        termios.tcsetwinsize(self._master, size[::-1])
        self._first_modes = termios.tcgetattr(self._slave)
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(_NOT_INHERITED)}
        variables = inherited | {"TERM": "xterm-256color", "LANG": "C.UTF-8"} | (env or {})
        self.process = subprocess.Popen(
            [str(word) for word in command],
            stdin=self._slave,
            stdout=self._slave,
            stderr=self._slave,
            cwd=cwd,
            env={name: str(value) for name, value in variables.items() if value is not None},
            start_new_session=True,
            preexec_fn=(lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0)) if controlling else None,
        )
        self._carrier = threading.Thread(target=self._carry, daemon=True)
        self._carrier.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self.drop()
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()

    def send(self, keys):
        """Type text, or raw bytes."""
        data = keys if isinstance(keys, bytes) else keys.encode(self._encoding)
        self._up.append((monotonic() + self.round_trip / 2, data))

    def resize(self, width, height):
        with self._lock:
            self._screen.resize(height, width)
            termios.tcsetwinsize(self._master, (height, width))

    def stall(self):
        """Carry nothing either way, and stop reading the pty, so that its writers block."""
        self._stalled = True

    def unstall(self):
        self._stalled = False

    def drop(self):
        """Hang up, as sshd does when the connection is lost."""
        if not self._dropped:
            self._dropped = True
            self._carrier.join()
            os.close(self._slave)
            os.close(self._master)

    @property
    def lines(self):
        with self._lock:
            rows = (self._screen.buffer[y] for y in range(self._screen.lines))
            return ["".join(row[x].data for x in range(self._screen.columns)) for row in rows]

    @property
    def text(self):
        return "\n".join(self.lines)

    def cell(self, x, y):
        """A pyte character: data, fg, bg, bold, reverse, underscore."""
        with self._lock:
            return self._screen.buffer[y][x]

    def mode_is_on(self, number):
        """A DEC private mode, such as 1049 for the alternate screen."""
        with self._lock:
            return number << 5 in self._screen.mode

    @property
    def is_restored(self):
        """Whether a shell could use it: echo, cursor and wrapping on, the app's modes off."""
        return (
            termios.tcgetattr(self._slave) == self._first_modes
            and not any(map(self.mode_is_on, (1049, 1000, 1002, 1003, 1006, 2004)))
            and not self._screen.cursor.hidden
            and pyte.modes.DECAWM in self._screen.mode
        )

    def unread_input(self):
        """What a shell would be given after the command has gone."""
        self.wait_until(lambda: not (self._up or self._down), what="an empty link")
        modes = termios.tcgetattr(self._slave)
        raw = [*modes[:3], modes[3] & ~termios.ICANON, *modes[4:]]
        termios.tcsetattr(self._slave, termios.TCSANOW, raw)
        waiting = select.select([self._slave], [], [], 0.05)[0]
        unread = os.read(self._slave, 4096) if waiting else b""
        termios.tcsetattr(self._slave, termios.TCSANOW, modes)
        return unread

    def cpu_seconds(self):
        """Processor time that the command has used (Linux only)."""
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def wait_until(self, condition, timeout=20.0, what="a condition"):
        """Return the seconds that it took, or fail showing the screen."""
        started = monotonic()
        while not condition():
            assert monotonic() - started < timeout, f"gave up waiting for {what}:\n{self.text}"
            sleep(2 * _TICK)
        return monotonic() - started

    def wait_for(self, text, timeout=20.0):
        return self.wait_until(lambda: text in self.text, timeout, repr(text))

    def wait_for_quiet(self, seconds=0.2, timeout=20.0):
        """Wait until nothing has arrived for a while."""
        self.wait_until(lambda: not self.bytes_during(seconds) and not self._down, timeout, "quiet")

    def bytes_during(self, seconds):
        before = len(self.received)
        sleep(seconds)
        return len(self.received) - before

    def wait_for_exit(self, timeout=20.0):
        """The exit status, once the last output has been shown."""
        self.wait_until(lambda: self.process.poll() is not None, timeout, "the exit")
        if not (self._dropped or self._stalled):
            self.wait_for_quiet(0.03)
        return self.process.returncode

    def _carry(self):
        while not self._dropped:
            if self._stalled:
                sleep(_TICK)
                continue
            watched = [self._master] if self._buffered < _LINK_BUFFER else []
            if select.select(watched, [], [], _TICK)[0]:
                with suppress(OSError):
                    self._enqueue(os.read(self._master, 65536))
            now = monotonic()
            while self._down and self._down[0][0] <= now:
                with self._lock:
                    packet = self._down[0][1]
                    self._stream.feed(self._decode(packet))
                    self.received += packet
                    self._buffered -= len(packet)
                    self._down.popleft()
                self._deliver_input()
            self._deliver_input()

    def _deliver_input(self):
        with suppress(OSError):
            while self._up and self._up[0][0] <= monotonic():
                due, data = self._up[0]
                if rest := data[os.write(self._master, data) :]:
                    self._up[0] = (due, rest)
                else:
                    self._up.popleft()

    def _enqueue(self, data):
        self._buffered += len(data)
        self._link_free_at = max(self._link_free_at, monotonic())
        for start in range(0, len(data), _PACKET):
            packet = data[start : start + _PACKET]
            self._link_free_at += len(packet) / self.rate if self.rate else 0
            self._down.append((self._link_free_at + self.round_trip / 2, packet))
