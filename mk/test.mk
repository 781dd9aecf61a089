# make test, fate and bench. tests/run.py runs the tests; this builds them.

ONLY ?=
# `make test` runs the sanitized builds only if SANITIZERS or ONLY asks for them.
asks_for_sanitizers := $(SANITIZERS)$(findstring address,$(ONLY))$(findstring thread,$(ONLY))
SANITIZERS ?= address,undefined thread
CONFORMANCE ?= ../shared/conformance
test_env = BUILD=$(BUILD) MOCK_DIR=$(MOCK_DIR)

# C programs that use the filter through FFmpeg's libraries.
AV_SOURCES := $(wildcard tests/filter/*.c docs/examples/*.c)
AV_PROGRAMS := $(addprefix $(BUILD)/av/,$(basename $(notdir $(AV_SOURCES))))
AV_RPATH := -Wl,-rpath,'$$ORIGIN/../lib'
define av_rule
$(BUILD)/av/$(basename $(notdir $1)): $1 tests/support/check.c $(BUILD)/ffmpeg
	@mkdir -p $$(@D) && echo "LD $$@"
	@$(CLANG) $(HOST_FLAGS) -Itests $(AV_FLAGS) $$(filter %.c,$$^) $(AV_LIBS) $$(AV_RPATH) -lm -o $$@
endef
$(foreach source,$(AV_SOURCES),$(eval $(call av_rule,$(source))))

# An ffmpeg with FFmpeg's own libvmaf filter, built against our libvmaf. It takes vmaf_hip's place
# in the list of filters, ahead of our alias, so that the tree need not be configured again.
av_extra_libs = $(foreach lib,$(AV_NAMES),$(shell sed -n 's/^EXTRALIBS-$(lib)=//p' $(FF_TREE)/ffbuild/config.mak))
$(BUILD)/av/ffmpeg-libvmaf: $(BUILD)/ffmpeg $(LIBVMAF_HEADERS) $(LIBVMAF_PC) | $(LIBVMAF)
	@mkdir -p $(@D) && echo "LD $@"
	@$(CLANG) -std=c17 -DHAVE_AV_CONFIG_H -w -Werror=implicit-function-declaration -fuse-ld=lld \
	    -Dff_vf_libvmaf=__wrap_ff_vf_vmaf_hip -Wl,--wrap=ff_vf_vmaf_hip -I$(FF_TREE) \
	    $(FF_TREE)/libavfilter/vf_libvmaf.c $$(find $(FF_TREE)/fftools -name '*.o' ! -name 'ffp*') \
	    $$(find $(FF_TREE)/libavfilter -name '*.o') -Wl,--as-needed $(AV_LIBS) $(AV_RPATH) \
	    $$(pkg-config --cflags --libs $(LIBVMAF_PC)) -L$(SDK)/lib \
	    $(av_extra_libs) -o $@

$(BUILD)/bench-floor: tests/bench/floor.c $(LIBRARY)
	@echo "LD $@" && $(CLANG) $(HOST_FLAGS) $^ $(LIB_LIBS) -o $@

$(BUILD)/bench-client: tests/bench/client.c $(SDK_FILES)
	@echo "LD $@" && $(CLANG) $(HOST_FLAGS) $< -L$(SDK)/lib -lvmafhip -Wl,-rpath,'$$ORIGIN/lib' -o $@

.PHONY: manifest test-programs test test-sanitizers fate bench bench-runs bench-jobs bench-interfaces \
        bench-python
manifest: c-tests
	@echo $(MOCK_DIR) $(C_TESTS) >$(OUT)/manifest

# The sanitized builds share the kernels and FFmpeg with the plain one, so that goes first.
SANITIZED := $(addprefix sanitized-,$(SANITIZERS))
.PHONY: $(SANITIZED)
$(SANITIZED): sanitized-%: $(LIBRARY) $(BUILD)/ffmpeg mock
	@$(MAKE) SANITIZE=$* manifest $(if $(findstring address,$*),sanitized-tool)

# The commands that it prints name the ffmpeg beside it. TSan cannot see into FFmpeg's libraries.
.PHONY: sanitized-tool
sanitized-tool: $(TOOL)
	@ln -sf ../ffmpeg $(OUT)/ffmpeg

SANITIZED_MANIFESTS := $(patsubst %,$(BUILD)/%/manifest,$(subst $(comma),-,$(SANITIZERS)))
run_tests = $(test_env) $(PYTHON) tests/run.py --jobs $(JOBS) --only '$(ONLY)'

test-programs: all manifest $(AV_PROGRAMS) $(BUILD)/av/ffmpeg-libvmaf $(BUILD)/bench-floor \
               $(BUILD)/bench-client wheel mock-cuda

test: test-programs $(if $(asks_for_sanitizers),$(SANITIZED)) ## run the tests, or the suites whose names match ONLY=REGEX
	@$(run_tests) --conformance $(CONFORMANCE) $(if $(findstring fuzz,$(ONLY)),--fuzz) \
	    $(if $(asks_for_sanitizers),$(SANITIZED_MANIFESTS)) $(BUILD)/lib/manifest

test-sanitizers: $(SANITIZED) fuzzers ## run the C tests and the command under sanitizers, and the fuzzers briefly
	@$(run_tests) --fuzz $(SANITIZED_MANIFESTS)

fate: $(BUILD)/ffmpeg mock ## compare scores with tests/fate/ref; GEN=1 rewrites those files
	@$(test_env) GEN=$(GEN) PEER_VMAF=$(PEER_VMAF) $(PYTHON) -m pytest -q tests/fate

bench-jobs: all ## time whole jobs made from the photo in BENCH_FLAGS, beside the peers
	@$(PYTHON) tests/bench/whole_jobs.py --build $(BUILD) $(BENCH_FLAGS)

bench-interfaces: all $(BUILD)/av/ffmpeg-libvmaf $(BUILD)/bench-client ## time each interface on the two files in BENCH_FLAGS
	@$(PYTHON) tests/bench/interfaces.py --build $(BUILD) $(BENCH_FLAGS)

bench-python: wheel $(BUILD)/bench-client ## time Python's arrays beside C on the two files in BENCH_FLAGS
	@$(PYTHON) tests/bench/python_arrays.py --build $(BUILD) $(BENCH_FLAGS)

bench-runs: $(BUILD)/ffmpeg ## time whole runs on the two files in BENCH_FLAGS, beside decoding alone
	@$(PYTHON) tests/bench/whole_runs.py --ffmpeg $(BUILD)/ffmpeg $(BENCH_FLAGS)

bench: $(BUILD)/ffmpeg $(BUILD)/bench-floor ## time the filter; BENCH_FLAGS=--help lists the choices
	@$(PYTHON) tests/bench/bench.py --ffmpeg $(BUILD)/ffmpeg $(BENCH_FLAGS)
