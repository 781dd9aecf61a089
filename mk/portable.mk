# Archives that need no installation. Each target is built in a folder of its own, by a make with
# CROSS set, and takes the kernels of the ordinary build.

TARGET ?=
TARGETS := windows-x86_64 linux-x86_64 linux-aarch64

ifeq ($(CROSS),)

ifneq ($(filter portable portable-% test-portable,$(filter-out portable-sources,$(MAKECMDGOALS))),)
$(if $(filter $(TARGET),$(TARGETS)),,$(error name one of these with TARGET=: $(TARGETS)))
endif
cross_root = $(BUILD)/portable/$1
ROOT := $(call cross_root,$(TARGET))
cross_make = PKG_CONFIG_PATH= PKG_CONFIG_LIBDIR="$(abspath $(call cross_root,$1))/prefix/lib/pkgconfig" \
    $(MAKE) CROSS=$1 BUILD=$(call cross_root,$1) CLANG="$(abspath $(call cross_root,$1))/bin/clang" \
    NATIVE_BUILD=$(BUILD) NATIVE_CLANG=$(CLANG) RDNA4_CLANG=$(RDNA4_CLANG)

# In the order in which they are built. Each uses all the cores.
LIBRARY_PARTS := toolchain glibc libzstd jansson
program_parts = zlib libcsv expat lcms2 brotli highway jpeg-xl svt-av1 x265 x264 dav1d libxml2 \
                $(if $(filter windows-%,$1),tre,libva)

# $(call build_parts,TARGET,NAMES)
build_parts = for name in $2; do \
    JOBS=$(JOBS) CLANG=$(CLANG) scripts/cross-build $1 $(call cross_root,$1) $$name || exit; done

.PHONY: portable portable-sources test-windows test-portable
portable: $(COMPRESSED_IMAGES) ## build the archive for TARGET=windows-x86_64, linux-x86_64 or linux-aarch64
	@$(call build_parts,$(TARGET),$(LIBRARY_PARTS) $(call program_parts,$(TARGET)))
	+@$(call cross_make,$(TARGET)) archive

SOURCES := $(BUILD)/$(DIST)-sources
portable-sources: dist $(FF_TREE)/.unpacked $(NV_HEADERS)/.tried ## pack all the source of those archives, as the GPL asks
	@rm -rf $(SOURCES) && scripts/fetch tarballs $(SOURCES)/cache "$$(cat $(FF_TREE)/RELEASE)"
	@cp -r $(MODEL_DIR) $(SOURCES)/models && cp $(BUILD)/$(DIST).tar.gz $(SOURCES)/
	tar -cf $(SOURCES).tar -C $(BUILD) --owner=0 --group=0 --mode=u+w $(notdir $(SOURCES))
	@chmod -R u+w $(SOURCES) && rm -rf $(SOURCES)

test-windows: $(COMPRESSED_IMAGES) $(OUT)/tests/maths ## build the library for Windows, and run its unit tests under Wine
	@$(call build_parts,windows-x86_64,$(LIBRARY_PARTS))
	+@$(call cross_make,windows-x86_64) manifest shared-library $(call cross_root,windows-x86_64)/lib/tests/maths.exe
	@$(PYTHON) tests/portable/c_tests.py --build $(BUILD) --jobs $(JOBS) --only '$(ONLY)'

test-portable: portable all $(OUT)/tests/maths ## compare that archive's scores with this build's, and run the README's jobs
	+@$(call cross_make,$(TARGET)) $(ROOT)/lib/tests/maths$(if $(filter windows-%,$(TARGET)),.exe mock)
	@$(PYTHON) tests/portable/archive.py --build $(BUILD) --conformance $(CONFORMANCE) $(PORTABLE_FLAGS) $(TARGET)

else

ARCHIVE := $(DIST)-$(CROSS)
STAGE := $(BUILD)/$(ARCHIVE)
NEWEST_GLIBC := 2.28

.PHONY: archive shared-library
shared-library: $(SHARED_LIBRARY)
archive: $(PROGRAMS) $(SHARED_LIBRARY) $(if $(FOR_WINDOWS),,$(LIBVMAF))
	@rm -rf $(STAGE) && $(MAKE) -s install-licences DESTDIR= PREFIX=$(STAGE)/tmp
	@mv $(STAGE)/tmp/share/doc/vmaf-hip $(STAGE)/licences && rm -r $(STAGE)/tmp
	@cp -r $(BUILD)/licences/* $(STAGE)/licences/
	@install -D -m 644 -t $(STAGE)/licences/ffmpeg $(FF_TREE)/LICENSE.md $(FF_TREE)/COPYING.GPLv2
	@install -m 644 -t $(STAGE) README.md CHANGELOG.md
	@install -D -m 644 -t $(STAGE)/docs $(wildcard docs/*.md docs/*.png)
	@install -D -m 644 -t $(STAGE)/include hip/include/vmafhip.h
	@$(install_stripped) -t $(STAGE) $(PROGRAMS)
ifneq ($(FOR_WINDOWS),)
	@$(install_stripped) -t $(STAGE) $(SHARED_LIBRARY) $(BUILD)/lib/$(ff_libraries)
	@install -D -m 644 -t $(STAGE)/lib $(LINKED_LIBRARY)
	@rm -f $(NATIVE_BUILD)/$(ARCHIVE).zip
	cd $(BUILD) && zip -qrX $(abspath $(NATIVE_BUILD))/$(ARCHIVE).zip $(ARCHIVE)
else
	@$(install_stripped) -t $(STAGE)/lib $(SHARED_LIBRARY) $(BUILD)/lib/$(ff_libraries) \
	    $(BUILD)/prefix/lib/libva$(FF_SUFFIX).so.2
	@$(install_stripped) -t $(STAGE)/libvmaf $(LIBVMAF)
	@ln -s $(SONAME) $(STAGE)/lib/libvmafhip.so
	@find $(STAGE) -type f -executable | xargs $(BINUTILS)objdump -p | grep -o 'GLIBC_[0-9.]*' | sort -V | \
	    tail -n 1 | (cat; echo GLIBC_$(NEWEST_GLIBC)) | sort -VC || \
	    { echo "error: the archive needs a later glibc than $(NEWEST_GLIBC)" >&2; exit 1; }
	tar -czf $(NATIVE_BUILD)/$(ARCHIVE).tar.gz -C $(BUILD) --owner=0 --group=0 $(ARCHIVE)
endif

endif
