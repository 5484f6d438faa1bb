PYTHON ?= python3
ARGS ?=

VENV := .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/pip install --quiet
TOX := $(BIN)/tox run
PUBLISHED := build/published
NODE_TOOLS := node_modules/.package-lock.json
OTHER_TOOLS := tests/tools/node_modules/.package-lock.json
# The JavaScript build takes its C compiler from the python3 on PATH.
NPM := PATH="$(CURDIR)/$(BIN):$$PATH" npm --silent

# Folders too, since their times change when a file is deleted.
ENGINE := $(shell find packages/basis-c/include packages/basis-c/src)
PACKAGING := $(addprefix packages/basis-py/,pyproject.toml setup.py build_ffi.py)
# These options choose the accuracy benchmark on numeric tables.
NUMERIC := $(filter --data% --studies%,$(ARGS))

.PHONY: help demo test test-c test-slow test-install test-sanitized test-huge test-cross test-wine test-aarch64 fuzz test-py test-extras test-no-gil test-js test-tools test-webkit conformance lint format develop js bench bench-default bench-serving bench-arena bench-ablations bench-accuracy bench-intervals bench-monitoring bench-scale bench-symbolic bench-polygrad dist clean
.NOTPARALLEL: # two pips must not write to one environment

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "make %-15s %s\n", $$1, $$2}' Makefile

demo: $(VENV)/.package $(VENV)/.demo js ## Fit a CSV file with the command, then use the Python and Node libraries
	mkdir -p build/demo
	$(BIN)/wlearn-basis fit examples/penguins.csv --target body_mass_g --output build/demo/penguins.wlrn
	$(BIN)/wlearn-basis predict build/demo/penguins.wlrn examples/penguins.csv --interval --output build/demo/predictions.csv
	head -4 build/demo/predictions.csv
	$(BIN)/wlearn-basis report build/demo/penguins.wlrn --html build/demo/report.html
	$(BIN)/python examples/demo.py
	node examples/demo.mjs build/demo
	@echo "Open build/demo/report.html, or examples/table/index.html to fit a file of your own."

test: $(VENV)/.tools js ## Run the tests and lint checks
	$(BIN)/tox run-parallel --parallel-no-spinner --parallel 2

test-c: $(VENV)/.tools ## Run the engine's C tests; ARGS go to ctest
	$(TOX) -e c -- $(ARGS)

test-slow: $(VENV)/.tools ## Run the slowest Python tests, and the allocation faults of basis models
	$(BIN)/tox run-parallel --parallel-no-spinner --parallel 2 -e slow-py,slow-c

test-install: $(VENV)/.tools ## Install the wheel, the sdist and a git URL, and run each
	$(TOX) -e install

test-sanitized: $(VENV)/.tools ## Run the C tests under the address, undefined-behaviour and thread sanitizers
	$(BIN)/tox run-parallel --parallel-no-spinner --parallel 2 -e asan,tsan

test-huge: $(VENV)/.tools ## Run the C tests that pass over 2^31 values; takes minutes
	$(TOX) -e c -- -C huge -R huge

test-cross: $(VENV)/.tools ## Compile the engine for macOS and Windows, as a build check only
	$(TOX) -e cross

test-wine: $(VENV)/.tools ## Run the C tests of the Windows build; needs Wine; ARGS go to ctest
	$(TOX) -e wine -- $(ARGS)

fuzz: $(VENV)/.tools ## Fuzz each payload reader for ten minutes, or ARGS seconds; needs Clang
	$(TOX) -e fuzz $(if $(ARGS),-- $(ARGS))

test-aarch64: $(VENV)/.tools ## Run the C tests on NEON; needs aarch64-linux-gnu-gcc and qemu-aarch64
	$(TOX) -e aarch64 -- $(ARGS)

test-py: $(VENV)/.tools ## Run the Python tests on a fresh wheel; ARGS go to pytest
	$(TOX) -e py $(if $(ARGS),-- $(ARGS))

test-extras: $(VENV)/.tools ## Test the Python extras at their oldest versions; needs python3.10
	$(TOX) -e extras --skip-missing-interpreters false $(if $(ARGS),-- $(ARGS))

test-no-gil: $(VENV)/.tools ## Install from source on free-threaded Python, and test; needs python3.14t
	$(TOX) -e free-threaded --skip-missing-interpreters false

test-js: $(VENV)/.tools js ## Run the JavaScript tests, in Node and in Chromium
	$(TOX) -e js

