# The vmaf-hip command.

TOOL_OBJECTS := $(patsubst %.c,$(OUT)/%.o,$(wildcard tools/*.c tools/*/*.c))

$(OUT)/tools/%.o: tools/%.c $(HOST_STAMP)
	$(call compile,)

$(BUILD)/vmaf-hip: $(TOOL_OBJECTS) $(LIBRARY) $(call remember,$(OUT)/tool_objects,$(TOOL_OBJECTS))
	@echo "LD $@" && $(CLANG) $(SANITIZER_FLAGS) $(TOOL_OBJECTS) $(LIBRARY) -lcsv -lexpat $(LIB_LIBS) -o $@

# The report's page is embedded with .incbin, which neither -MMD nor a compiler cache sees.
$(OUT)/tools/report/page.o: $(wildcard tools/report/page/*)
$(OUT)/tools/report/page.o: override LAUNCHER :=

-include $(TOOL_OBJECTS:.o=.d)
