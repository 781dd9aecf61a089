# What differs in a build for another system. mk/portable.mk starts one, with CROSS as its target,
# BUILD as its folder, and the compilers and libraries of scripts/cross-build there.

CROSS ?=
FOR_WINDOWS := $(filter windows-%,$(CROSS))
CROSS_ARCH := $(lastword $(subst -, ,$(CROSS)))
EXE := $(if $(FOR_WINDOWS),.exe)
TRIPLE := $(CROSS_ARCH)-$(if $(FOR_WINDOWS),w64-mingw32,linux-gnu)
BINUTILS := $(if $(CROSS),$(abspath $(BUILD))/bin/$(TRIPLE)-)

WINDOWS_FLAGS := -D_FILE_OFFSET_BITS=64 -D_WIN32_WINNT=0x0a00 -Ihip/base/windows/include \
                 -include hip/base/windows/posix.h
WINDOWS_SOURCES := $(wildcard hip/base/windows/*.c)

ifneq ($(CROSS),)
AR := $(BINUTILS)ar
CROSS_PARTS := $(addprefix $(BUILD)/done/,glibc jansson libzstd)
# The library exports its Jansson to our programs. A second copy would hash keys differently.
JANSSON := $(BUILD)/prefix/lib/libjansson.a
WHOLE_JANSSON := -Wl,--whole-archive $(JANSSON) -Wl,--no-whole-archive
FF_CROSS := --enable-cross-compile --cross-prefix=$(BINUTILS) --arch=$(CROSS_ARCH) \
    --pkg-config=pkg-config --pkg-config-flags=--static
endif

ifneq ($(FOR_WINDOWS),)
SYSTEM_FLAGS := $(WINDOWS_FLAGS)
SYSTEM_LIBS := -lwinmm
# $(call list_exports,PREFIXES,OBJECTS) prints a .def file. Without one, a DLL exports everything.
list_exports = $(BINUTILS)nm -g --defined-only $2 | \
    awk 'BEGIN { print "EXPORTS" } $$3 ~ /^($1)/ { print $$3, $$2 == "T" ? "" : "DATA" }'
# As on Linux. Each thread gets as much.
PROGRAM_FLAGS := -Wl,--stack,8388608
FF_CROSS += --target-os=mingw32 --enable-w32threads --enable-schannel --enable-protocol=https,tls \
    --enable-d3d11va --enable-hwaccel='*_d3d11va*' --extra-libs=-lm
else
SYSTEM_LIBS := -ldl
FF_CROSS += $(if $(CROSS),--target-os=linux)
endif
