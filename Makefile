# A thin layer over the `elba` command. `make help` lists the targets.
PYTHON ?= python3
VENV ?= .venv
DATA ?=
PRESET ?= cpu
WEIGHTS ?=
ARGS ?=
ARCHIVES ?= games instances
EXTRAS ?=
export ELBA_CACHE ?= $(CURDIR)/data/cache

BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed
COMMON := --preset $(PRESET) $(if $(DATA),--data "$(DATA)")
TRAIN = $(BIN)/elba train $(1) $(COMMON) $(if $(WEIGHTS),--out "$(WEIGHTS)") $(ARGS)
TABLE = $(BIN)/elba experiment table2 --split $(1) $(COMMON) $(if $(WEIGHTS),--weights "$(WEIGHTS)") $(ARGS)

.PHONY: help install data test lint train train-actioner train-planner train-generator \
	train-evaluator eval-val eval-seen eval-unseen replay verify-thor tensorboard
.NOTPARALLEL:

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-17s%s\n", $$1, $$2 }' Makefile
	@echo
	@echo "  DATA=folder (default: the synthetic sample)  PRESET=tiny|cpu|paper"
	@echo "  WEIGHTS=folder  ARGS='further flags for elba'"
	@echo "  EXTRAS=thor,detector (install)  ARCHIVES='games instances images weights' (data)"

$(INSTALLED): setup.cfg constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	@touch $@

install: $(INSTALLED) ## Build the virtual environment; the other targets do so when needed
	$(if $(EXTRAS),$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[$(EXTRAS)]")

data: $(INSTALLED) ## Download TEACh's games and instances into DATA (default: data/teach)
	$(BIN)/elba data download --out "$(or $(DATA),data/teach)" --archives $(ARCHIVES) $(ARGS)

test: $(INSTALLED) ## Run the tests; set ELBA_TEST_DATA to include those on real games
	$(BIN)/pytest $(ARGS)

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

train-evaluator: $(INSTALLED) ## Train the QA Evaluator, after the Actioner if that is missing
	$(call TRAIN,evaluator)

train: train-actioner train-planner train-generator train-evaluator ## Train all four

eval-val: $(INSTALLED) ## Table 2 on both divided validation splits, for tuning
	$(call TABLE,divided_val_seen)
	$(call TABLE,divided_val_unseen)

eval-seen: $(INSTALLED) ## Table 2 on divided_test_seen; trains what is missing
	$(call TABLE,divided_test_seen)

eval-unseen: $(INSTALLED) ## Table 2 on divided_test_unseen; trains what is missing
	$(call TABLE,divided_test_unseen)

replay: $(INSTALLED) ## Measure the twin against the recorded games of both validation splits
	$(BIN)/elba replay --split valid_seen $(if $(DATA),--data "$(DATA)") $(ARGS)
	$(BIN)/elba replay --split valid_unseen $(if $(DATA),--data "$(DATA)") $(ARGS)

verify-thor: $(INSTALLED) ## With Unity: replay games, score the released E.T., compare the twin
	$(BIN)/elba verify --data "$(or $(DATA),data/teach)" $(ARGS)

tensorboard: $(INSTALLED) ## Show the training curves
	$(BIN)/tensorboard --logdir "$(or $(WEIGHTS),runs)" $(ARGS)
