# libvmaf.so.3: libvmaf's interface on our library. It has a folder of its own, so that only a
# program that is pointed there finds it.

LIBVMAF_OBJECTS := $(patsubst %.c,$(OUT)/%.o,$(wildcard hip/libvmaf/*.c))
LIBVMAF_HEADERS := $(wildcard hip/libvmaf/include/libvmaf/*.h)
LIBVMAF_DIR := $(BUILD)/libvmaf
LIBVMAF := $(LIBVMAF_DIR)/libvmaf.so.3
LIBVMAF_PC := $(LIBVMAF_DIR)/pkgconfig/libvmaf.pc

# Like libvmafhip, it stays loaded after dlclose.
$(LIBVMAF_OBJECTS): DIRECT += -fvisibility=hidden
$(LIBVMAF): $(LIBVMAF_OBJECTS) $(SHARED_LIBRARY) $(LIBRARY_RPATH) $(call remember,$(OUT)/libvmaf_objects,$(LIBVMAF_OBJECTS))
	@mkdir -p $(@D) && echo "LD $@" && $(CLANG) $(CFLAGS) $(SANITIZER_FLAGS) -shared -fuse-ld=lld \
	    -Wl,-soname,$(@F),-z,nodelete,-Bsymbolic-functions,@$(LIBRARY_RPATH) \
	    $(LIBVMAF_OBJECTS) $(SHARED_LIBRARY) $(LIB_LIBS) -o $@
	@ln -sf $(@F) $(@D)/libvmaf.so

# $(call write_libvmaf_pc,LIBDIR,INCLUDEDIR)
write_libvmaf_pc = sed 's|@LIBDIR@|$1|; s|@INCLUDEDIR@|$2|; s|@VERSION@|$(VERSION)|' mk/libvmaf.pc.in
$(LIBVMAF_PC): mk/libvmaf.pc.in $(call remember,$(BUILD)/gen/libvmaf-place,$(CURDIR) $(VERSION))
	@mkdir -p $(@D) && $(call write_libvmaf_pc,$(abspath $(LIBVMAF_DIR)),$(CURDIR)/hip/libvmaf/include) >$@

.PHONY: libvmaf
libvmaf: $(LIBVMAF) $(LIBVMAF_PC) $(BUILD)/vmaf-hip ## build only our libvmaf.so.3 and vmaf-hip, without FFmpeg

-include $(LIBVMAF_OBJECTS:.o=.d)
