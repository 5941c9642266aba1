# Every target installs what it needs, from the lock files, into this folder.
PYTHON ?= python3
BIN := .venv/bin
UV := .tools/uv/bin/uv
PEERS := changedetection urlwatch webchanges
NODE_MODULES := tests/interop/node_modules
# Runs a command with the pinned Node.js, in a network namespace that has only loopback.
LOOPBACK_ONLY := PATH="$(CURDIR)/$(NODE_MODULES)/.bin:$$PATH:/usr/sbin" unshare -rn sh -c 'ip link set lo up && exec "$$@"' sh

.PHONY: install run demo lint test test-lowest test-stack sam-local test-interop simulate kills fuzz bench bench-claude lock

install: .venv/installed

run: install
	@$(BIN)/wakewhen serve --sign-in-link $(if $(PORT),--port $(PORT))

demo: install
	@$(BIN)/python examples/demo.py

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test: lint
	$(BIN)/pytest -n 2 -rs

# The tests, with every direct dependency at the lowest version that pyproject.toml allows.
test-lowest: $(UV)
	$(UV) venv -q --allow-existing --python .tools/uv/bin/python .tools/lowest
	$(UV) pip compile -q --python .tools/lowest --resolution lowest-direct --extra browser pyproject.toml > .tools/lowest/pins.txt
	$(UV) pip install -q --compile-bytecode --python .tools/lowest -r .tools/lowest/pins.txt --group dev -e .
	.tools/lowest/bin/pytest -n 2 $(TESTS)

# Builds the template and deploys it to an emulator. Linux only, and it needs Python 3.13, as `sam build` does.
test-stack: install .tools/sam/installed .tools/ministack/installed
	$(BIN)/pytest tests/stack --timeout 600

# Deploys to the emulator, writes the files that `sam local` needs, and prints its commands.
sam-local: install .tools/sam/installed .tools/ministack/installed
	@$(BIN)/python -m tests.stack.sam_local

# Other people's MCP clients and conformance suite, Claude Code and Codex. Linux only. It needs npm, tmux and iproute2.
test-interop: install $(NODE_MODULES)/installed
	$(LOOPBACK_ONLY) $(BIN)/pytest -n 2 --dist loadfile --timeout 300 tests/interop

# The time from an event to a woken Claude Code. It needs the same.
bench-claude: install $(NODE_MODULES)/installed
	@$(LOOPBACK_ONLY) $(BIN)/python -m tests.interop.agents.latency

# The long run of tests/simulation. SEED is the first seed.
simulate: install
	$(BIN)/python -m tests.simulation --seed $(or $(SEED),0) --checks 250000
	$(BIN)/python -m tests.simulation --seed $(or $(SEED),0) --checks 3000 --store dynamo

kills: install
	KILLS=100 $(BIN)/pytest -s tests/faults/test_kills.py

fuzz: install
	$(UV) pip install -q --python .venv atheris==3.0.0
	$(BIN)/python -m tests.fuzz.run $(or $(SECONDS_EACH),60)

# Needs Linux and npm. PAGES and PRODUCTS are folders of HTML files, and ONLY names sections: `make bench ONLY="checks scale"`.
bench: install $(PEERS:%=.tools/%/installed) .tools/ministack/installed .tools/front-ends/installed
	@$(BIN)/python -m benchmarks $(ONLY) $(if $(PAGES),--pages "$(PAGES)") $(if $(PRODUCTS),--products "$(PRODUCTS)")
	$(if $(ONLY),,@$(MAKE) -s bench-claude)

lock: $(UV)
	$(UV) pip compile -q --universal --python-version 3.11 --no-header --no-annotate pyproject.toml -o requirements/runtime.txt
	$(UV) pip compile -q --universal --python-version 3.11 --no-header --no-annotate pyproject.toml --group dev --extra browser -c requirements/runtime.txt -o requirements/dev.txt
	for tool in sam ministack $(PEERS); do \
		$(UV) pip compile -q --universal --python-version 3.13 --no-header --no-annotate requirements/$$tool.in -o requirements/$$tool.txt || exit; \
	done

$(UV):
	$(PYTHON) -m venv .tools/uv
	.tools/uv/bin/pip install -q uv==0.14.0

.venv/installed: pyproject.toml requirements/dev.txt | $(UV)
	$(UV) venv -q --allow-existing --python .tools/uv/bin/python .venv
	$(UV) pip install -q --compile-bytecode --python .venv -r requirements/dev.txt -e .
	@touch $@

.tools/front-ends/installed:
	npm install --silent --ignore-scripts --prefix .tools/front-ends react@18.3.1 react-dom@18.3.1 vue@3.5.49 docsify@5.1.0 swagger-ui-dist@5.36.0
	@touch $@

# Only these two packages may run their install scripts, which put their programs in place.
$(NODE_MODULES)/installed: tests/interop/package.json
	npm install --silent --no-package-lock --ignore-scripts --prefix tests/interop
	npm rebuild --silent --prefix tests/interop node @anthropic-ai/claude-code
	@touch $@

# PYENV_VERSION lets pyenv offer a 3.13 that is installed but not selected. Without one, uv fetches it.
.tools/%/installed: requirements/%.txt | $(UV)
	PYENV_VERSION=3.13 $(UV) venv -q --allow-existing --seed --python 3.13 .tools/$*
	$(UV) pip install -q --compile-bytecode --python .tools/$* -r $<
	@touch $@
