# The vmaf-hip command.

TOOL_OBJECTS := $(patsubst %.c,$(OUT)/%.o,$(wildcard hip/tools/*.c hip/tools/*/*.c))

$(BUILD)/vmaf-hip: $(TOOL_OBJECTS) $(LIBRARY) $(call remember,$(OUT)/tool_objects,$(TOOL_OBJECTS))
	@echo "LD $@" && $(CLANG) $(SANITIZER_FLAGS) $(TOOL_OBJECTS) $(LIBRARY) -lcsv -lexpat $(LIB_LIBS) -o $@

# The report's page is embedded with .incbin, which neither -MMD nor a compiler cache sees.
$(OUT)/hip/tools/report/page.o: $(wildcard hip/tools/report/page/*)
$(OUT)/hip/tools/report/page.o: override LAUNCHER :=

-include $(TOOL_OBJECTS:.o=.d)
