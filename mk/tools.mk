# The vmaf-hip command. `make libvmaf` builds no FFmpeg for it, and then it opens no video.

LIBVMAF_GOALS := libvmaf install-libvmaf
WITH_FFMPEG := $(or $(filter-out $(LIBVMAF_GOALS),$(or $(MAKECMDGOALS),all)),$(wildcard $(BUILD)/ffmpeg))
TOOL_SOURCES := $(wildcard tools/*.c tools/*/*.c)
TOOL_OBJECTS := $(TOOL_SOURCES:%.c=$(OUT)/%.o)
TOOL_LIBS := -lcsv -lexpat $(LIB_LIBS)
TOOL := $(if $(SANITIZE),$(OUT),$(BUILD))/vmaf-hip

$(OUT)/tools/%.o: tools/%.c $(HOST_STAMP)
	$(call compile,)

$(TOOL): $(TOOL_OBJECTS) $(SHARED_LIBRARY) $(PROGRAM_RPATH) $(call remember,$(OUT)/tool_objects,$(TOOL_OBJECTS))
	@echo "LD $@" && $(CLANG) $(SANITIZER_FLAGS) -fuse-ld=lld $(if $(SANITIZE),-Wl$(comma)-rpath$(comma)'$$ORIGIN') \
	    -Wl,@$(PROGRAM_RPATH) $(TOOL_OBJECTS) $(SHARED_LIBRARY) $(TOOL_LIBS) -o $@

# The report's page is embedded with .incbin, which neither -MMD nor a compiler cache sees.
$(OUT)/tools/report/page.o: $(wildcard tools/report/page/*)
$(OUT)/tools/report/page.o: override LAUNCHER :=

-include $(TOOL_OBJECTS:.o=.d)
