PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test accuracy lint bench

demo: .venv/installed
	$(BIN)/llm-canary run examples/quickstart/canary.yaml

test: .venv/installed-dev
	$(BIN)/pytest -n auto -ra

# Downloads 2.4 GB of models, and fails if one cannot be had.
LLM_CANARY_MODELS ?= .venv/models
accuracy: .venv/installed-dev
	LLM_CANARY_MODELS=$(LLM_CANARY_MODELS) $(BIN)/llm-canary models pull --engine entailment
	LLM_CANARY_MODELS=$(LLM_CANARY_MODELS) $(BIN)/pytest -ra tests/drift/test_accuracy.py

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed .venv/peer/installed
	$(BIN)/python -m compileall -q canary
	$(BIN)/python -m benchmarks.speed --peer .venv/peer/bin/llm-canary $(WORK)

# An unrelated package of the same name, in an environment of its own, to be timed beside ours.
.venv/peer/installed: | $(BIN)/python
	$(PYTHON) -m venv .venv/peer
	.venv/peer/bin/pip install --quiet llm-canary==0.4.0
	touch $@

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[server,lsp,dev]'
	touch $@ .venv/installed
