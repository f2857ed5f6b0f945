PYTHON ?= python3
VENV ?= .venv
PEERS ?= .venv-peers
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt

.PHONY: demo test test-spark lint docs phoenix-server bench

demo: $(VENV)/.installed
	@$(BIN)/tracemart build examples/demo

test: $(VENV)/.installed-dev
	$(BIN)/pytest -q -n 2 --dist loadfile $(PYTEST_ARGS)

# Needs Java 17 or later.
test-spark: $(VENV)/.installed-spark
	$(BIN)/pytest -q tests/spark $(PYTEST_ARGS)

lint: $(VENV)/.installed-spark
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/sqlfluff lint models dbt_project/tests

docs: $(VENV)/.installed
	$(BIN)/python docs/write_marts_page.py
	$(BIN)/python docs/write_schemas.py

# The server that the Phoenix tests start. It is large, so it has an environment of its own.
phoenix-server: .venv-phoenix/.installed

.venv-phoenix/.installed: tests/export/phoenix/requirements.txt
	$(PYTHON) -m venv .venv-phoenix
	.venv-phoenix/bin/python -m pip install --quiet --disable-pip-version-check -r $<
	@touch $@

# For example: make bench BENCH_ARGS='ingest build --sessions 10000'
bench: $(VENV)/.installed-dev $(PEERS)/.installed
	@$(BIN)/python -m benchmarks --peers $(PEERS)/bin/python $(BENCH_ARGS)

$(PEERS)/.installed: benchmarks/requirements-peers.txt
	test -x $(PEERS)/bin/python || $(PYTHON) -m venv $(PEERS)
	$(PEERS)/bin/python -m pip install --quiet --disable-pip-version-check -r $<
	@touch $@

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml setup.py constraints.txt | $(BIN)/python
	$(INSTALL) -e .
	@touch $@

$(VENV)/.installed-dev: pyproject.toml setup.py constraints.txt | $(BIN)/python
	$(INSTALL) -e '.[dev]'
	@touch $@ $(VENV)/.installed

$(VENV)/.installed-spark: $(VENV)/.installed-dev
	$(INSTALL) -e '.[dev,spark]'
	@touch $@
