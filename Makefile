# Every target sets up what it needs in $(VENV). RUN defaults to the latest run, and ARGS goes to the command.
PYTHON ?= python3
VENV ?= .venv
EXPERIMENT ?= default
TORCH ?= torch==2.13.0
BIN := $(VENV)/bin
# Tests spend part of their time waiting, so there is a worker more than 2 cores could keep busy.
WORKERS ?= 3
PYTEST := OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses $(WORKERS) --dist worksteal
NEEDS := $(if $(filter simulated chips paper%,$(EXPERIMENT)),core,local)

.PHONY: evolve resume plot compare report serve check test lint

evolve: $(VENV)/.$(NEEDS)
	$(BIN)/evoemo evolve $(EXPERIMENT) $(ARGS)

resume plot compare report: $(VENV)/.core
	$(BIN)/evoemo $@ $(RUN) $(ARGS)

serve: $(VENV)/.$(NEEDS) $(VENV)/.web
	$(BIN)/evoemo serve $(or $(RUN),$(filter-out default,$(EXPERIMENT))) $(ARGS)

# Leaving out the folder too saves importing torch.
check: lint
	$(PYTEST) -m "not (model or browser or cluster)" --ignore tests/models/local $(ARGS)

test: $(VENV)/.dev
	$(PYTEST) $(ARGS)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.core: pyproject.toml | $(BIN)/pip
	@echo "Installing EvoEmo in $(VENV). This takes a few minutes, once."
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.local: $(VENV)/.core
	@echo "Installing PyTorch and transformers."
	$(BIN)/pip install --quiet $(TORCH) --editable ".[local]"
	touch $@

$(VENV)/.web: $(VENV)/.core
	$(BIN)/pip install --quiet --editable ".[web]"
	touch $@

$(VENV)/.dev: $(VENV)/.local
	$(BIN)/pip install --quiet --editable ".[dask,dev,web]"
	touch $@
