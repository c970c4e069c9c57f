# The first of these that exists. `make run PYTHON=/path/to/python` names another.
PYTHON ?= $(shell command -v python3.15 || echo python3)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --editable

.PHONY: run test lint bench animation

run: .venv/.run
	$(BIN)/tui-qlearn $(ARGS)

# Many tests start a process, which is slow if PYTHONDONTWRITEBYTECODE keeps the package uncompiled.
test: .venv/.dev
	@$(BIN)/python -m compileall -q tui_qlearn
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist worksteal $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.dev
	$(BIN)/python -m benchmarks $(ARGS)

animation: .venv/.dev
	$(BIN)/python docs/animation.py

# A .venv from another Python version is replaced.
.venv/.created: .python-version
	@$(PYTHON) -I tui_qlearn/python_version.py || { \
	  echo "Install Python 3.15 from python.org or with 'uv python install 3.15', and run make again."; \
	  echo "If it is installed but not on the PATH, add PYTHON=/path/to/python3.15."; \
	  exit 1; }
	$(PYTHON) -m venv --clear .venv
	@touch $@

.venv/.run: pyproject.toml .venv/.created
	@echo "Installing tui-qlearn and its libraries into .venv..."
	@$(INSTALL) .
	@touch $@

.venv/.dev: pyproject.toml .venv/.created
	@echo "Installing tui-qlearn, its libraries and the development tools into .venv..."
	@$(INSTALL) ".[dev]"
	@touch $@ .venv/.run
