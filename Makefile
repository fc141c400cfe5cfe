PYTHON ?= python3
BIN := .venv/bin

# The tests' reference material, if it lies beside the checkout.
export MTSCORE_TEST_DATA ?= $(if $(wildcard ../shared/edge-cases.jsonl),$(abspath ../shared))

.PHONY: demo test wheel lint bench constraints

demo: .venv/installed
	@$(BIN)/mtscore demo

test: lint
	@.ci/install-programs
	$(BIN)/pytest

# Build the wheel, install it alone outside the checkout, and run the demo and a worker from it.
wheel: .venv/installed-dev
	@.ci/install-programs
	$(BIN)/python -m tests.installed

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed-dev .venv/installed-bench
	$(BIN)/python -m benchmarks.in_memory
	$(BIN)/python -m benchmarks.command
	$(BIN)/python -m benchmarks.functions
	$(BIN)/python -m benchmarks.commands

# Pin what is installed now.
constraints:
	$(BIN)/pip freeze --exclude-editable > constraints.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("mtscore needs Python 3.11 or later. Try: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv || { rm -rf .venv; exit 1; }

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	@echo 'Installing into .venv. The first time, this can take a few minutes.'
	$(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable .
	@touch $@

.venv/installed-%: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable '.[$*]'
	@touch $@
