# libvmafhip and its embedded kernels. Everything lands under $(OUT).

CLANG ?= clang-19
# A launcher such as ccache.
LAUNCHER ?=
# address,undefined or thread. Each gets its own folder; the kernels are shared.
SANITIZE ?=
comma := ,
OUT := $(BUILD)/$(if $(SANITIZE),$(subst $(comma),-,$(SANITIZE)),lib)

include mk/gpus.mk

CFLAGS ?= -O3 -g1
WARNINGS := -Wall -Wextra -Werror
INCLUDES := -I. -Ihip -Ihip/include -I$(BUILD)/gen
EXACT := -ffp-contract=off -fno-math-errno
SANITIZER_FLAGS := $(if $(SANITIZE),-O1 -fsanitize=$(SANITIZE) -fno-sanitize-recover=all -Wno-pass-failed)
# A sanitizer's checks, unrolled with their loops, take minutes to compile.
NO_UNROLL := -mllvm -pragma-unroll-threshold=0 -mllvm -pragma-unroll-full-max-iterations=0
HOST_FLAGS := -std=c11 -D_GNU_SOURCE -fPIC -pthread $(WARNINGS) $(INCLUDES) $(SYSTEM_FLAGS) $(CFLAGS) $(EXACT) \
              $(SANITIZER_FLAGS) $(if $(SANITIZE),$(NO_UNROLL))
# Calls within the library stay direct. mk/libvmafhip.map says what it exports.
DIRECT := $(if $(FOR_WINDOWS),,-fno-semantic-interposition)
LIB_LIBS := -ljansson -lzstd -lm $(SYSTEM_LIBS) -pthread
KERNEL_FLAGS := -std=c++17 -O3 -ffreestanding -fno-strict-aliasing --cuda-device-only -nogpuinc \
                -nogpulib $(WARNINGS) -Ihip $(EXACT)

# $(call remember,FILE,TEXT) rewrites FILE only when TEXT changes, so that it can be a prerequisite.
differs = $(subst $1,,$2)$(subst $2,,$1)
remember = $(if $(call differs,x$(strip $(file <$1)),x$(strip $2)),$(shell mkdir -p $(dir $1))$(file >$1,$2))$1

