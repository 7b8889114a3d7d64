PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin
# The tests of one file share their servers, so each file stays in one process.
PYTEST := $(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile

.PHONY: run nmrshiftdb2 test test-postgresql lint bench

run: .venv/run-installed
	@exec $(BIN)/nmrsite serve --port $(PORT)

nmrshiftdb2: .venv/run-installed
	$(BIN)/nmrsite loadreference nmrshiftdb2

test: .venv/dev-installed
	$(PYTEST) $(TESTS)

test-postgresql: .venv/dev-installed
	NMRSITE_TEST_POSTGRESQL=1 $(PYTEST) $(TESTS)

bench: .venv/dev-installed
	$(BIN)/python -m benchmarks $(BENCH)

lint: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "nmrsite needs Python 3.11 or later: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/run-installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --disable-pip-version-check --editable .
	touch $@

.venv/dev-installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --disable-pip-version-check --editable '.[dev]'
	touch $@ .venv/run-installed
