# The Python package. It is laid out in the build folder as a prefix of its own, and then packed.

BRIDGE_SOURCES := $(wildcard python/native/*.c)
BRIDGE_OBJECTS := $(BRIDGE_SOURCES:%.c=$(OUT)/%.o)
BRIDGE := $(OUT)/libvmafhip-python.so

$(OUT)/python/%.o: python/%.c $(HOST_STAMP) $(FF_TREE)/.configured
	$(call compile,$(AV_FLAGS))
$(BRIDGE): $(BRIDGE_OBJECTS) $(SHARED_LIBRARY) $(BUILD)/ffmpeg $(LIBRARY_RPATH)
	@echo "LD $@" && $(CLANG) -shared -fuse-ld=lld -Wl,@$(LIBRARY_RPATH),-z,defs,--as-needed \
	    $(BRIDGE_OBJECTS) $(SHARED_LIBRARY) $(AV_LIBS) $(LIB_LIBS) -o $@

# No manylinux: the programs need the shared libraries of the system that has built them.
WHEEL_TAG := py3-none-linux_$(shell uname -m)
WHEEL := $(BUILD)/vmafhip-$(VERSION)-$(WHEEL_TAG).whl
WHEEL_ROOT := $(BUILD)/wheel
PACKAGE := $(WHEEL_ROOT)/vmafhip
WHEEL_INFO := $(PACKAGE)-$(VERSION).dist-info
PACKAGE_FILES := $(wildcard python/vmafhip/*.py python/vmafhip/py.typed)
WHEEL_INFO_FILES := $(wildcard python/dist-info/*)

# A wheel cannot hold the symbolic links, and only a linker would want those and the headers.
$(WHEEL): $(PACKAGE_FILES) $(WHEEL_INFO_FILES) docs/python.md mk/python.mk $(BRIDGE) $(BUILD)/ffprobe \
          $(BUILD)/vmaf-hip $(LIBVMAF) $(LIBVMAF_PC) \
          $(call remember,$(BUILD)/gen/package-files,$(PACKAGE_FILES))
	@echo "WHEEL $@" && rm -rf $(WHEEL_ROOT) && mkdir -p $(WHEEL_INFO)
	@$(MAKE) -s install-libvmaf DESTDIR=$(PACKAGE) PREFIX=
	@cd $(PACKAGE) && rm -r include $(PRIVATE_LIBDIR)/pkgconfig && find . -type l -delete
	@install -m 644 -t $(PACKAGE) $(PACKAGE_FILES)
	@install -s -m 644 -t $(PACKAGE)/$(PRIVATE_LIBDIR) $(BRIDGE)
	@for name in ffmpeg ffprobe; do install $(BUILD)/$$name $(PACKAGE)/bin/$$name-vmaf-hip || exit; done
	@for file in $(WHEEL_INFO_FILES); do \
	    sed "s/@VERSION@/$(VERSION)/; s/@TAG@/$(WHEEL_TAG)/; s/@LICENCE@/$(ffmpeg_licence)/" $$file \
	    >$(WHEEL_INFO)/$${file##*/} || exit; done
	@{ echo && cat docs/python.md; } >>$(WHEEL_INFO)/METADATA
	@$(PYTHON) -m wheel pack -d $(@D) $(WHEEL_ROOT) >/dev/null

MOCK_CUDA := $(OUT)/mock-cuda/libcuda.so.1
$(OUT)/tests/python/mock_cuda.o: TEST_FLAGS += $(MOCK_FLAGS)
$(MOCK_CUDA): $(OUT)/tests/python/mock_cuda.o $(MOCK) $(SHARED_LIBRARY)
	@mkdir -p $(@D) && echo "LD $@" && $(CLANG) -shared -fuse-ld=lld \
	    -Wl,-soname,$(@F),-rpath,'$$ORIGIN/../mock' $^ -o $@

.PHONY: wheel mock-cuda
mock-cuda: $(MOCK_CUDA)
wheel: $(WHEEL) ## build the Python package's wheel in the build folder

-include $(BRIDGE_OBJECTS:.o=.d) $(OUT)/tests/python/mock_cuda.d
