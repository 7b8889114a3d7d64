PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin

.PHONY: run nmrshiftdb2 test test-postgresql lint

run: .venv/run-installed
	@exec $(BIN)/nmrsite serve --port $(PORT)

nmrshiftdb2: .venv/run-installed
	$(BIN)/nmrsite loadreference nmrshiftdb2

test: .venv/dev-installed
	$(BIN)/pytest

test-postgresql: .venv/dev-installed
	NMRSITE_TEST_POSTGRESQL=1 $(BIN)/pytest $(TESTS)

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
