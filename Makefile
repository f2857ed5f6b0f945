PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt

.PHONY: demo test lint docs phoenix-server

demo: $(VENV)/.installed
	@$(BIN)/tracemart build examples/demo

test: $(VENV)/.installed-dev
	$(BIN)/pytest -q -n 2 --dist loadfile $(PYTEST_ARGS)

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/sqlfluff lint models dbt_project/tests

docs: $(VENV)/.installed
	$(BIN)/python docs/write_marts_page.py

# The server that the Phoenix tests start. It is large, so it has an environment of its own.
phoenix-server: .venv-phoenix/.installed

.venv-phoenix/.installed: tests/export/phoenix/requirements.txt
	$(PYTHON) -m venv .venv-phoenix
	.venv-phoenix/bin/python -m pip install --quiet --disable-pip-version-check -r $<
	@touch $@

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml setup.py constraints.txt | $(BIN)/python
	$(INSTALL) -e .
	@touch $@

$(VENV)/.installed-dev: pyproject.toml setup.py constraints.txt | $(BIN)/python
	$(INSTALL) -e '.[dev]'
	@touch $@ $(VENV)/.installed
