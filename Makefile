# make            build/ulpscope
# make install    into PREFIX (default /usr/local), under DESTDIR; make uninstall undoes it
# make report     advise on the core group, and write build/report/index.html
# make test       all tests that need no GPU; SANITIZE=1 runs nearly all under ASan and UBSan;
#                 SKIP='gate judge' leaves out those programs
# make check      hold the core group to tests/baseline.json; UPDATE=1 rewrites that
# make gpu-test   the tests that need a GPU; fails without one
# make page-test  open reports in headless Chromium
# make bench      time ulpscope beside plain checkers; SHARE=16 sweeps a sixteenth
# make dist       a relocatable tarball for a GPU node without a network
# make lint       clang-format-22, clang-tidy-22, ruff, mypy, shellcheck, and the direction of includes
#
# CC must be GCC 16 or later. Each target first installs what else it lacks (scripts/setup).

VERSION := 0.1.0
BUILD := build$(if $(SANITIZE),/sanitize)
CFLAGS ?= -O2 -g
# A -j on the command line takes precedence.
MAKEFLAGS += --no-builtin-rules -j$(shell nproc)

# Packages beyond the build's own, by goal.
NEEDS := $(if $(filter report test page-test,$(MAKECMDGOALS)),plots) $(if $(filter page-test,$(MAKECMDGOALS)),browser) \
         $(if $(filter test,$(MAKECMDGOALS)),oracle) \
         $(if $(filter test gpu-test dist lint,$(MAKECMDGOALS)),tests) \
         $(filter lint,$(MAKECMDGOALS))

export PREFIX DESTDIR

ifneq ($(filter-out clean uninstall,$(or $(MAKECMDGOALS),all)),)
CUDA_ROOT := $(shell CC='$(CC)' CUDA_HOME='$(CUDA_HOME)' scripts/setup $(NEEDS))
ifneq ($(.SHELLSTATUS),0)
$(error set-up failed; see the message above)
endif
PACKAGES := glib-2.0 jansson libelf liblzma mpfr gmp sleef
PACKAGE_FLAGS := $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(PACKAGES)))
LDLIBS := $(shell pkg-config --libs $(PACKAGES)) -lm -ldl
endif

SANITIZERS := $(if $(SANITIZE),-fsanitize=address -fsanitize=undefined -fno-sanitize-recover=all)
WARNINGS := -Wall -Wextra -Wshadow -Wconversion -Wdouble-promotion -Wformat=2 -Wundef -Wvla \
            -Wstrict-prototypes -Wmissing-prototypes $(if $(WERROR),-Werror)
# The error bounds of the reference and the emulator's results assume that each operation rounds as
# written, so these come after the user's CFLAGS.
ARITHMETIC := -fno-fast-math -ffp-contract=off -fno-math-errno -fno-trapping-math
SOURCE_FLAGS := -std=gnu23 -D_GNU_SOURCE -I. $(PACKAGE_FLAGS) \
                $(if $(filter-out /usr,$(CUDA_ROOT)),-isystem '$(CUDA_ROOT)/include') \
                -DSOURCE_ROOT='"$(CURDIR)"' -DULPSCOPE_VERSION='"$(VERSION)"' -DBUILD_CUDA_ROOT='"$(CUDA_ROOT)"'
COMPILE = $(CC) $(SOURCE_FLAGS) $(CPPFLAGS) $(WARNINGS) $(CFLAGS) $(ARITHMETIC) $(SANITIZERS) \
          -fopenmp -fPIC -fvisibility=hidden -fno-strict-aliasing -MMD -MP
# An old-style RPATH also covers the libraries' own dependencies, which `make dist` relies on.
LINK = $(CC) $(SANITIZERS) -fopenmp $(LDFLAGS) -Wl,--disable-new-dtags,-rpath,'$$ORIGIN/../lib/ulpscope'

ISAS := baseline $(if $(findstring x86_64,$(shell $(CC) -dumpmachine)),avx2 avx512)
# GCC vectorizes table look-ups only with gathers, which it avoids by default.
FLAGS_avx2 := -mavx2 -mfma -mgather
FLAGS_avx512 := $(FLAGS_avx2) -mavx512f -mavx512dq -mavx512bw -mavx512vl -mprefer-vector-width=512
# These passes of GCC turn selects into branches, after which it fails to vectorize the loop.
SELECTS := -fno-thread-jumps -fno-tree-pre -fno-tree-sink

