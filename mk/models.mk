# Netflix's models, which hip/model/embedded.c embeds from a generated list.

export VMAF_HIP_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/vmaf_hip

MODELS ?= $(wildcard ../shared/models)
MODEL_DIR := $(or $(MODELS),$(BUILD)/models)
MODEL_LIST := $(BUILD)/gen/model_list.h
MODEL_FILES := $(wildcard $(MODEL_DIR)/*.json $(MODEL_DIR)/*/*.json)

# One try for each build folder, so that a machine with no network does not wait at every make.
$(BUILD)/models.tried: scripts/pins
	@scripts/fetch models $(BUILD)/models || echo "warning: building without some of the VMAF" \
	    "models. Try again with 'make models', or name a folder with MODELS=DIR." >&2
	@touch $@

$(MODEL_LIST): scripts/list-models $(MODEL_FILES) $(if $(MODELS),,$(BUILD)/models.tried) \
               $(call remember,$(BUILD)/gen/models,$(MODEL_DIR) $(if $(MODELS),$(MODEL_FILES)))
	@scripts/list-models $(MODEL_DIR) >$@

$(OUT)/hip/model/embedded.o: $(MODEL_LIST)
$(OUT)/hip/model/embedded.o: override LAUNCHER :=

.PHONY: models
models: ## try again to download the VMAF models
	@scripts/fetch models $(BUILD)/models && touch $(BUILD)/models.tried
