# The developers' targets: test, fuzz, lint, format and bench.
SANITIZE := -O1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
BENCH_DATA ?= build/bench
FUZZ_SECONDS ?= 600
SYSROOT := $(CURDIR)/build/sysroot
JOBS := $(shell nproc)

UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/test_*.c))
C_SOURCES := $(call sources,$(FOLDERS) $(if $(PERF_LIBS),record) examples)
C_TESTS := $(call sources,tests)
C_FILES := $(C_SOURCES) $(C_TESTS) $(shell find $(FOLDERS) record tests -name '*.h') bench/words.cpp $(wildcard tests/programs/*.cpp)
SCRIPTS := quickstart .ci/run tests/run tests/replay tests/fuzz/run tests/sysroot bench/run bench/record bench/scale \
	completions/update $(wildcard bench/*.bash completions/*.bash tests/*/*.bash tests/*/*.bats)

.PHONY: test test-programs cross fuzzer fuzz lint format bench bench-scale
.SECONDARY:

$(BUILD)/modules.a: $(filter-out %/main.o,$(call objects,$(FOLDERS) tests/support))
	rm -f $@ && $(AR) qcs $@ $^

$(UNIT_TESTS): %: %.o $(BUILD)/modules.a
	$(LINK) $^ -lcmocka $(FOLD_LIBS) -o $@

test-programs: all $(UNIT_TESTS)

test: test-programs node_modules
	$(MAKE) BUILD=build/sanitized BIN=build/sanitized/bin CHECKS='$(SANITIZE)' test-programs
	$(MAKE) BUILD=build/threads BIN=build/threads/bin CHECKS='-O1 -fsanitize=thread' test-programs
	$(MAKE) fuzzer $(if $(wildcard $(SYSROOT)),cross)
	tests/run $(BUILD) $(BIN)

cross:
	PKG_CONFIG_SYSROOT_DIR=$(SYSROOT) PKG_CONFIG_LIBDIR=$(SYSROOT)/usr/lib/aarch64-linux-gnu/pkgconfig \
		$(MAKE) BUILD=build/aarch64 BIN=build/aarch64/bin CC=aarch64-linux-gnu-gcc AR=aarch64-linux-gnu-ar LIBPERF=none \
		CHECKS='-Werror --sysroot=$(SYSROOT) -isystem $(SYSROOT)/usr/include/aarch64-linux-gnu -isystem $(SYSROOT)/usr/include' \
		LDFLAGS='$(foreach folder,lib usr/lib,-L$(SYSROOT)/$(folder)/aarch64-linux-gnu -Wl,-rpath-link,$(SYSROOT)/$(folder)/aarch64-linux-gnu)' \
		test-programs

$(BUILD)/fuzz: $(call objects,tests/fuzz) $(BUILD)/modules.a
	$(LINK) -fsanitize=fuzzer $^ -lcmocka $(FOLD_LIBS) -o $@

fuzzer:
	$(MAKE) BUILD=build/fuzz CC=clang CHECKS='$(SANITIZE) -fsanitize=fuzzer-no-link -Werror' build/fuzz/fuzz

fuzz: all fuzzer
	tests/fuzz/run build/fuzz/fuzz $(FUZZ_SECONDS) $(FUZZ_FORMATS)

node_modules: package.json package-lock.json
	npm ci --silent && touch $@

lint: node_modules
	clang-format --dry-run --Werror $(C_FILES)
	node tests/layout/check.js tests/layout/folders
	$(MAKE) BUILD=build/lint BIN=build/lint/bin CC=gcc CHECKS=-Werror all
	printf '%s\n' $(C_SOURCES) $(C_TESTS) | xargs -P $(JOBS) -I{} clang-tidy --quiet {} -- $(LANGUAGE)
	shellcheck -x $(SCRIPTS)
	npx eslint .
	npx tsc

format:
	clang-format -i $(C_FILES)

bench: all node_modules
	bench/run $(BIN) $(BENCH_DATA)

bench-scale: all
	PATH='$(abspath $(BIN))':$$PATH bench/record $(BENCH_DATA)
	bench/scale $(BIN) $(BENCH_DATA)
