# The vmaf-hip command.

TOOL_OBJECTS := $(patsubst %.c,$(OUT)/%.o,$(wildcard hip/tools/*.c))

$(BUILD)/vmaf-hip: $(TOOL_OBJECTS) $(LIBRARY) $(call remember,$(BUILD)/gen/tool_objects,$(TOOL_OBJECTS))
	@echo "LD $@" && $(CLANG) $(SANITIZER_FLAGS) $(TOOL_OBJECTS) $(LIBRARY) $(LIB_LIBS) -o $@

-include $(TOOL_OBJECTS:.o=.d)
