PYTHON ?= python3
BIN := .venv/bin
PIP_INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt

.PHONY: run install test lint types benchmark

run: install
	$(BIN)/gray web $(ARGS)

install: .venv/.has-product

# One thread each: PyTorch's threads crawl when they share their cores with another test.
test: .venv/.has-test
	sh tools/install_browser.sh
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder $(ARGS)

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
