PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint test-real install

demo: install
	$(BIN)/tandem demo

test: install
	$(BIN)/pytest -q

# Needs the corpora that docs/results.md names, in the folder TANDEM_DATA.
test-real: install
	$(BIN)/pytest -q -m real_data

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
