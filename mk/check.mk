# Checks against other people's trees and tools, too slow or too large for `make test`.

# A prefix that holds the real libvmaf, which the shared builds then enable too.
LIBVMAF_PREFIX ?=
CHECK_FLAGS ?=
FFMPEG_RELEASES := $(shell awk '$$1 == "ffmpeg" { sub(/\.[0-9]+$$/, "", $$3); print $$3 }' scripts/pins)
FFMPEG_CHECKS := $(foreach release,$(FFMPEG_RELEASES),check-ffmpeg-$(release) check-ffmpeg-$(release)-shared)
libvmaf_pc_path = $(if $(LIBVMAF_PREFIX),$(shell find $(abspath $(LIBVMAF_PREFIX)) -name libvmaf.pc -printf %h:))
check-ffmpeg-%-shared: variant = --enable-shared $(if $(LIBVMAF_PREFIX),--enable-libvmaf)

# The library is installed first, as docs/install.md has its users do.
CHECK_PREFIX := $(abspath $(BUILD)/check-prefix)
.PHONY: check-prefix check-ffmpeg $(FFMPEG_CHECKS)
check-prefix: $(SHARED_LIBRARY)
	@$(MAKE) -s install-library DESTDIR= PREFIX="$(CHECK_PREFIX)"

check-ffmpeg: $(FFMPEG_CHECKS) ## patch, build and test each supported FFmpeg, static and shared
$(FFMPEG_CHECKS): check-ffmpeg-%: check-prefix
	+@PKG_CONFIG_PATH="$(CHECK_PREFIX)/lib/pkgconfig:$(libvmaf_pc_path)$$PKG_CONFIG_PATH" scripts/check-ffmpeg \
	    $(BUILD)/$@ $(*:-shared=) $(FF_COMPILERS) $(variant) $(CHECK_FLAGS)

# Prefixes with include/hip/hip_runtime_api.h, and with include/cuda.h.
HIP_PREFIX ?= $(firstword $(wildcard /opt/rocm) /usr)
CUDA_PREFIX ?= /usr/local/cuda
HIPCC ?= hipcc
HIPCC_ARCH ?= gfx1030
header_flags = -std=c++17 $(WARNINGS) -Wno-deprecated-declarations $(INCLUDES) \
               $(patsubst %,-isystem %/include,$(filter-out /usr,$(HIP_PREFIX) $(CUDA_PREFIX)))
HEADER_CHECKS := tests/headers/hip.cpp $(if $(wildcard $(CUDA_PREFIX)/include/cuda.h),tests/headers/cuda.cpp)
HIPCC_OBJECTS := $(addprefix $(BUILD)/hipcc/,$(notdir $(KERNEL_SOURCES:.hip=.o)))

.PHONY: check-hip check-headers check-aarch64 $(HIPCC_OBJECTS)
check-hip: check-headers $(HIPCC_OBJECTS) ## check-headers, and compile every kernel with AMD's hipcc

check-headers: ## compare our declarations of the HIP and CUDA calls with the vendors' headers
	$(CLANG) $(header_flags) -fsyntax-only $(HEADER_CHECKS)
	@$(if $(filter %/cuda.cpp,$(HEADER_CHECKS)),,echo "skip CUDA: there is no $(CUDA_PREFIX)/include/cuda.h")

$(HIPCC_OBJECTS): $(BUILD)/hipcc/%.o: %.hip
	@mkdir -p $(@D) && echo "HIPCC $<"
	@$(HIPCC) --offload-arch=$(HIPCC_ARCH) -DVH_HIPCC -std=c++17 -O3 -fno-strict-aliasing $(EXACT) \
	    -Ihip -c $< -o $@

check-aarch64: ## cross-compile the library for 64-bit Arm
	@$(MAKE) library BUILD=$(BUILD)/aarch64 GPU_ARCH=sm_75 CFLAGS="-O3 --target=aarch64-linux-gnu"

# librocjitsu.so, one libamdhip64.so or several, and the emulator's JSON file for each GPU. See docs/kernels.md.
EMULATOR ?=
HIP_RUNTIME ?=
EMULATED_GPUS ?=
RUNS ?= 1
ifneq ($(filter check-amd,$(MAKECMDGOALS)),)
$(foreach name,EMULATOR HIP_RUNTIME EMULATED_GPUS,$(if $($(name)),,$(error check-amd needs $(name): see docs/kernels.md)))
endif

.PHONY: check-amd
check-amd: $(BUILD)/ffmpeg $(BUILD)/vmaf-hip $(DEVICE_FRAMES) ## run the AMD code under a real HIP runtime and AMD's emulator
	@$(PYTHON) tests/emulated/check_amd.py --build $(BUILD) --emulator '$(EMULATOR)' \
	    $(HIP_RUNTIME:%=--runtime %) --runs $(RUNS) $(EMULATED_GPUS)
