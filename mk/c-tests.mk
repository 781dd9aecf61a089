# The C tests and the mock runtime, for the current SANITIZE.

TEST_FLAGS := -Itests $(if $(SANITIZE),-DVH_SANITIZED) $(if $(FOR_WINDOWS),-include tests/support/windows.h)
# MinGW's fma rounds more than once. The library never calls it, but the kernels' source does.
EXACT_FMA := $(if $(FOR_WINDOWS),-mfma)
$(OUT)/tests/unit/ssim_exact.o $(OUT)/tests/unit/ciede_fast.o: TEST_FLAGS += $(EXACT_FMA)
$(OUT)/tests/%.o: tests/%.c $(HOST_STAMP)
	$(call compile,$(TEST_FLAGS))

MOCK_DIR := $(OUT)/mock
MOCK := $(MOCK_DIR)/$(if $(FOR_WINDOWS),amdhip64_7.dll,libamdhip64.so)
MOCK_ARCH := $(firstword $(filter gfx1100,$(ARCHS)) $(filter gfx%,$(ARCHS)) gfx1100)
# TSan cannot follow fibers, and has no race to find behind the mock's one lock. As in a real
# driver, its functions take typed handles where our table has void pointers.
MOCK_FLAGS := -Itests -DMOCK_DEFAULT_ARCH='"$(MOCK_ARCH)"' -fno-sanitize=thread,function $(EXACT_FMA)
MOCK_STAMP := $(call remember,$(MOCK_DIR)/flags,$(HOST_FLAGS) $(MOCK_FLAGS))
MOCK_OBJECTS := $(patsubst tests/mock/%.c,$(MOCK_DIR)/%.o,$(wildcard tests/mock/*.c)) \
                   $(addprefix $(MOCK_DIR)/kernels/,$(notdir $(KERNEL_SOURCES:.hip=.o)))

$(MOCK_DIR)/%.o: tests/mock/%.c $(MOCK_STAMP)
	$(call compile,$(MOCK_FLAGS))
$(MOCK_DIR)/kernels/%.o: %.hip $(MOCK_STAMP)
	$(call compile,$(MOCK_FLAGS) -x c++ -std=c++17 -O1 -fno-exceptions -fno-rtti \
	    -fno-threadsafe-statics -fno-strict-aliasing -Wno-pass-failed -DVH_MOCK -DMOCK_MODULE=$*)
ifneq ($(FOR_WINDOWS),)
MOCK_OBJECTS += $(addprefix $(OUT)/hip/base/windows/,memory.o paths.o process.o strings.o wide.o)
MOCK_LINK := -Wl,--out-implib,$(MOCK).a $(MOCK).def
LINK_TO_MOCK := $(MOCK).a $(PROGRAM_FLAGS)
$(MOCK): $(MOCK).def
$(MOCK).def: $(MOCK_OBJECTS)
	@$(call list_exports,hip|mock_,$^) >$@
else
MOCK_LINK := -Wl,-soname,$(notdir $(MOCK))
LINK_TO_MOCK := -Wl,--as-needed $(MOCK) -Wl,--no-as-needed -Wl,-rpath,'$$ORIGIN/../mock:$$ORIGIN/../../mock'
endif
$(MOCK): $(MOCK_OBJECTS) $(call remember,$(MOCK_DIR)/objects,$(MOCK_OBJECTS))
	@echo "LD $@" && $(CLANG) -shared -pthread $(MOCK_LINK) $(MOCK_OBJECTS) -lm -o $@

PLAIN_C_METRICS := $(basename $(notdir $(wildcard tests/kernel/metrics/*.c)))
PLAIN_C_LIST := $(call remember,$(BUILD)/gen/plain_c_list.h,$(foreach name,$(PLAIN_C_METRICS),PLAIN_C($(name))))
objects_of = $(patsubst %.c,$(OUT)/%.o,$(wildcard $1))
SUPPORT_OBJECTS := $(call objects_of,tests/support/*.c)
HARNESS_OBJECTS := $(call objects_of,tests/kernel/*.c tests/kernel/metrics/*.c)
UNIT_OBJECTS := $(call objects_of,tests/unit/*.c)
# There is no libvmaf.so.3 for Windows, and no fork.
UNIT_OBJECTS := $(filter-out $(if $(FOR_WINDOWS),$(OUT)/tests/unit/libvmaf_% %/preload.o),$(UNIT_OBJECTS))
UNIT_TESTS := $(UNIT_OBJECTS:.o=$(EXE))
DEVICE_FRAMES := $(OUT)/tests/emulated/device_frames
C_TESTS := $(if $(FOR_WINDOWS),,$(OUT)/tests/harness $(DEVICE_FRAMES)) $(UNIT_TESTS)

# A test that calls the mock runtime gets it linked, and then backend=hip finds it loaded.
WRAPPED := malloc calloc realloc strdup posix_memalign pthread_create
ifneq ($(FOR_WINDOWS),)
# There, --wrap would also reach into the C library, and make malloc call itself.
TESTED_LIBRARY := $(OUT)/tests/libvmafhip.a
SUPPORT_OBJECTS += $(OUT)/hip/base/windows/memory.o
$(TESTED_LIBRARY): $(LIBRARY)
	@mkdir -p $(@D) && $(BINUTILS)objcopy $(foreach name,$(WRAPPED),--redefine-sym $(name)=__wrap_$(name)) $< $@
else
TESTED_LIBRARY := $(LIBRARY)
WRAP := $(WRAPPED:%=-Wl,--wrap=%)
endif
link_test = @echo "LD $@" && $(CLANG) $(SANITIZER_FLAGS) -fuse-ld=lld $(filter %.o,$^) $(TESTED_LIBRARY) \
            $(WRAP) $(LINK_TO_MOCK) $(LIB_LIBS) -o $@

$(OUT)/tests/harness: $(HARNESS_OBJECTS) $(SUPPORT_OBJECTS) $(TESTED_LIBRARY) $(MOCK)
	$(link_test)
$(DEVICE_FRAMES): %: %.o $(SUPPORT_OBJECTS) $(TESTED_LIBRARY) $(MOCK)
	$(link_test)
$(UNIT_TESTS): %$(EXE): %.o $(SUPPORT_OBJECTS) $(TESTED_LIBRARY) $(MOCK)
	$(link_test)
$(filter $(OUT)/tests/unit/libvmaf_%,$(UNIT_TESTS)): $(LIBVMAF_OBJECTS)

$(OUT)/tests/maths$(EXE): $(OUT)/tests/portable/maths.o $(CROSS_PARTS)
	@echo "LD $@" && $(CLANG) $< -lm -o $@

.PHONY: c-tests mock
c-tests: $(C_TESTS)
mock: $(MOCK)

-include $(patsubst %.o,%.d,$(MOCK_OBJECTS) $(SUPPORT_OBJECTS) $(HARNESS_OBJECTS) $(UNIT_OBJECTS) $(DEVICE_FRAMES).o)
