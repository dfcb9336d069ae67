PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint lint-python lint-page bench bench-peers soak fuzz bytecode

demo: $(VENV)/.installed
	$(BIN)/traceviz sample_traces/SHOP-231 $(ARGS)

# In parallel; `ARGS=-n0` runs in one process. Tests are dealt out in order, a few at a
# time, since no worker may get another kind of test after a browser test.
test: bytecode
	$(BIN)/pytest -n auto --maxschedchunk 8 $(ARGS)

lint: lint-python lint-page

lint-python: $(VENV)/.dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32
	$(BIN)/mypy --platform darwin
	$(BIN)/lint-imports

# The only target that needs Node.
lint-page: node_modules/.installed
	node_modules/.bin/biome check --error-on-warnings
	node_modules/.bin/tsc

bench: bytecode
	$(BIN)/python -m tests.benchmarks $(ARGS)

bench-peers: bytecode
	$(BIN)/python -m tests.benchmarks.peers $(ARGS)

soak: $(VENV)/.fuzz-installed
	$(BIN)/python -m tests.soak $(ARGS)

fuzz: $(VENV)/.fuzz-installed
	$(BIN)/python -m tests.fuzz $(ARGS)

# An installed package has its bytecode; a checkout may have been told not to write any.
bytecode: $(VENV)/.dev-installed
	$(BIN)/python -m compileall -q traceviz

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/.dev-installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@ $(VENV)/.installed

$(VENV)/.fuzz-installed: $(VENV)/.dev-installed
	$(BIN)/python -m pip install --quiet --editable '.[fuzz]'
	touch $@

node_modules/.installed: package.json package-lock.json
	npm ci --include=dev --ignore-scripts --no-audit --no-fund
	touch $@
