# The vmaf-hip command. `make libvmaf` builds no FFmpeg for it, and then it opens no video.

LIBVMAF_GOALS := libvmaf install-libvmaf
WITH_FFMPEG := $(or $(filter-out $(LIBVMAF_GOALS),$(or $(MAKECMDGOALS),all)),$(wildcard $(FFMPEG)))
AV_TOOL_SOURCES := $(wildcard tools/media/*.c tools/plan/*.c tools/score/*.c tools/survey/*.c) \
                   $(addprefix tools/report/,compress.c extract.c pictures.c)
TOOL_SOURCES := $(filter-out $(if $(WITH_FFMPEG),tools/without_ffmpeg.c,$(AV_TOOL_SOURCES)),$(wildcard tools/*.c tools/*/*.c))
TOOL_OBJECTS := $(TOOL_SOURCES:%.c=$(OUT)/%.o)
TOOL_LIBS := $(if $(WITH_FFMPEG),-Wl$(comma)--as-needed $(AV_LIBS)) -lcsv -lexpat $(LIB_LIBS)
TOOL := $(if $(SANITIZE),$(OUT),$(BUILD))/vmaf-hip$(EXE)
ifneq ($(FOR_WINDOWS),)
# The library keeps its POSIX calls to itself, so the command has its own copy.
TOOL_OBJECTS += $(patsubst %.c,$(OUT)/%.o,$(filter-out $(subst base/,base/windows/,$(wildcard hip/base/*.c)),$(WINDOWS_SOURCES)))
TOOL_LIBS += -ltre
else
PROGRAM_FLAGS := -Wl,@$(PROGRAM_RPATH)
endif

# The portable archives' Expat deprecates a call whose successor Debian 12's lacks.
$(OUT)/tools/%.o: tools/%.c $(HOST_STAMP)
	$(call compile,$(TOOL_FLAGS) $(if $(CROSS),-Wno-deprecated-declarations))

# Our header for sessions includes "avfilter.h", as the filter's own files do.
av_tool_flags = -isystem $1 -idirafter $1/libavfilter
$(AV_TOOL_SOURCES:%.c=$(OUT)/%.o): TOOL_FLAGS := $(call av_tool_flags,$(FF_TREE))
$(AV_TOOL_SOURCES:%.c=$(OUT)/%.o): $(FF_TREE)/.configured

$(TOOL): $(TOOL_OBJECTS) $(SHARED_LIBRARY) $(PROGRAM_RPATH) $(if $(WITH_FFMPEG),$(FFMPEG)) \
         $(call remember,$(dir $(TOOL))gen/tool-objects,$(TOOL_OBJECTS))
	@echo "LD $@" && $(CLANG) $(SANITIZER_FLAGS) -fuse-ld=lld $(if $(SANITIZE),-Wl$(comma)-rpath$(comma)'$$ORIGIN') \
	    $(PROGRAM_FLAGS) $(TOOL_OBJECTS) $(LINKED_LIBRARY) $(TOOL_LIBS) -o $@

# The report's page is embedded with .incbin, which neither -MMD nor a compiler cache sees.
$(OUT)/tools/report/page.o: $(wildcard tools/report/page/*)
$(OUT)/tools/report/page.o: override LAUNCHER :=

-include $(TOOL_OBJECTS:.o=.d)
