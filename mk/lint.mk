# Formatters and linters. Each file is a target of its own, so that they run side by side.

CLANG_FORMAT ?= clang-format-19
CLANG_TIDY ?= clang-tidy-19
RUFF ?= ruff
# A folder into which npm has installed eslint, @eslint/js and globals.
ESLINT_PREFIX ?= $(BUILD)/eslint

OUR_FOLDERS := $(wildcard .ci configure-patch docs/examples eslint.config.cjs hip libavfilter mk/portable python scripts tests tools)
FILES ?= $(shell find $(OUR_FOLDERS) -type f -not -name '*.pyc')
C_FILES := $(filter %.c %.h %.cpp %.hip,$(FILES))
SCRIPT_FILES := $(filter %.js %.cjs,$(FILES))
PYTHON_FILES := $(filter %.py,$(FILES))
SHELL_FILES = $(shell grep -lE '^#!.*/(env )?(ba)?sh$$' $(FILES) /dev/null)

# The filter is checked against FFmpeg's configured headers, whose option tables leave fields out.
FF_HEADERS ?= $(FF_TREE)
tidy_flags = $(HOST_FLAGS) -Itests
tidy/%cpu.c: tidy_flags += $(if $(filter %.avx2.o,$(LIB_OBJECTS)),-march=x86-64-v3)
tidy/%.hip: tidy_flags = $(KERNEL_FLAGS) $(filter-out -c,$(call amd_flags,gfx1100))
tidy/%.cpp: tidy_flags = $(filter-out -std=%,$(HOST_FLAGS)) -std=c++17 -Itests
tidy/python/%: tidy_flags += -isystem $(FF_HEADERS)
tidy/tests/python/%: tidy_flags += $(MOCK_FLAGS)
tidy/hip/base/windows/%: tidy_flags += --target=x86_64-w64-mingw32 $(WINDOWS_FLAGS)
tidy/tests/fate/%: tidy_flags += -Ihip/libvmaf/include
tidy/tests/headers/%: tidy_flags = $(header_flags)
av_tidy_flags = -std=c17 -D_XOPEN_SOURCE=600 -DHAVE_AV_CONFIG_H $(WARNINGS) \
    -Wno-missing-field-initializers -Ihip/include \
    -isystem $(FF_HEADERS) -isystem $(FF_HEADERS)/$1 -isystem $(NV_HEADERS)/include
tidy/libavfilter/%: tidy_flags = $(call av_tidy_flags,libavfilter)
tidy/configure-patch/%: tidy_flags = $(call av_tidy_flags,libavformat)
$(addprefix tidy/,$(AV_SOURCES) $(AV_TOOL_SOURCES)): tidy_flags += $(call av_tool_flags,$(FF_HEADERS))

TIDY_TARGETS := $(addprefix tidy/,$(filter-out %.h mk/% $(filter-out $(HEADER_CHECKS),tests/headers/cuda.cpp),$(C_FILES)))
$(filter $(addprefix tidy/,libavfilter/% configure-patch/% python/% $(AV_SOURCES) $(AV_TOOL_SOURCES)),$(TIDY_TARGETS)): \
    $(filter $(FF_TREE)/%,$(FF_HEADERS)/.configured) $(NV_HEADERS)/.tried
$(TIDY_TARGETS): tidy/%: $(MODEL_LIST)
	@out=$$($(CLANG_TIDY) --quiet $* -- $(tidy_flags) 2>&1) || { printf '%s\n' "$$out"; exit 1; }

.PHONY: lint lint-format lint-shell lint-python lint-scripts format $(TIDY_TARGETS)
lint: lint-format lint-shell lint-python lint-scripts $(TIDY_TARGETS) ## check the style of everything, or of FILES="..."

lint-format:
	@$(if $(C_FILES),$(CLANG_FORMAT) --dry-run --Werror $(C_FILES))

lint-shell:
	@$(if $(SHELL_FILES),shellcheck $(SHELL_FILES))

TYPED_FILES := $(filter-out %/conftest.py %_lab.py,$(foreach f,$(PYTHON_FILES),$(if $(findstring /test_,$f),,$f)))
lint-python:
	@$(if $(PYTHON_FILES),$(RUFF) check --quiet $(PYTHON_FILES) && $(RUFF) format --quiet --check $(PYTHON_FILES))
	@$(if $(TYPED_FILES),$(PYTHON) -m mypy --no-error-summary $(TYPED_FILES))

$(ESLINT_PREFIX)/node_modules/.bin/eslint:
	npm install --silent --no-audit --no-fund --prefix $(ESLINT_PREFIX) eslint@9 @eslint/js@9 globals@16
lint-scripts: $(if $(SCRIPT_FILES),$(ESLINT_PREFIX)/node_modules/.bin/eslint)
	@$(if $(SCRIPT_FILES),NODE_PATH=$(abspath $(ESLINT_PREFIX))/node_modules $< --max-warnings 0 $(SCRIPT_FILES))

format: ## rewrite the C and Python files in the project's style
	@$(if $(C_FILES),$(CLANG_FORMAT) -i $(C_FILES))
	@$(if $(PYTHON_FILES),$(RUFF) format --quiet $(PYTHON_FILES))
