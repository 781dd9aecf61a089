# libFuzzer targets for what reads users' text. The parsers are compiled again, with coverage and
# sanitizers; the rest comes from the plain library.

FUZZ_SECONDS ?= 5
FUZZ_DIR := $(BUILD)/fuzz
FUZZERS := $(patsubst tests/fuzz/%.c,$(FUZZ_DIR)/%,$(wildcard tests/fuzz/*.c))
FUZZ_SANITIZERS := address,undefined
FUZZED_SOURCES := hip/metrics/instance.c hip/base/json.c hip/base/json_scanner.c hip/base/text.c \
    $(filter-out %/embedded.c,$(wildcard hip/model/*.c hip/log/*.c)) \
    $(filter-out %/preset.c,$(wildcard hip/request/*.c hip/scores/*.c)) \
    hip/base/option_syntax.c hip/chunk/read.c hip/chunk/merge.c
FUZZED_OBJECTS := $(FUZZED_SOURCES:%.c=$(FUZZ_DIR)/%.o)

$(FUZZ_DIR)/%.o: %.c $(HOST_STAMP)
	$(call compile,-O1 -fsanitize=fuzzer-no-link$(comma)$(FUZZ_SANITIZERS) -fno-sanitize-recover=all)

# Each target stands in for the file system, so that no input can make it open a real file.
$(FUZZERS): $(FUZZ_DIR)/%: $(FUZZ_DIR)/tests/fuzz/%.o $(FUZZED_OBJECTS) $(LIBRARY)
	@echo "LD $@" && $(CLANG) -fuse-ld=lld -fsanitize=fuzzer,$(FUZZ_SANITIZERS) \
	    -Wl,--wrap=vh_file_$(if $(filter chunk,$*),open,read) $^ $(LIB_LIBS) -o $@

FUZZ_RUNS := $(addprefix fuzz-,$(notdir $(FUZZERS)))
.PHONY: fuzzers fuzz $(FUZZ_RUNS)
fuzzers: $(FUZZERS)
fuzz: $(FUZZ_RUNS) ## fuzz the option, model and chunk readers for FUZZ_SECONDS each
$(FUZZ_RUNS): fuzz-%: $(FUZZ_DIR)/%
	@mkdir -p $<.corpus
	@$< -max_total_time=$(FUZZ_SECONDS) -verbosity=0 -artifact_prefix=$<- -dict=tests/fuzz/$*.dict \
	    $<.corpus tests/fuzz/corpus/$* >$<.log 2>&1 && echo "ok $@" || { cat $<.log; exit 1; }

-include $(FUZZED_OBJECTS:.o=.d) $(patsubst $(FUZZ_DIR)/%,$(FUZZ_DIR)/tests/fuzz/%.d,$(FUZZERS))
