import pytest

from tests.support.app import driving
from tui_qlearn.maze.editing.document import Document
from tui_qlearn.ui.app import QLearnApp


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = tmp_path / "mine.txt"
    path.write_text("S....\n.....\n.....\n....G\n")
    return path


@pytest.fixture
def editing():
    return lambda source, size=(80, 24): driving(QLearnApp(Document.open(source)), size)
