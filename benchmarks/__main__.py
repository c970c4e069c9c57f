"""`python -m benchmarks [TOPIC ...]`: the comparison with the alternatives, or other topics."""

import os
import sys
from importlib import import_module
from tempfile import TemporaryDirectory

TOPICS = ("jobs", "speed", "commands", "app", "link", "debugger", "solving", "reading", "editing")
SLOW_TOPICS = ("advice", "defaults", "tile_defaults", "own_learners")

asked = TOPICS if sys.argv[1:] == ["all"] else sys.argv[1:] or TOPICS[:1]
if not set(asked) <= {*TOPICS, *SLOW_TOPICS}:
    sys.exit(f"choose from: all {' '.join(TOPICS + SLOW_TOPICS)}")
del sys.argv[1:]
with TemporaryDirectory() as scratch:  # so that no autosave displaces a real one
    os.environ["XDG_STATE_HOME"] = os.environ["XDG_CONFIG_HOME"] = scratch
    for topic in asked:
        print(f"\n== {topic}", flush=True)
        import_module(f"benchmarks.{topic}").main()
