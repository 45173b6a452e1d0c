PYTHON ?= python3
BIN := .venv/bin
PIP_INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt

# One thread each: PyTorch's threads crawl when they share their cores with another test.
PYTEST = OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

.PHONY: run install test test-quick test-js test-lowest lint types benchmark

run: install
	$(BIN)/gray web $(ARGS)

install: .venv/.has-product

test: .venv/.has-test test-js
	sh tools/install_browser.sh
	sh tools/install_compilers.sh
	sh tools/install_nginx_and_firefox.sh
	$(PYTEST) --durations 15 $(ARGS)

test-quick: .venv/.has-test test-js
	$(PYTEST) -m "not slow" $(ARGS)

test-js:
ifeq ($(shell command -v npm),)
	@echo "Node is not installed, so the front end's unit tests are skipped."
else
	npm test
endif

LOWEST ?= .venv-lowest
# Only slow tests play whole games, or draw figures, videos and plots.
LOWEST_SLOW_TESTS := tests/envs tests/exports tests/test_gallery.py \
	tests/web/test_saving_and_exporting.py tests/web/test_reports.py

# What Graybox names is pinned to its lower bound. What those packages need is the newest.
test-lowest: BIN = $(LOWEST)/bin
test-lowest: export PYTHONPATH = $(CURDIR)/app
test-lowest:
	test -d $(LOWEST) || $(PYTHON) -m venv $(LOWEST)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv
	$(BIN)/uv pip compile --quiet --python $(LOWEST) --resolution lowest-direct \
		--extra hub --extra mujoco --extra onnx --extra ray pyproject.toml > $(LOWEST)/lowest.txt
	$(BIN)/uv pip install --quiet --python $(LOWEST) --upgrade -c $(LOWEST)/lowest.txt ".[test]"
	$(PYTEST) -m "not slow" $(ARGS)
	$(PYTEST) -m slow $(LOWEST_SLOW_TESTS) $(ARGS)

lint: .venv/.has-test .venv/.has-lint node_modules/.package-lock.json
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	npm run --silent check

types: install
	$(BIN)/python tools/message_types.py > static/js/shared/messages.d.ts

MNIST ?= ../shared/data/mnist
export MNIST

benchmark: .venv/.has-test
	sh tools/install_browser.sh
	for script in benchmarks/bench_*.py; do $(BIN)/python $$script || exit; done

.venv/.has-product: pyproject.toml constraints.txt
	@echo "Installing into .venv. The first time takes a few minutes."
	$(PYTHON) -m venv .venv
	$(PIP_INSTALL) -e .
	touch $@

.venv/.has-test .venv/.has-lint: .venv/.has-%: .venv/.has-product
	$(PIP_INSTALL) -e ".[$*]"
	touch $@

node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund --ignore-scripts