METRICS := $(notdir $(patsubst %/,%,$(sort $(dir $(wildcard hip/metrics/*/*.c)))))
METRIC_LIST := $(call remember,$(BUILD)/gen/metric_list.h,$(foreach m,$(METRICS),METRIC($m)))
HOST_STAMP := $(call remember,$(OUT)/flags,$(CLANG) $(HOST_FLAGS) $(DIRECT))
KERNEL_DIR := $(if $(CROSS),$(NATIVE_BUILD),$(BUILD))/kernels
KERNEL_STAMP := $(if $(CROSS),,$(call remember,$(KERNEL_DIR)/flags,$(CLANG) $(RDNA4_CLANG) $(KERNEL_FLAGS) $(MODULE_FLAGS)))

LIB_SOURCES := $(filter-out hip/libvmaf/%,$(wildcard hip/*/*.c hip/metrics/*/*.c hip/metrics/common/*/*.c))
ifneq ($(FOR_WINDOWS),)
# A file in windows/ takes the place of its namesake above.
LIB_SOURCES := $(filter-out $(subst /windows/,/,$(WINDOWS_SOURCES)),$(LIB_SOURCES)) $(WINDOWS_SOURCES)
endif
LIB_OBJECTS := $(LIB_SOURCES:%.c=$(OUT)/%.o) $(EXTRA_LIB_OBJECTS:%=$(OUT)/%)
ifneq ($(filter x86_64-%,$(shell $(CLANG) $(CFLAGS) -dumpmachine 2>/dev/null)),)
LIB_OBJECTS += $(foreach set,avx2 avx512,$(patsubst %.c,$(OUT)/%.$(set).o,$(filter %cpu.c,$(LIB_SOURCES))))
endif

compile = @mkdir -p $(@D) && echo "CC $@" && $(LAUNCHER) $(CLANG) $(HOST_FLAGS) $1 -MMD -MP -c $< -o $@

$(OUT)/hip/%.o: hip/%.c $(HOST_STAMP)
	$(call compile,$(DIRECT))
$(OUT)/hip/%.avx2.o: hip/%.c $(HOST_STAMP)
	$(call compile,$(DIRECT) -march=x86-64-v3 -DVH_BUILD_AVX2)
$(OUT)/hip/%.avx512.o: hip/%.c $(HOST_STAMP)
	$(call compile,$(DIRECT) -march=x86-64-v4 -mprefer-vector-width=512 -DVH_BUILD_AVX512)

# A module is one .hip file, named after its metric. An image is a module for one GPU.
KERNEL_SOURCES := $(wildcard hip/metrics/*/*.hip hip/gpu/*.hip)
KERNEL_IMAGES := $(foreach arch,$(COMPILED_ARCHS),$(addprefix $(KERNEL_DIR)/$(arch)/,$(notdir $(KERNEL_SOURCES:.hip=.image))))
vpath %.hip $(sort $(dir $(KERNEL_SOURCES)))

# Version 4 code objects load on ROCm 5 and later. PTX 6.4 is the first with Turing's shuffles.
amd_flags = -x hip --offload-arch=$1 -mcode-object-version=4 --no-gpu-bundle-output -c
nvidia_flags = -x cuda --cuda-gpu-arch=$1 --cuda-feature=+ptx$(if $(filter sm_7%,$1),64,$(if $(filter sm_80,$1),70,78)) -Wno-unknown-cuda-version -S
# The driver of clang 22 ignores -MMD where it compiles only for a device.
kernel_depends = $(addprefix -Xclang ,-dependency-file $@.d -MT $@ -MP)
define image_rule
$(KERNEL_DIR)/$1/%.image: %.hip $(KERNEL_STAMP)
	@mkdir -p $$(@D) && echo "HIP $$@"
	@$$(call kernel_clang,$1) $(KERNEL_FLAGS) $$(call $(if $(filter sm_%,$1),nvidia,amd)_flags,$$(call compiled_for,$1,$$*)) \
	    $(if $(filter gfx%,$1),$$(call AMD_FLAGS_$$*,$1)) $$(kernel_depends) $$< -o $$@
endef
$(foreach arch,$(if $(CROSS),,$(COMPILED_ARCHS)),$(eval $(call image_rule,$(arch))))

COMPRESSED_IMAGES := $(KERNEL_IMAGES:=.zst)
$(COMPRESSED_IMAGES): %.zst: %
	@zstd -q -19 -c $< >$@

image_entry = IMAGE($(notdir $(1:.image.zst=)), $(notdir $(patsubst %/,%,$(dir $1))), "$1")
IMAGE_LIST := $(call remember,$(BUILD)/gen/image_list.h,$(foreach image,$(COMPRESSED_IMAGES),$(call image_entry,$(image))))
TARGET_LIST := $(call remember,$(BUILD)/gen/target_list.h,$(TARGET_ROWS))
$(OUT)/hip/gpu/images.o: $(COMPRESSED_IMAGES)
$(OUT)/hip/gpu/images.o: override LAUNCHER :=

# Only for the tests, which wrap its allocations.
LIBRARY := $(OUT)/libvmafhip.a
$(LIBRARY): $(LIB_OBJECTS) $(CROSS_PARTS) $(call remember,$(OUT)/objects,$(LIB_OBJECTS))
	@echo "AR $@" && rm -f $@ && $(AR) qcs $@ $(LIB_OBJECTS)

ifneq ($(FOR_WINDOWS),)
SONAME := libvmafhip-2.dll
SHARED_LIBRARY := $(OUT)/$(SONAME)
LINKED_LIBRARY := $(OUT)/libvmafhip.dll.a
# The same names as in mk/libvmafhip.map.
$(OUT)/libvmafhip.def: $(LIBRARY)
	@$(call list_exports,vh_|vmafhip_|json_,$< $(JANSSON)) >$@
$(SHARED_LIBRARY) $(LINKED_LIBRARY) &: $(OUT)/libvmafhip.def
	@echo "LD $(SHARED_LIBRARY)" && $(CLANG) $(CFLAGS) -shared -Wl,--out-implib,$(LINKED_LIBRARY) $< \
	    $(LIB_OBJECTS) $(WHOLE_JANSSON) $(LIB_LIBS) -o $(SHARED_LIBRARY)
else
# It stays loaded after dlclose, since a driver's start or a stuck device's thread may still run.
SONAME := libvmafhip.so.2
SHARED_LIBRARY := $(OUT)/$(SONAME)
LINKED_LIBRARY := $(SHARED_LIBRARY)
$(OUT)/libvmafhip.map: mk/libvmafhip.map $(call remember,$(BUILD)/gen/version,$(VERSION))
	@sed 's/@VERSION@/$(VERSION)/$(if $(CROSS),; s/vh_\*;/& json_*;/)' $< >$@
$(SHARED_LIBRARY): $(LIBRARY) $(OUT)/libvmafhip.map
	@echo "LD $@" && $(CLANG) $(CFLAGS) $(SANITIZER_FLAGS) -shared -fuse-ld=lld \
	    -Wl,-soname,$(SONAME),-z,nodelete,-Bsymbolic-functions,--version-script,$(OUT)/libvmafhip.map \
	    $(LIB_OBJECTS) $(WHOLE_JANSSON) $(LIB_LIBS) -o $@
endif

# Where our programs and private libraries find the others: in the build folder, and once installed.
# As files for the linker, since $ORIGIN would not survive FFmpeg's configure.
PROGRAM_RPATH := $(call remember,$(BUILD)/gen/program-rpath,-rpath $$ORIGIN/lib:$$ORIGIN/../lib/vmaf-hip:$$ORIGIN/../lib)
LIBRARY_RPATH := $(call remember,$(BUILD)/gen/library-rpath,-rpath $$ORIGIN:$$ORIGIN/..:$$ORIGIN/../lib)

.PHONY: library
library: $(LIBRARY)

-include $(LIB_OBJECTS:.o=.d) $(KERNEL_IMAGES:=.d)
