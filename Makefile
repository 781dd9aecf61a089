# `make help` lists the targets. docs/install.md explains the variables.

BUILD ?= build
JOBS ?= $(shell nproc)
PYTHON ?= /usr/bin/python3

.DELETE_ON_ERROR:
.DEFAULT_GOAL := all
MAKEFLAGS += --no-print-directory --no-builtin-rules
ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(JOBS)
endif
# Command-line variables reach sub-makes through the environment only, where they cannot override
# FFmpeg's own.
MAKEOVERRIDES :=

ifneq ($(and $(filter deps deps-portable clean,$(MAKECMDGOALS)),$(word 2,$(MAKECMDGOALS))),)

# The other goals must not run beside these, nor look at the machine before they are done.
.PHONY: $(MAKECMDGOALS) in-order
$(MAKECMDGOALS): in-order ; @:
in-order:
	@for goal in $(MAKECMDGOALS); do $(MAKE) $$goal || exit; done

else

VERSION := $(shell sed -n 's/.*define VMAFHIP_VERSION "\(.*\)"/\1/p' hip/include/vmafhip.h)

include mk/cross.mk
include mk/library.mk
include mk/models.mk
include mk/ffmpeg.mk
include mk/tools.mk
include mk/libvmaf.mk
include mk/c-tests.mk
include mk/fuzz.mk
include mk/test.mk
include mk/check.mk
include mk/lint.mk
include mk/install.mk
include mk/python.mk

PROGRAMS := $(FFMPEG) $(FFPROBE) $(BUILD)/vmaf-hip$(EXE)

include mk/portable.mk

.PHONY: all deps deps-portable demo clean help
all: $(PROGRAMS) $(SHARED_LIBRARY) libvmaf ## build ffmpeg with the filter, ffprobe, vmaf-hip and the libraries
	@$(if $(FF_MISSING),echo "note: ffmpeg was built without $(FF_MISSING); make deps installs them" >&2)

deps: ## install the Debian packages that the build and the tests need
	@scripts/install-packages build ffmpeg wheel test
	@scripts/install-packages rdna4 || echo "warning: the newest AMD GPUs need clang 20 or later" >&2

deps-portable: ## install those that the portable archives need
	@scripts/install-packages build rdna4 portable

demo: all ## generate a clip, encode it and score the encode
	@scripts/demo $(BUILD)/ffmpeg $(BUILD)/demo

clean: ## remove everything that was built
	rm -rf $(BUILD)

help:
	@sed -n 's/^\([a-z0-9-]*\):.* ## /\1|/p' Makefile mk/*.mk | awk -F'|' '{ printf "  %-16s%s\n", $$1, $$2 }'

endif
