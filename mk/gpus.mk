# The GPUs that GPU_ARCH can name: whose code each one runs, and which compiler makes that.

# RDNA 4 can read a stale scalar register unless the code waits, which clang does from 20 on.
# gfx950 and gfx1153 are unknown before 20, and gfx1250 before 22.
clang_major = $(firstword $(subst ., ,$(shell $1 -dumpversion 2>/dev/null)))
is_recent = $(filter-out 1%,$(call clang_major,$1))
ifeq ($(origin RDNA4_CLANG),undefined)
RDNA4_CLANG := $(firstword $(foreach c,$(CLANG) clang-22 clang-21 clang-20,$(if $(call is_recent,$c),$c)))
endif
RECENT_MAJOR := $(if $(RDNA4_CLANG),$(call is_recent,$(RDNA4_CLANG)))
knows = $(filter-out $(if $(filter gfx125%,$1),20 21),$(RECENT_MAJOR))
recent_clang = $(if $(call knows,$1),$(RDNA4_CLANG),$(error $1 needs clang $(if $(filter gfx125%,$1),22,20) \
               or later: install clang-22 and lld-22, or set RDNA4_CLANG))
kernel_clang = $(if $(filter gfx95% gfx1153 gfx12%,$1),$(call recent_clang,$1),$(CLANG))

AMD_ARCHS := gfx900 gfx906 gfx908 gfx90a gfx90c gfx942 gfx1010 gfx1011 gfx1012 gfx1030 gfx1031 gfx1032 \
             gfx1033 gfx1034 gfx1035 gfx1036 gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1152 \
             gfx1153 $(foreach arch,gfx950 gfx1200 gfx1201 gfx1250,$(if $(call knows,$(arch)),$(arch)))
GPU_ARCH ?= $(AMD_ARCHS) sm_75
ARCHS := $(sort $(subst $(comma), ,$(GPU_ARCH)))

# GPU:DONOR:NUMBER. The compiler makes the same code for both, so only the donor's is built.
# gpu/images.c relabels it as it is loaded, with the GPU's name and its number in an ELF header.
SHARED_CODE := gfx90c:gfx900:0x32 gfx1012:gfx1011:0x35 gfx1031:gfx1030:0x37 gfx1032:gfx1030:0x38 \
               gfx1033:gfx1030:0x39 gfx1034:gfx1030:0x3e gfx1035:gfx1030:0x3d gfx1036:gfx1030:0x45 \
               gfx1152:gfx1150:0x55 gfx1153:gfx1150:0x58 gfx1201:gfx1200:0x4e
code_row = $(or $(filter $1:%,$(SHARED_CODE)),$1:$1:0)
COMPILED_ARCHS := $(sort $(foreach arch,$(ARCHS),$(word 2,$(subst :, ,$(call code_row,$(arch))))))
TARGET_ROWS := $(foreach arch,$(ARCHS),TARGET($(subst :,$(comma),$(call code_row,$(arch)))))

# These modules need Ampere's tensor cores, and gpu/open.c keeps older GPUs from running them.
MATRIX_MODULES := vif_matrix
compiled_for = $(if $(and $(filter sm_7%,$1),$(filter $(MATRIX_MODULES),$2)),sm_80,$1)

# More flags for a module on the AMD GPU $1. Constants that the compiler hoists out of these long
# loops, or shares between their parts, overflow the scalar registers.
AMD_FLAGS_ciede = -mllvm -disable-machine-licm $(if $(filter gfx9%,$1),-mllvm -disable-machine-cse)
AMD_FLAGS_vif = $(if $(filter gfx9%,$1),-mllvm -disable-machine-licm)
AMD_FLAGS_vif_map = $(AMD_FLAGS_vif)
MODULE_FLAGS := $(foreach name,$(sort $(filter AMD_FLAGS_%,$(.VARIABLES))),$(name) $(value $(name)))
