PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: tune test check benchmark

tune: .venv/base.stamp
	@$(BIN)/python jobs/tune_ufno.py $(ARGS)

test: .venv/dev.stamp
	$(BIN)/python -m pytest $(ARGS)

check: .venv/dev.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/benchmark.stamp
	@$(BIN)/python -m benchmarks $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/base.stamp: EXTRAS :=
.venv/dev.stamp: EXTRAS := [baselines,dev,simulate]
.venv/benchmark.stamp: EXTRAS := [benchmark,simulate]
.venv/base.stamp .venv/dev.stamp .venv/benchmark.stamp: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing raygcs$(EXTRAS) into .venv" >&2
	@$(INSTALL) ".$(EXTRAS)" >&2
	@touch $@
