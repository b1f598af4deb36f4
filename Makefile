# `make demo` and `make test` need only Python 3.11 or later. Each sets up what it needs in .venv.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint ag-ui-client

demo: .venv/.runs
	@$(BIN)/surefoot demo $(ARGS)

test: .venv/.tests
	$(BIN)/pytest -n auto --maxprocesses 4 $(ARGS)

lint: .venv/.tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The AG-UI tests skip without it. It needs npm.
ag-ui-client:
	cd tests/channels/agui && npm install --no-package-lock --ignore-scripts --no-audit --no-fund

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.runs: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing Surefoot in .venv (once; it takes a minute or two)…" >&2
	@$(BIN)/pip install --quiet --constraint constraints.txt --editable . >&2 </dev/null
	@touch $@

.venv/.tests: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@ .venv/.runs
