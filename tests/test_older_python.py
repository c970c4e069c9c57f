"""The recorder runs in users' interpreters from 3.9 on. Everything else rejects them clearly."""

import ast
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.audit.test_command import WALK

PROJECT_DIRECTORY = Path(__file__).parents[1]
OBSERVING_SCRIPT = """
import tui_qlearn as tq

Q = [[0.0, -9.0] for _ in range(4)]
for _ in range(20):
    for s in range(3):
        Q[s][0] += 0.5 * (-1 + (0 if s == 2 else max(Q[s + 1])) - Q[s][0])
        tq.observe(Q, s, 0, -1, s + 1, s == 2)
"""


@pytest.fixture(scope="module")
def python39():
    """Return the path of a Python 3.9 interpreter: on the PATH, or installed by pyenv."""
    command = ["python3.9", "-c", "import sys; print(sys.executable)"]
    if shutil.which(command[0]):
        environment = os.environ | {"PYENV_VERSION": "3.9"}
        result = subprocess.run(command, env=environment, capture_output=True, text=True)
        if result.returncode == 0:
            return result.stdout.strip()
    pytest.skip("python3.9 is not installed")


def test_modules_imported_by_recorder_have_python39_syntax():
    script = """
import sys
import tui_qlearn.audit.observing, tui_qlearn.audit.recorder.start
print(*(m.__file__ for name, m in sys.modules.items() if name.startswith("tui_qlearn")), sep="\\n")
"""
    paths = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()
    assert "hooks.py" in {Path(path).name for path in paths}
    for path in paths:
        ast.parse(Path(path).read_bytes(), path, feature_version=(3, 9))


@pytest.mark.parametrize(
    ("source", "expected_verdict", "expected_fault"),
    [(WALK, "fault", "terminal-bootstrap"), (OBSERVING_SCRIPT, "correct", None)],
    ids=["environment", "observe"],
)
def test_debug_judges_script_in_python39(
    cli, tmp_path, python39, source, expected_verdict, expected_fault
):
    script = tmp_path / "learner.py"
    script.write_text(f"import sys; assert sys.version_info[:2] == (3, 9)\n{source}")
    (result,) = cli("debug", script, "--python", python39, "--json").json["results"]
    assert (result["verdict"], result["fault"]) == (expected_verdict, expected_fault)


def test_debug_names_required_version_when_script_uses_api_in_python39(cli, tmp_path, python39):
    script = tmp_path / "learner.py"
    script.write_text("import tui_qlearn as tq\ntq.MazeEnv('cliff')\n")
    report = " ".join(cli("debug", script, "--python", python39).out.split())
    assert "tui_qlearn.MazeEnv needs Python 3.15 or later" in report


def test_running_module_in_python39_names_required_version(python39):
    command = [python39, "-B", "-m", "tui_qlearn"]
    result = subprocess.run(command, cwd=PROJECT_DIRECTORY, capture_output=True, text=True)
    expected = f"tui-qlearn needs Python 3.15 or later, and {python39} is Python 3.9.\n"
    assert (result.returncode, result.stderr) == (1, expected)


def test_make_run_with_python39_names_required_version_and_creates_nothing(python39, tmp_path):
    for name in ("Makefile", "pyproject.toml", ".python-version", "tui_qlearn/python_version.py"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(PROJECT_DIRECTORY / name, tmp_path / name)
    command = ["make", "run", f"PYTHON={python39}"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode != 0
    assert "needs Python 3.15 or later" in result.stderr
    assert not (tmp_path / ".venv").exists()
