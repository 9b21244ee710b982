PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin

.PHONY: demo test lint pin

demo: $(VENV)/.has-product
	$(BIN)/scidiagedit demo --out demo-output

test: $(VENV)/.has-test
	$(BIN)/pytest -q -n auto --maxprocesses 4

pin: $(VENV)/.has-test
	$(BIN)/python -m tests.pinned.pin

lint: $(VENV)/.has-test $(VENV)/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.has-product: pyproject.toml scidiagedit/core/bundled.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/.has-%: pyproject.toml scidiagedit/core/bundled.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@
