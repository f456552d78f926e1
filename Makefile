PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test accuracy lint bench test-lowest test-newest

demo: .venv/installed
	$(BIN)/llm-canary run examples/quickstart/canary.yaml

test: .venv/installed-dev
	$(BIN)/pytest -n auto --dist worksteal -ra

# The tests again, in environments of their own. TESTS names some of them. The agent frameworks are left out, since
# they would choose the versions.
TEST_TOOLS := hatchling hypothesis junitparser markdown-it-py onnx pip playwright pre-commit pytest pytest-xdist
OTHER_TESTS = -m pytest -ra --ignore tests/api/test_frameworks.py $(or $(TESTS),-n auto --dist worksteal)

# Every dependency at the lowest version that pyproject.toml allows.
test-lowest: $(BIN)/uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv/lowest
	$(BIN)/uv pip install --quiet --python .venv/lowest --resolution lowest-direct --editable '.[server,lsp]'
	$(BIN)/uv pip freeze --quiet --python .venv/lowest --exclude-editable > .venv/lowest/versions.txt
	$(BIN)/uv pip install --quiet --python .venv/lowest --constraint .venv/lowest/versions.txt $(TEST_TOOLS)
	.venv/lowest/bin/python $(OTHER_TESTS)

# The newest Python of conda-forge, with the newest of everything. It needs micromamba.
test-newest: $(BIN)/uv
	micromamba create --quiet --yes --prefix $(CURDIR)/.venv/newest-python --channel conda-forge python
	$(BIN)/uv venv --quiet --clear --python .venv/newest-python/bin/python .venv/newest
	$(BIN)/uv pip install --quiet --python .venv/newest --editable '.[server,lsp]' $(TEST_TOOLS)
	.venv/newest/bin/python $(OTHER_TESTS)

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

$(BIN)/uv: | $(BIN)/python
	$(BIN)/pip install --quiet uv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[server,lsp,dev]'
	touch $@ .venv/installed
