# A thin layer over the `elba` command. `make help` lists the targets.
PYTHON ?= python3
VENV ?= .venv
DATA ?=
PRESET ?=
WEIGHTS ?=
ARGS ?=
ARCHIVES ?= games instances
EXTRAS ?=
export ELBA_CACHE ?= $(CURDIR)/data/cache

BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed
COMMON := $(if $(PRESET),--preset $(PRESET)) $(if $(DATA),--data "$(DATA)")
TRAIN = $(BIN)/elba train $(1) $(COMMON) $(if $(WEIGHTS),--out "$(WEIGHTS)") $(ARGS)
BUNDLE := $(if $(WEIGHTS),--weights "$(WEIGHTS)")
# The table has both agents, with your own weights beside the shipped ones, unless a preset or a
# flag chooses one agent.
CHOSEN := $(PRESET)$(filter --preset% --bundles% --config%,$(ARGS))
OF_ONE_AGENT := $(if $(filter cpu tiny-stream,$(PRESET) $(ARGS)),asking,table2)
EXPERIMENT ?= $(if $(CHOSEN),$(OF_ONE_AGENT),headline)
TABLE = $(BIN)/elba experiment $(or $(2),$(EXPERIMENT)) --split $(1) $(COMMON) $(BUNDLE) $(ARGS)
REAL_DATA := --data "$(or $(DATA),data/teach)"
SHIP := $(BIN)/python -m elba_pl.training.bundle.ship
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile
PAPER := table2 table3 figure3 figure4 controls
SPLITS ?= divided_test_seen divided_test_unseen
RUNS ?= runs

.PHONY: help install data test test-quick lint train train-actioner train-planner train-generator \
	train-evaluator train-pointer train-belief train-reader calibrate reference reference-et reference-commander eval-val eval-seen eval-unseen replay \
	verify-thor tensorboard bench check-gpu \
	$(PAPER) figure6 paper report
.NOTPARALLEL:

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-17s%s\n", $$1, $$2 }' Makefile
	@echo
	@echo "  DATA=folder (default: the synthetic sample)  PRESET=cpu|cpu-et|paper|tiny"
	@echo "  WEIGHTS=folder  EXPERIMENT=headline|table2|controls|ablation|priced|asking|acting|roughness  ARGS='further flags for elba'"
	@echo "  Targets of one experiment, on SPLITS: $(PAPER)"
	@echo "  EXTRAS=thor,detector (install)  ARCHIVES='games instances images weights' (data)"

$(INSTALLED): setup.cfg constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	@touch $@

install: $(INSTALLED) ## Build the virtual environment; the other targets do so when needed
	$(if $(EXTRAS),$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[$(EXTRAS)]")
	$(if $(findstring detector,$(EXTRAS)),$(BIN)/python -m elba_pl.cli.torchvision_build)

data: $(INSTALLED) ## Download TEACh's games and instances into DATA (default: data/teach)
	$(BIN)/elba data download --out "$(or $(DATA),data/teach)" --archives $(ARCHIVES) $(ARGS)

test: $(INSTALLED) ## Run the tests; set ELBA_TEST_DATA to include those on real games
	$(PYTEST) $(ARGS)

test-quick: $(INSTALLED) ## Those that are not marked slow, in under a minute
	$(PYTEST) -m "not slow" $(ARGS)

lint: $(INSTALLED) ## Check style, types and import layers
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

train-actioner: $(INSTALLED) ## Train the Actioner
	$(call TRAIN,actioner)

train-planner: $(INSTALLED) ## Train the Planner
	$(call TRAIN,planner)

train-generator: $(INSTALLED) ## Train the QA Generator
	$(call TRAIN,generator)

train-evaluator: $(INSTALLED) ## Train the QA Evaluator
	$(call TRAIN,evaluator)

train-pointer: $(INSTALLED) ## Train the pointer
	$(call TRAIN,pointer)

train-belief: $(INSTALLED) ## Train the belief over goals
	$(call TRAIN,belief)

train-reader: $(INSTALLED) ## Train the reader; ARGS='--alfred json_2.1.0'
	$(call TRAIN,reader)

train: $(INSTALLED) ## Train the goal agent's modules; with PRESET=cpu-et, the paper's
	$(call TRAIN,all)

calibrate: $(INSTALLED) ## Set the thresholds of WEIGHTS on divided_val_*; ARGS='--budgets 4'
	$(BIN)/elba calibrate $(COMMON) $(BUNDLE) $(ARGS)

reference: $(INSTALLED) ## Retrain the goal agent's reference weights on DATA, and put them in place
	$(BIN)/elba train all --start scratch $(REAL_DATA) --out runs/reference $(ARGS)
	$(SHIP) runs/reference cpu

reference-et: $(INSTALLED) ## The same for the paper's agent: about seven hours of one core
	OMP_NUM_THREADS=1 $(BIN)/elba train all --preset cpu-et --start scratch $(REAL_DATA) \
		--out runs/reference-et $(ARGS)
	$(SHIP) runs/reference-et cpu-et

reference-commander: $(INSTALLED) ## The same for the Commander's parser: 45 minutes or more
	OMP_NUM_THREADS=1 $(BIN)/python -m elba_pl.training.commander.module "$(or $(DATA),data/teach)" $(ARGS)

eval-val: $(INSTALLED) ## The table on both divided validation splits, for tuning
	$(call TABLE,divided_val_seen)
	$(call TABLE,divided_val_unseen)

eval-seen: $(INSTALLED) ## The table on divided_test_seen
	$(call TABLE,divided_test_seen)

eval-unseen: $(INSTALLED) ## The table on divided_test_unseen
	$(call TABLE,divided_test_unseen)

$(PAPER): $(INSTALLED)
	for split in $(SPLITS); do $(call TABLE,$$split,$@) || exit; done

figure6: table2

paper: $(PAPER) ## Every table and figure of the paper, and the controls, on SPLITS; then the report
	$(BIN)/elba report "$(RUNS)"

report: $(INSTALLED) ## One page for the experiments under RUNS (default: runs)
	$(BIN)/elba report "$(RUNS)" $(if $(DATA),--data "$(DATA)") $(ARGS)

replay: $(INSTALLED) ## Measure the twin against the recorded games of both validation splits
	$(BIN)/elba replay --split valid_seen $(if $(DATA),--data "$(DATA)") $(ARGS)
	$(BIN)/elba replay --split valid_unseen $(if $(DATA),--data "$(DATA)") $(ARGS)

bench: $(INSTALLED) ## Each fast path beside its baseline; needs EXTRAS=bench and Xvfb
	$(BIN)/elba bench $(COMMON) $(BUNDLE) $(ARGS)

check-gpu: $(INSTALLED) ## With a GPU: train and roll out on it, against the CPU; ARGS='--devices 2'
	$(BIN)/elba bench gpu $(ARGS)

verify-thor: $(INSTALLED) ## With Unity: replay games, score the released E.T., compare the twin, run the main rows
	$(BIN)/elba verify $(REAL_DATA) $(ARGS)

tensorboard: $(INSTALLED) ## Show the curves under RUNS or WEIGHTS, beside the shipped weights'
	$(BIN)/elba tensorboard "$(or $(WEIGHTS),$(RUNS))" $(ARGS)
