import asyncio
import gc
from dataclasses import dataclass
from json import loads

import pytest
from hypothesis import settings

from tui_qlearn.cli.main import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# numba and Textual make many objects, and collecting them often takes a twentieth of the time.
gc.set_threshold(100_000)


def create_eager_event_loop():
    event_loop = asyncio.new_event_loop()
    event_loop.set_task_factory(asyncio.eager_task_factory)
    return event_loop


def pytest_asyncio_loop_factories():
    """Use the task factory that `App.run` installs, which `App.run_test` does not."""
    return {"eager": create_eager_event_loop}


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """Keep autosaves, drafts and preferences out of the real home folder."""
    home = tmp_path_factory.mktemp("home")
    for name in ("STATE", "CONFIG", "DATA"):
        monkeypatch.setenv(f"XDG_{name}_HOME", str(home / name.lower()))
    monkeypatch.setenv("TERM", "xterm-256color")
    monkeypatch.delenv("NO_COLOR", raising=False)


@dataclass
class Finished:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return loads(self.out)


@pytest.fixture
def cli(capsys, monkeypatch):
    """Run a command line in this process: cli("check", "cliff", "--json").json"""
    # Standard error must not depend on how busy the machine is.
    monkeypatch.setattr("tui_qlearn.cli.progress_display.FIRST_LINE_DELAY_SECONDS", 3600)

    def invoke(*words):
        with pytest.raises(SystemExit) as stopped:
            main([str(word) for word in words])
        return Finished(stopped.value.code, *capsys.readouterr())

    return invoke