test-tools: js $(OTHER_TOOLS) ## Try the JavaScript package in bundlers, Yarn, Firefox and workerd, and the pages in depth
	node --test --test-concurrency=2 --test-reporter=spec tests/tools/*.check.mjs

test-webkit: $(VENV)/.tools js ## Try the bundles and pages in WebKit; needs WebKitWebDriver and xvfb-run
	$(TOX) -e webkit

conformance: $(VENV)/.tools js ## Compare Python, Node and Chromium; ARGS go to pytest
	$(TOX) -e conformance -- $(ARGS)

lint: $(VENV)/.tools $(NODE_TOOLS) ## Check formatting, lint, types and C warnings
	$(TOX) -e lint,warnings

format: $(VENV)/.tools $(NODE_TOOLS) ## Reformat the Python, JavaScript and C sources
	$(TOX) -e format

develop: $(VENV)/.package $(VENV)/.test ## Put an editable build and pytest in .venv
	$(BIN)/python tools/gen-csrc/gen_csrc.py --check packages/basis-py/csrc

js: $(VENV)/.wasm $(NODE_TOOLS) ## Build packages/basis-js/dist and the example pages, compiling only the C that changed
	$(NPM) run build

bench: $(VENV)/.package $(VENV)/.bench $(PUBLISHED)/.package js ## Measure speed; try ARGS=--help
	$(BIN)/python bench/speed.py --published $(PUBLISHED)/bin/python $(ARGS)

bench-default: $(VENV)/.package $(VENV)/.bench js ## Time the default model on two threads, in Node and on one record
	$(BIN)/python bench/default_speed.py $(ARGS)

bench-serving: $(VENV)/.package $(VENV)/.bench js ## Time predictions and explanations beside CatBoost and LightGBM
	$(BIN)/python bench/serving.py $(ARGS)

bench-arena: $(VENV)/.package $(VENV)/.bench ## Measure the default model beside its peers; try ARGS=--help
	$(BIN)/python bench/arena.py $(ARGS)

bench-ablations: $(VENV)/.package $(VENV)/.bench ## Measure the default model without each learner in turn
	$(BIN)/python bench/ablations.py $(ARGS)

bench-accuracy: $(VENV)/.package $(VENV)/.bench $(if $(NUMERIC),js) ## Measure accuracy; try ARGS=--help
	$(BIN)/python bench/$(if $(NUMERIC),accuracy.py,arena.py --suites raw) $(ARGS)

bench-intervals: $(VENV)/.package $(VENV)/.bench ## Measure intervals against conformalised LightGBM; try ARGS=--help
	$(BIN)/python bench/intervals.py $(ARGS)

bench-monitoring: $(VENV)/.package $(VENV)/.bench ## Count the notes of check(X) on clean and faulty rows; try ARGS=--help
	$(BIN)/python bench/monitoring.py $(ARGS)

bench-scale: $(VENV)/.package $(VENV)/.bench ## Measure millions of rows, locally and on Dask
	$(BIN)/python bench/scale.py $(ARGS)

bench-symbolic: $(VENV)/.package $(VENV)/.bench ## Measure the tree search against Operon; ARGS="--data DIR"
	$(BIN)/python bench/symbolic.py $(ARGS)

bench-polygrad: $(VENV)/.package $(VENV)/.bench ## Measure family fits on Polygrad against C; ARGS="--device CUDA"
	$(BIN)/python bench/polygrad_fits.py $(ARGS)

dist: $(VENV)/.wasm $(NODE_TOOLS) ## Build the sdist, the wheels and the npm tarball into dist/
	rm -rf dist
	$(INSTALL) -r tools/build-requirements.txt
	PATH="$(CURDIR)/$(BIN):$$PATH" python tools/build_python.py dist
	$(NPM) pack --workspace packages/basis-js --pack-destination dist
	$(BIN)/python tools/cross_wheels.py dist $(ARGS)

clean: ## Delete environments and build products
	rm -rf $(VENV) .tox build dist node_modules tests/tools/node_modules examples/*/dist
	rm -rf $(addprefix packages/basis-js/,build csrc dist)
	rm -rf $(addprefix packages/basis-py/,build csrc src/*.egg-info src/wlearn_basis/*.so)

$(VENV)/.tools:
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) 'pip>=25.1' 'tox>=4.22'
	touch $@

$(VENV)/.package: $(VENV)/.tools $(ENGINE) $(PACKAGING)
	$(INSTALL) --editable 'packages/basis-py[cli,sklearn]'
	touch $@

$(VENV)/.test: $(VENV)/.tools pyproject.toml
	$(INSTALL) --group test
	touch $@

$(VENV)/.demo: $(VENV)/.tools pyproject.toml
	$(INSTALL) --group demo
	touch $@

$(VENV)/.wasm: $(VENV)/.tools pyproject.toml
	$(INSTALL) --no-compile --group wasm
	touch $@

$(NODE_TOOLS): package-lock.json
	npm ci --ignore-scripts --no-audit --no-fund

$(OTHER_TOOLS): tests/tools/package-lock.json
	npm ci --ignore-scripts --no-audit --no-fund --prefix tests/tools

# The benchmark goes on without a peer that does not install, and says so.
$(VENV)/.bench: $(VENV)/.tools pyproject.toml
	$(INSTALL) --group bench
	-$(INSTALL) --group bench-peers
	touch $@

$(PUBLISHED)/.package: $(VENV)/.tools pyproject.toml
	$(PYTHON) -m venv --without-pip $(PUBLISHED)
	$(BIN)/pip --python $(PUBLISHED)/bin/python install --quiet --group published
	touch $@
