# Every target sets up what it needs in $(VENV). RUN defaults to the latest run, and ARGS goes to the command.
PYTHON ?= python3
VENV ?= .venv
EXPERIMENT ?= default
PLATFORM := $(shell uname -sm)
# The tested release. It has no build for macOS 13, so on a Mac pip picks the newest that has one.
TORCH ?= $(if $(filter Darwin,$(PLATFORM)),,torch==2.13.0)
BIN := $(VENV)/bin
WORKERS ?= auto
# Where an image turns bytecode off, every worker and every command would compile the source again.
# And workers that each use every core slow each other down.
PYTEST := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE= $(BIN)/pytest --numprocesses $(WORKERS) --maxprocesses 4 --dist worksteal
NEEDS := $(if $(filter simulated chips paper%,$(EXPERIMENT)),core,local)

.PHONY: evolve train resume plot compare report serve check test lint reference

evolve: $(VENV)/.$(NEEDS)
	$(BIN)/evoemo evolve $(EXPERIMENT) $(ARGS)

train: $(VENV)/.train
	$(BIN)/evoemo train $(filter-out default,$(EXPERIMENT)) $(ARGS)

resume plot compare report: $(VENV)/.core
	$(BIN)/evoemo $@ $(RUN) $(ARGS)

serve: $(VENV)/.$(NEEDS) $(VENV)/.web
	$(BIN)/evoemo serve $(or $(RUN),$(filter-out default,$(EXPERIMENT))) $(ARGS)

# Leaving out their files too saves importing torch and Dask.
check: lint
	$(PYTEST) -m "not (model or browser or cluster or slow)" --ignore tests/models/local --ignore-glob '*/test_cluster.py' $(ARGS)

test: $(VENV)/.dev
	$(PYTEST) $(ARGS)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

reference: $(VENV)/.core
	$(BIN)/python docs/reference/generate.py

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.core: pyproject.toml | $(BIN)/pip
	@echo "Installing EvoEmo in $(VENV). This takes a few minutes, once."
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.local: $(VENV)/.core
ifeq ($(PLATFORM),Darwin x86_64)
	@echo "PyTorch has no current build for Intel Macs, so local/ models can't run here. Name a server or the simulator."
else
	@echo "Installing PyTorch and transformers."
	$(BIN)/pip install --quiet $(TORCH) --editable ".[local]"
endif
	touch $@

$(VENV)/.train: $(VENV)/.local
	@echo "Installing TRL and PEFT."
	$(BIN)/pip install --quiet --editable ".[train]"
	touch $@

$(VENV)/.web: $(VENV)/.core
	$(BIN)/pip install --quiet --editable ".[web]"
	touch $@

$(VENV)/.dev: $(VENV)/.local
	$(BIN)/pip install --quiet --editable ".[dask,dev,mcp,train,web]"
	touch $@
