# Every target sets up what it needs. Only Python 3.11+ and make must be there already.
PYTHON ?= python3
UV := $(or $(shell command -v uv),.uv/bin/uv)
BIN := .venv/bin

.PHONY: setup demo test lint wheel-check bench lock

setup: .venv/.ready

demo: setup
	$(BIN)/clerkwell demo --out out

test: setup
	$(BIN)/pytest --numprocesses 2 --dist loadfile $(ARGS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Runs the demo from a wheel, installed and started outside the checkout.
wheel-check: | $(UV)
	set -e; away=$$(mktemp -d); trap 'rm -rf "$$away"' EXIT; \
	$(UV) build --quiet --wheel --out-dir "$$away"; \
	$(UV) venv --quiet --python $(PYTHON) "$$away/env"; \
	$(UV) pip install --quiet --python "$$away/env" --constraints requirements.lock "$$away"/*.whl; \
	cd "$$away"; env/bin/clerkwell demo --out out; ls out/*.pdf

bench: setup
	$(BIN)/python -m bench $(ARGS)

lock: | $(UV)
	$(UV) pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		--group dev --all-extras pyproject.toml --output-file requirements.lock $(ARGS)

.venv/.ready: pyproject.toml requirements.lock | $(UV)
	$(UV) venv --quiet --allow-existing --python $(PYTHON) .venv
	$(UV) pip install --quiet --python .venv --compile-bytecode --requirements requirements.lock --editable .
	touch $@

# Debian ships venv and pip apart from Python, so either one will do.
.uv/bin/uv:
	$(PYTHON) -m venv .uv && .uv/bin/pip install --quiet uv || $(PYTHON) -m pip install --quiet --upgrade --target .uv uv
