# make builds the programs into bin/. The other targets are test, lint, format, bench and clean.
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
BUILD ?= build/release
BIN ?= bin

WARNINGS := -Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wstrict-prototypes \
	-Wmissing-prototypes -Wno-missing-field-initializers
LANGUAGE := -std=c11 -D_GNU_SOURCE -I. -pthread \
	$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags libtraceevent))
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(CHECKS) -MMD -MP
LINK = $(CC) -pthread $(CFLAGS) $(CHECKS) $(LDFLAGS)

LIB_LIBS := $(shell $(PKG_CONFIG) --libs zlib libzstd) -lm
FOLD_LIBS := -liberty $(shell $(PKG_CONFIG) --libs libdw libelf liblzma libtraceevent) $(LIB_LIBS)

sources = $(sort $(shell find $(1) -name '*.c'))
objects = $(patsubst %.c,$(BUILD)/%.o,$(call sources,$(1)))
FOLDERS := lib collapse diff flame
PROGRAMS := $(addprefix $(BIN)/,stackfold fold flame difffold)

.PHONY: all clean
.DELETE_ON_ERROR:
all: $(PROGRAMS)

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

$(BUILD)/lib.a: $(call objects,lib)
	rm -f $@ && $(AR) rcs $@ $^

$(BIN):
	mkdir -p $@

$(BIN)/stackfold: $(call objects,collapse) $(BUILD)/lib.a | $(BIN)
	$(LINK) $^ $(FOLD_LIBS) -o $@

$(BIN)/fold: | $(BIN)/stackfold
	ln -sf stackfold $@

$(BIN)/flame: $(call objects,flame) $(BUILD)/lib.a | $(BIN)
	$(LINK) $^ $(LIB_LIBS) -o $@

$(BIN)/difffold: $(call objects,diff) $(BUILD)/lib.a | $(BIN)
	$(LINK) $^ $(LIB_LIBS) -o $@

$(BUILD)/flame/assets.o: $(wildcard flame/viewer/*)

clean:
	rm -rf bin build

-include tests/checks.mk
-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)
