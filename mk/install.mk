# Installation and packages.

PREFIX ?= /usr/local
DESTDIR ?=
DEB_MAINTAINER ?= vmaf_hip project
root = $(DESTDIR)$(PREFIX)

# The manual page shares the filter's section with FFmpeg's manual.
FILTER_MANUAL := configure-patch/tree/doc/filters_vmaf_hip.texi
$(BUILD)/ffmpeg-vmaf-hip.1: docs/ffmpeg-vmaf-hip.texi $(FILTER_MANUAL) $(FF_TREE)/.unpacked
	@perl $(FF_TREE)/doc/texi2pod.pl -I$(dir $(FILTER_MANUAL)) $< $@.pod
	@pod2man --name=FFMPEG-VMAF-HIP --center=vmaf_hip --release=$(VERSION) $@.pod >$@

MAN_PAGES := $(BUILD)/ffmpeg-vmaf-hip.1 $(wildcard docs/*.1)
# In a checkout of libvmaf, the licence is one folder above the models.
model_licence = $(shell ls $(MODEL_DIR)/LICENSE 2>/dev/null || ls $(MODEL_DIR)/../LICENSE 2>/dev/null)

ffmpeg_licence = $$(sed -n 's/^.define FFMPEG_LICENSE "\(.*\)"/\1/p' $(FF_TREE)/config.h)

# Not on the loader's path, nor the compiler's or pkg-config's: our libvmaf must not hide the
# system's. `vmaf-hip run` puts it on the loader's path, so all else there has a name of our own.
PRIVATE_LIBDIR := lib/vmaf-hip
PRIVATE_INCLUDEDIR := include/vmaf-hip
FF_SHARED_FILES := lib*$(FF_SUFFIX).so.*

# Only /usr is sure to be on the loader's path.
pc_rpath = $(if $(filter /usr,$(PREFIX)),,-Wl$(comma)-rpath$(comma)$${libdir})

.PHONY: install-library install-libvmaf install-runtime install-ffmpeg-libraries install-licences \
        install uninstall deb dist
install-runtime: $(SHARED_LIBRARY) install-licences
	install -D -m 644 -t "$(root)/lib" $(SHARED_LIBRARY)

install-ffmpeg-libraries: $(BUILD)/ffmpeg
	rm -f "$(root)/$(PRIVATE_LIBDIR)"/$(FF_SHARED_FILES)
	install -D -m 644 -t "$(root)/$(PRIVATE_LIBDIR)" $(BUILD)/lib/$(FF_SHARED_FILES)

install-library: install-runtime ## install only the library, its header and its pkg-config files
	install -D -m 644 -t "$(root)/include" hip/include/vmafhip.h
	ln -sf $(SONAME) "$(root)/lib/libvmafhip.so"
	$(call write_pc,$(PREFIX),$(pc_rpath)) | \
	    install -D -m 644 /dev/stdin "$(root)/lib/pkgconfig/libvmafhip.pc"
	ln -sf libvmafhip.pc "$(root)/lib/pkgconfig/libvmafhip-shared.pc"

install-libvmaf: libvmaf install-runtime $(if $(WITH_FFMPEG),install-ffmpeg-libraries) ## install only our libvmaf.so.3, its headers and vmaf-hip
	install -D -m 644 -t "$(root)/$(PRIVATE_INCLUDEDIR)/libvmaf" $(LIBVMAF_HEADERS)
	install -D -m 644 -t "$(root)/$(PRIVATE_LIBDIR)" $(LIBVMAF)
	ln -sf $(notdir $(LIBVMAF)) "$(root)/$(PRIVATE_LIBDIR)/libvmaf.so"
	$(call write_libvmaf_pc,$(PREFIX)/$(PRIVATE_LIBDIR),$(PREFIX)/$(PRIVATE_INCLUDEDIR)) | \
	    install -D -m 644 /dev/stdin "$(root)/$(PRIVATE_LIBDIR)/pkgconfig/libvmaf.pc"
	install -D -s -t "$(root)/bin" $(BUILD)/vmaf-hip

install-licences:
	install -D -m 644 -t "$(root)/share/doc/vmaf-hip" LICENSE
	for file in hip/metrics/*/LICENSE; do name=$${file%/*}; \
	    install -m 644 $$file "$(root)/share/doc/vmaf-hip/LICENSE.$${name##*/}" || exit; done
	@$(if $(model_licence),install -m 644 $(model_licence) "$(root)/share/doc/vmaf-hip/LICENSE.models", \
	    [ ! -s $(MODEL_LIST) ] || echo "warning: found no LICENSE for the models in $(MODEL_DIR)" >&2)

install: install-library install-libvmaf install-ffmpeg-libraries all $(MAN_PAGES) ## install everything under DESTDIR and PREFIX
	install -d "$(root)/bin" "$(root)/libexec/vmaf-hip"
	for name in ffmpeg ffprobe; do install $(BUILD)/$$name "$(root)/bin/$$name-vmaf-hip" && \
	    ln -sf ../../bin/$$name-vmaf-hip "$(root)/libexec/vmaf-hip/$$name" || exit; done
	install -D -m 644 -t "$(root)/share/man/man1" $(MAN_PAGES)
	install -D -m 644 -t "$(root)/share/doc/vmaf-hip" README.md CHANGELOG.md
	install -D -m 644 -t "$(root)/share/doc/vmaf-hip/docs" $(wildcard docs/*.md docs/*.png)
	install -D -m 644 -t "$(root)/share/doc/vmaf-hip/docs/examples" $(wildcard docs/examples/*)

uninstall: ## remove what install put there
	cd "$(root)" && rm -rf bin/ffmpeg-vmaf-hip bin/ffprobe-vmaf-hip bin/vmaf-hip libexec/vmaf-hip \
	    include/vmafhip.h lib/libvmafhip.so lib/$(SONAME) lib/pkgconfig/libvmafhip.pc \
	    lib/pkgconfig/libvmafhip-shared.pc $(PRIVATE_LIBDIR) $(PRIVATE_INCLUDEDIR) share/doc/vmaf-hip \
	    $(addprefix share/man/man1/,$(notdir $(MAN_PAGES)))

deb: all $(MAN_PAGES) ## build a Debian package in the build folder
	@rm -rf $(BUILD)/deb && $(MAKE) -s install DESTDIR=$(BUILD)/deb/root PREFIX=/usr
	@scripts/make-deb $(BUILD)/deb $(VERSION) "$(DEB_MAINTAINER)" $(BUILD) "$(ffmpeg_licence)"

DIST := vmaf_hip-$(VERSION)
dist: ## pack the committed source into a tarball in the build folder
	@git diff --quiet HEAD || echo "warning: uncommitted changes are left out" >&2
	git archive --prefix=$(DIST)/ -o $(BUILD)/$(DIST).tar.gz HEAD
