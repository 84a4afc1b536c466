# The developers' targets: check, test, test-all, fuzz, lint, format and bench.
SANITIZE := -O1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
BENCH_DATA ?= build/bench
FUZZ_SECONDS ?= 600
SYSROOT := $(CURDIR)/build/sysroot
JOBS := $(shell nproc)
# A check uses every CPU, unless make was given its own -j.
PARALLEL_MAKE = $(MAKE) --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS))
# Where lint builds with -Werror. CI names build/release, so that it tests those very objects.
LINT_BUILD ?= build/lint

UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/test_*.c))
C_SOURCES := $(call sources,$(FOLDERS) $(if $(PERF_LIBS),record) examples)
C_TESTS := $(call sources,tests)
C_FILES := $(C_SOURCES) $(C_TESTS) $(shell find $(FOLDERS) record tests -name '*.h') bench/floor.c bench/words.cpp $(wildcard tests/programs/*.cpp)
SCRIPTS := quickstart .ci/run tests/assertions tests/run tests/replay tests/suite tests/summary tests/tidy tests/fuzz/run tests/sysroot bench/run bench/record bench/scale \
	completions/update $(wildcard bench/*.bash completions/*.bash tests/*/*.bash tests/*/*.bats)

.PHONY: check test test-all test-programs sanitized threads cross fuzzer fuzz lint format bench bench-scale
.SECONDARY:

$(BUILD)/modules.a: $(filter-out %/main.o,$(call objects,$(FOLDERS) tests/support))
	rm -f $@ && $(AR) qcs $@ $^

# These parts of stackrec need no libperf.
$(BUILD)/modules.a: $(patsubst %,$(BUILD)/record/%.o,kernel_maps lines pipe_writer)

$(UNIT_TESTS): %: %.o $(BUILD)/modules.a
	$(LINK) $^ -lcmocka $(FOLD_LIBS) -o $@

test-programs: all $(UNIT_TESTS)

check:
	+$(PARALLEL_MAKE) test-programs node_modules
	tests/run quick

test:
	+$(PARALLEL_MAKE) test-programs node_modules sanitized threads
	tests/run standard

test-all:
	+$(PARALLEL_MAKE) test-programs node_modules sanitized threads fuzzer $(if $(wildcard $(SYSROOT)),cross)
	tests/run all

sanitized:
	$(MAKE) BUILD=build/sanitized BIN=build/sanitized/bin CFLAGS=-g1 CHECKS='$(SANITIZE)' test-programs

threads:
	$(MAKE) BUILD=build/threads BIN=build/threads/bin CFLAGS=-g1 CHECKS='-O1 -fsanitize=thread' \
		all $(addprefix build/threads/tests/unit/test_,properties follow pipeline)

cross:
	PKG_CONFIG_SYSROOT_DIR=$(SYSROOT) PKG_CONFIG_LIBDIR=$(SYSROOT)/usr/lib/aarch64-linux-gnu/pkgconfig \
		$(MAKE) BUILD=build/aarch64 BIN=build/aarch64/bin CC=aarch64-linux-gnu-gcc AR=aarch64-linux-gnu-ar LIBPERF=none CFLAGS=-O2 \
		CHECKS='-Werror --sysroot=$(SYSROOT) -isystem $(SYSROOT)/usr/include/aarch64-linux-gnu -isystem $(SYSROOT)/usr/include' \
		LDFLAGS='$(foreach folder,lib usr/lib,-L$(SYSROOT)/$(folder)/aarch64-linux-gnu -Wl,-rpath-link,$(SYSROOT)/$(folder)/aarch64-linux-gnu)' \
		test-programs

# The fuzzer calls each program's main under another name.
$(BUILD)/%/renamed_main.o: $(BUILD)/%/main.o
	objcopy --redefine-sym main=$*_main $< $@

$(BUILD)/fuzz: $(call objects,tests/fuzz) $(patsubst %,$(BUILD)/%/renamed_main.o,collapse flame diff top) $(BUILD)/modules.a
	$(LINK) -fsanitize=fuzzer $^ -lcmocka $(FOLD_LIBS) $(CURSES_LIBS) -o $@

fuzzer:
	$(MAKE) BUILD=build/fuzz CC=clang CFLAGS=-g1 CHECKS='$(SANITIZE) -fsanitize=fuzzer-no-link -Werror' build/fuzz/fuzz

fuzz: all fuzzer
	tests/fuzz/run build/fuzz/fuzz $(FUZZ_SECONDS) $(FUZZ_TARGETS)

node_modules: package.json package-lock.json
	npm ci --silent && touch $@

LINTERS := $(addprefix lint-,format layout shell script compiler)
TIDIED := $(addprefix tidy/,$(C_SOURCES) $(C_TESTS))
.PHONY: $(LINTERS) $(TIDIED)

lint:
	+$(PARALLEL_MAKE) $(LINTERS) $(TIDIED)

lint-format:
	clang-format --dry-run --Werror $(C_FILES)

lint-layout:
	node tests/layout/check.js tests/layout/folders

lint-shell:
	shellcheck -x $(SCRIPTS)
	tests/assertions $(filter-out %/helpers.bash,$(wildcard tests/*/*.bash tests/*/*.bats))

lint-script: node_modules
	npx eslint .
	npx tsc

lint-compiler:
	$(MAKE) BUILD=$(LINT_BUILD) BIN=$(LINT_BUILD)/bin CC=gcc CHECKS=-Werror all

$(TIDIED): tidy/%:
	@tests/tidy $* $(LANGUAGE)

format:
	clang-format -i $(C_FILES)

bench: all node_modules
	bench/run $(BIN) $(BENCH_DATA)

bench-scale: all
	PATH='$(abspath $(BIN))':$$PATH bench/record $(BENCH_DATA)
	bench/scale $(BIN) $(BENCH_DATA)
