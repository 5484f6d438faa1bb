PYTHON ?= python3
ARGS ?=

VENV := .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/pip install --quiet
TOX := $(BIN)/tox run
PUBLISHED := build/published

# Folders too, since their times change when a file is deleted.
ENGINE := $(shell find packages/basis-c/include packages/basis-c/src)
PACKAGING := $(addprefix packages/basis-py/,pyproject.toml setup.py build_ffi.py)

.PHONY: help demo test test-c test-py lint format develop bench dist clean
.NOTPARALLEL: # two pips must not write to one environment

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "make %-8s %s\n", $$1, $$2}' Makefile

demo: $(VENV)/.package ## Train on real data, save, and reopen with wlearn.load
	$(BIN)/python examples/demo.py

test: $(VENV)/.tools ## Run every test and lint check
	$(TOX)

test-c: $(VENV)/.tools ## Run the engine's C tests; ARGS go to ctest
	$(TOX) -e c -- $(ARGS)

test-py: $(VENV)/.tools ## Run the Python tests on a fresh wheel; ARGS go to pytest
	$(TOX) -e py $(if $(ARGS),-- $(ARGS))

lint: $(VENV)/.tools ## Check formatting, lint, types and C warnings
	$(TOX) -e lint,warnings

format: $(VENV)/.tools ## Reformat the Python and C sources
	$(TOX) -e format

develop: $(VENV)/.package $(VENV)/.test ## Put an editable build and pytest in .venv
	$(BIN)/python tools/gen-csrc/gen_csrc.py --check packages/basis-py/csrc

bench: $(VENV)/.package $(VENV)/.bench $(PUBLISHED)/.package ## Measure speed; try ARGS=--help
	$(BIN)/python bench/speed.py --published $(PUBLISHED)/bin/python $(ARGS)

dist: $(VENV)/.tools ## Build the sdist and the wheel into dist/
	rm -rf dist
	$(BIN)/python -m build --outdir dist packages/basis-py

clean: ## Delete environments and build products
	rm -rf $(VENV) .tox build dist
	rm -rf $(addprefix packages/basis-py/,build csrc src/*.egg-info src/wlearn_basis/*.so)

$(VENV)/.tools:
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) 'pip>=25.1' 'tox>=4.22' build
	touch $@

$(VENV)/.package: $(VENV)/.tools $(ENGINE) $(PACKAGING)
	$(INSTALL) --editable 'packages/basis-py[sklearn]'
	touch $@

$(VENV)/.test: $(VENV)/.tools pyproject.toml
	$(INSTALL) --group test
	touch $@

# The benchmark goes on without a peer that does not install, and says so.
$(VENV)/.bench: $(VENV)/.tools pyproject.toml
	$(INSTALL) --group bench
	-$(INSTALL) --group bench-peers
	touch $@

$(PUBLISHED)/.package: $(VENV)/.tools pyproject.toml
	$(PYTHON) -m venv --without-pip $(PUBLISHED)
	$(BIN)/pip --python $(PUBLISHED)/bin/python install --quiet --group published
	touch $@