SOURCES := $(wildcard base/*.c reference/*.c reference/*/*.c model/*.c reports/*.c harness/*/*.c)
SIMD := $(filter %.simd.c,$(SOURCES))
EMBEDDED := $(sort $(wildcard kernels/*.* kernels/ops/*.ini reports/*.css))
MAIN := $(BUILD)/harness/cli/main.o
OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(filter-out $(SIMD),$(SOURCES))) $(BUILD)/embedded_files.o \
           $(foreach isa,$(ISAS),$(SIMD:%.simd.c=$(BUILD)/%.$(isa).o))
LIBRARY := $(BUILD)/libulpscope.a

TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/test_*.c))
# These start first, so that no core is left waiting for them at the end.
SLOWEST := $(BUILD)/tests/test_stand_in $(BUILD)/tests/test_own_kernels $(BUILD)/tests/test_calibrate
# The sanitizers would only check again what these compare with other tools and with the manual.
UNSANITIZED := tests/test_mpmath.py $(BUILD)/tests/test_manual
RUN := $(filter-out $(if $(SANITIZE),$(UNSANITIZED)) $(SKIP:%=$(BUILD)/tests/test_%) $(SKIP:%=tests/test_%.py), \
         $(SLOWEST) $(wildcard tests/test_*.py) $(filter-out $(SLOWEST),$(TESTS)))
TEST_SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/support/*.c))
STAND_IN := $(BUILD)/tests/stand_in/libcuda.so.1
GPU_TEST := $(BUILD)/tests/gpu_test

.PHONY: all install uninstall report test page-test check gpu-test bench dist lint clean
.SECONDARY:
.DELETE_ON_ERROR:

all: $(BUILD)/ulpscope

install: $(BUILD)/ulpscope
	@stage=$$(mktemp -d) && trap 'rm -rf "$$stage"' EXIT && \
	    scripts/stage "$$stage" $< && scripts/install "$$stage" '$(CUDA_ROOT)'

uninstall:
	@scripts/install --undo

report: $(BUILD)/ulpscope
	$< advise core --variant cpu --json $(BUILD)/results.json
	$< report $(BUILD)/results.json -o $(BUILD)/report

test: $(BUILD)/ulpscope $(TESTS) $(STAND_IN) $(GPU_TEST) $(BUILD)/bench
	@scripts/run-tests $(BUILD) $(RUN)

page-test: $(BUILD)/ulpscope
	@tests/browser/run $<

check: $(BUILD)/ulpscope
	$< check --baseline tests/baseline.json --backend emulator $(if $(UPDATE),--update)

gpu-test: $(GPU_TEST)
	@$<

bench: $(BUILD)/bench $(BUILD)/ulpscope
	@$^ $(SHARE)

dist: $(BUILD)/ulpscope $(GPU_TEST)
	@scripts/dist $(BUILD)/ulpscope-$(VERSION)-$(shell uname -m) $^

RUFF := .tools/bin/ruff
# kernels/ is not formatted: its text goes into the program as it is.
LINTED := $(SOURCES) $(wildcard tests/*.c tests/*/*.c scripts/*/*.c)
lint: $(LINTED:%=tidy/%)
	clang-format-22 --dry-run --Werror $(LINTED) $(filter-out kernels/% build/%,$(wildcard */*.h */*/*.h))
	$(RUFF) check tests scripts
	$(RUFF) format --check tests scripts
	mypy --strict --cache-dir $(BUILD)/mypy scripts
	shellcheck $(filter-out %.py %.mk %/bench,$(wildcard scripts/*)) examples/*.sh tests/browser/run .ci/run
	scripts/check_includes.py

tidy/%: % | $(BUILD)/include/omp.h
	@clang-tidy-22 --quiet $< -- $(SOURCE_FLAGS) -isystem $(BUILD)/include -DISA=baseline -fno-caret-diagnostics

# Clang takes this header from GCC, but cannot read GCC's stdatomic.h, which lies beside it.
$(BUILD)/include/omp.h:
	@mkdir -p $(@D)
	@cp "$$($(CC) -print-file-name=include/omp.h)" $@

clean:
	rm -rf build

$(BUILD)/ulpscope: $(MAIN) $(LIBRARY)
	@echo "link $@"
	@$(LINK) -o $@ $^ $(LDLIBS)

$(BUILD)/bench: $(patsubst %.c,$(BUILD)/%.o,$(wildcard scripts/bench/*.c)) $(LIBRARY)
	@$(LINK) -o $@ $^ $(LDLIBS)

$(LIBRARY): $(filter-out $(MAIN),$(OBJECTS))
	@rm -f $@
	@$(AR) rcs $@ $^

$(TESTS) $(GPU_TEST): %: %.o $(TEST_SUPPORT) $(LIBRARY)
	@$(LINK) -o $@ $^ $(LDLIBS) -lcmocka

$(STAND_IN): $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/stand_in/*.c)) $(LIBRARY)
	@$(LINK) -shared -o $@ $^ $(LDLIBS)

$(BUILD)/%.o: %.c Makefile
	@echo "compile $<"
	@mkdir -p $(@D)
	@$(COMPILE) -c -o $@ $<

define SIMD_RULE
$(BUILD)/%.$(1).o: %.simd.c Makefile
	@echo "compile $$< for $(1)"
	@mkdir -p $$(@D)
	@$$(COMPILE) $(if $(SANITIZE),,-O3) $(SELECTS) $(FLAGS_$(1)) -DISA=$(1) -c -o $$@ $$<
endef
$(foreach isa,$(ISAS),$(eval $(call SIMD_RULE,$(isa))))

EMBED = '{"$(1)", (const char *)(const unsigned char[]){' '\#embed "$(1)" suffix(,)' '0}},'
$(BUILD)/embedded_files.o: $(EMBEDDED) kernels/ops base/embedded.h Makefile
	@mkdir -p $(@D)
	@printf '%s\n' '#include "base/embedded.h"' 'const EmbeddedFile embedded_files[] = {' \
	    $(foreach path,$(EMBEDDED),$(call EMBED,$(path))) '{}};' | \
	    $(CC) -std=gnu23 -I. -fPIC -x c -c -o $@ -

-include $(wildcard $(BUILD)/*/*.d $(BUILD)/*/*/*.d)
