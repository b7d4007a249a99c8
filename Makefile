PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: serve test lint bench openapi constraints

serve: .venv/.product  ## Install, train the starter models that the store lacks, and serve.
	$(BIN)/evocp serve

test: .venv/.tools
	$(BIN)/evocp compile
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/.tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.tools  ## Needs Linux, two cores and wrk. See docs/performance.md.
	$(BIN)/python -m benchmarks

openapi: .venv/.product  ## Refresh the committed schema.
	$(BIN)/evocp openapi > docs/openapi.json

constraints: | $(BIN)/python  ## Pin every dependency by Python version, keeping pins that still fit.
	@$(PIP) uv
	$(BIN)/uv pip compile pyproject.toml --extra test --universal --python-version 3.11 \
		--quiet --no-header --no-annotate --output-file constraints.txt

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing evocp into .venv"
	@$(PIP) --editable '.[plots]'
	@touch $@

.venv/.tools: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing evocp and its test tools into .venv"
	@$(PIP) --editable '.[test]'
	@touch $@ .venv/.product
