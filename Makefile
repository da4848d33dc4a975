PYTHON ?= python3
BIN := .venv/bin
OUTSIDE := .peers/outside
WORKERS := --numprocesses auto --maxprocesses 4 --dist loadfile

.PHONY: demo test lint test-real test-outside install

demo: install
	$(BIN)/tandem demo

test: install
	$(BIN)/pytest -q $(WORKERS)

# Needs the corpora that docs/results.md names, in the folder TANDEM_DATA.
test-real: install
	$(BIN)/pytest -q $(WORKERS) -m real_data

# Needs `chromium` on the PATH, and the hub for a tokeniser.
test-outside: install $(OUTSIDE)/installed
	$(BIN)/pytest -q $(WORKERS) -m outside

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/installed

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet torch==2.13.0 --editable '.[dev]'
	touch $@

# These two pin versions that clash with ours.
$(OUTSIDE)/installed:
	$(PYTHON) -m venv $(OUTSIDE)
	$(OUTSIDE)/bin/pip install --quiet torch==2.13.0 argostranslate==1.11.0 unbabel-comet==2.2.7 'setuptools<81'
	touch $@
