# Every target installs what it needs, from the lock files, into this folder.
PYTHON ?= python3
BIN := .venv/bin
UV := .tools/uv/bin/uv

.PHONY: install run demo lint test lock

install: .venv/installed

run: install
	@$(BIN)/wakewhen serve

demo: install
	@$(BIN)/python examples/demo.py

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test: lint
	$(BIN)/pytest -n 2 -rs

lock: $(UV)
	$(UV) pip compile -q --universal --python-version 3.11 --no-header --no-annotate pyproject.toml -o requirements/runtime.txt
	$(UV) pip compile -q --universal --python-version 3.11 --no-header --no-annotate pyproject.toml --group dev -c requirements/runtime.txt -o requirements/dev.txt

$(UV):
	$(PYTHON) -m venv .tools/uv
	.tools/uv/bin/pip install -q uv==0.14.0

.venv/installed: pyproject.toml requirements/dev.txt | $(UV)
	$(UV) venv -q --allow-existing --python .tools/uv/bin/python .venv
	$(UV) pip install -q --compile-bytecode --python .venv -r requirements/dev.txt -e .
	@touch $@
