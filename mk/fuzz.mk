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

# The command's readers get only the files that they call, so that none needs FFmpeg's libraries.
fuzzed_tools = $(patsubst %,$(FUZZ_DIR)/tools/%.o,common/quote common/secrets common/argv $1)
FUZZED_PAIRS := $(call fuzzed_tools,common/csv media/manifest report/entry score/pairs_file score/rows)
FUZZED_SUMMARY := $(call fuzzed_tools,common/summary_file media/manifest \
    $(addprefix report/,data entry script_json summary_data) \
    $(addprefix score/,baseline options rows settings))
FUZZED_LOG := $(call fuzzed_tools,common/csv common/summary_file \
    $(addprefix report/,csv_log data entry keys log_reader moments pools script_json xml_log))
FUZZED_MANIFEST := $(call fuzzed_tools,$(addprefix media/,manifest manifest_dash manifest_hls))
$(FUZZ_DIR)/manifest: $(FUZZED_MANIFEST)
$(FUZZ_DIR)/pairs: $(FUZZED_PAIRS)
$(FUZZ_DIR)/summary: $(FUZZED_SUMMARY)
$(FUZZ_DIR)/log: $(FUZZED_LOG)

$(FUZZ_DIR)/%.o: %.c $(HOST_STAMP)
	$(call compile,-O1 -fsanitize=fuzzer-no-link$(comma)$(FUZZ_SANITIZERS) -fno-sanitize-recover=all \
	    -ffunction-sections -fdata-sections)

# Each target stands in for the file system, so that no input can make it open a real file.
$(FUZZERS): $(FUZZ_DIR)/%: $(FUZZ_DIR)/tests/fuzz/%.o $(FUZZED_OBJECTS) $(LIBRARY)
	@echo "LD $@" && $(CLANG) -fuse-ld=lld -fsanitize=fuzzer,$(FUZZ_SANITIZERS) \
	    -Wl,--gc-sections,--wrap=vh_file_$(if $(filter chunk log,$*),open,read) \
	    $(if $(filter pairs,$*),-Xlinker --wrap=stat -Xlinker --wrap=access) \
	    $(filter %.o,$^) $(LIBRARY) -lcsv -lexpat $(LIB_LIBS) -o $@

FUZZ_RUNS := $(addprefix fuzz-,$(notdir $(FUZZERS)))
.PHONY: fuzzers fuzz $(FUZZ_RUNS)
fuzzers: $(FUZZERS)
fuzz: $(FUZZ_RUNS) ## fuzz the readers of users' options and files for FUZZ_SECONDS each
$(FUZZ_RUNS): fuzz-%: $(FUZZ_DIR)/%
	@mkdir -p $<.corpus
	@$< -max_total_time=$(FUZZ_SECONDS) -verbosity=0 -artifact_prefix=$<- -dict=tests/fuzz/$*.dict \
	    $<.corpus tests/fuzz/corpus/$* >$<.log 2>&1 && echo "ok $@" || { cat $<.log; exit 1; }

-include $(patsubst %.o,%.d,$(FUZZED_OBJECTS) $(FUZZED_PAIRS) $(FUZZED_SUMMARY) $(FUZZED_LOG) \
    $(FUZZED_MANIFEST))
-include $(patsubst $(FUZZ_DIR)/%,$(FUZZ_DIR)/tests/fuzz/%.d,$(FUZZERS))
