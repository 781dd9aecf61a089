# The C tests and the stand-in runtime, for the current SANITIZE.

TEST_FLAGS := -Itests $(if $(SANITIZE),-DVH_SANITIZED)
$(OUT)/tests/%.o: tests/%.c $(HOST_STAMP)
	$(call compile,$(TEST_FLAGS))

STANDIN_DIR := $(OUT)/standin
STANDIN := $(STANDIN_DIR)/libamdhip64.so
STANDIN_ARCH := $(firstword $(filter gfx1100,$(ARCHS)) $(filter gfx%,$(ARCHS)) gfx1100)
# TSan cannot follow fibers, and has no race to find behind the stand-in's one lock. As in a real
# driver, its functions take typed handles where our table has void pointers.
STANDIN_FLAGS := -Itests -DSTANDIN_DEFAULT_ARCH='"$(STANDIN_ARCH)"' -fno-sanitize=thread,function
STANDIN_STAMP := $(call remember,$(STANDIN_DIR)/flags,$(HOST_FLAGS) $(STANDIN_FLAGS))
STANDIN_OBJECTS := $(patsubst tests/standin/%.c,$(STANDIN_DIR)/%.o,$(wildcard tests/standin/*.c)) \
                   $(addprefix $(STANDIN_DIR)/kernels/,$(notdir $(KERNEL_SOURCES:.hip=.o)))

$(STANDIN_DIR)/%.o: tests/standin/%.c $(STANDIN_STAMP)
	$(call compile,$(STANDIN_FLAGS))
$(STANDIN_DIR)/kernels/%.o: %.hip $(STANDIN_STAMP)
	$(call compile,$(STANDIN_FLAGS) -x c++ -std=c++17 -O1 -fno-exceptions -fno-rtti \
	    -fno-threadsafe-statics -fno-strict-aliasing -Wno-pass-failed -DVH_STANDIN -DSTANDIN_MODULE=$*)
$(STANDIN): $(STANDIN_OBJECTS) $(call remember,$(STANDIN_DIR)/objects,$(STANDIN_OBJECTS))
	@echo "LD $@" && $(CLANG) -shared -pthread -Wl,-soname,$(@F) $(STANDIN_OBJECTS) -lm -o $@

TWINS := $(basename $(notdir $(wildcard tests/kernel/metrics/*.c)))
TWIN_LIST := $(call remember,$(BUILD)/gen/twin_list.h,$(foreach twin,$(TWINS),TWIN($(twin))))
objects_of = $(patsubst %.c,$(OUT)/%.o,$(wildcard $1))
SUPPORT_OBJECTS := $(call objects_of,tests/support/*.c)
HARNESS_OBJECTS := $(call objects_of,tests/kernel/*.c tests/kernel/metrics/*.c)
UNIT_OBJECTS := $(call objects_of,tests/unit/*.c)
UNIT_TESTS := $(UNIT_OBJECTS:.o=)
C_TESTS := $(OUT)/tests/harness $(UNIT_TESTS)

# A test that calls the stand-in gets it linked, and then backend=hip finds it loaded.
WRAPPED := malloc calloc realloc strdup posix_memalign pthread_create
link_test = @echo "LD $@" && $(CLANG) $(SANITIZER_FLAGS) -fuse-ld=lld $(filter %.o,$^) $(LIBRARY) \
            $(WRAPPED:%=-Wl,--wrap=%) -Wl,--as-needed $(STANDIN) -Wl,--no-as-needed $(LIB_LIBS) \
            -Wl,-rpath,'$$ORIGIN/../standin:$$ORIGIN/../../standin' -o $@

$(OUT)/tests/harness: $(HARNESS_OBJECTS) $(SUPPORT_OBJECTS) $(LIBRARY) $(STANDIN)
	$(link_test)
$(UNIT_TESTS): %: %.o $(SUPPORT_OBJECTS) $(LIBRARY) $(STANDIN)
	$(link_test)
$(filter $(OUT)/tests/unit/libvmaf_%,$(UNIT_TESTS)): $(LIBVMAF_OBJECTS)

.PHONY: c-tests standin
c-tests: $(C_TESTS)
standin: $(STANDIN)

-include $(patsubst %.o,%.d,$(STANDIN_OBJECTS) $(SUPPORT_OBJECTS) $(HARNESS_OBJECTS) $(UNIT_OBJECTS))
