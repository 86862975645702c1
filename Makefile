# Every target works in a fresh clone that has only Python 3.11 or later: it makes .venv and installs what it needs.

RECENT = -c 'import sys; print(sys.executable) if sys.version_info >= (3, 11) else sys.exit(1)'
PYTHON ?= $(shell for name in python3 python3.14 python3.13 python3.12 python3.11; do $$name $(RECENT) 2>/dev/null && break; done)
BIN = .venv/bin
PINNED = --quiet --constraint constraints.txt
PIP_INSTALL = $(BIN)/python -m pip install $(PINNED) --disable-pip-version-check --no-compile
UV_INSTALL = pip install $(PINNED) --python $(BIN)/python

# Tests start hundreds of processes, and without cached bytecode each would compile LangGraph anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint dev install-check pins

demo: .venv/core.installed
	@$(BIN)/firmloop demo

# Four workers even on two cores, since many tests wait for a server.
# For a part of the suite: make test ARGS="tests/test_docs.py -x"
test: dev
	$(BIN)/pytest -n 4 --dist loadfile $(ARGS)

lint: dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

dev: .venv/dev.installed

install-check: dev
	$(BIN)/python .ci/install_check.py

# Keeps each pin that still fits pyproject.toml. To move them all: make pins ARGS=--upgrade
pins: | $(BIN)/uv
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 --no-annotate --quiet \
		--custom-compile-command "make pins" --output-file constraints.txt $(ARGS)

$(BIN)/uv: | $(BIN)/python
	@$(PIP_INSTALL) uv

$(BIN)/python:
	@"$(PYTHON)" $(RECENT) >/dev/null 2>&1 || { echo "Firmloop needs Python 3.11 or later. Name one: make PYTHON=/path/to/python" >&2; exit 1; }
	@"$(PYTHON)" -m venv .venv || { rm -f $@; exit 1; }

# Both install the same pinned versions; uv is several times faster.
.venv/core.installed: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing Firmloop into .venv ..."
	@$(if $(shell command -v uv),uv $(UV_INSTALL),$(PIP_INSTALL)) --editable .
	@touch $@

.venv/dev.installed: pyproject.toml constraints.txt | $(BIN)/uv
	@echo "Installing Firmloop and its development tools into .venv ..."
	@$(BIN)/uv $(UV_INSTALL) --editable ".[dev]"
	@touch $@ .venv/core.installed
