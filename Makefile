# make builds the programs into bin/. The included files have the other targets.
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
ESBUILD ?= esbuild
BUILD := build/release
BIN := bin

LIBPERF ?= build/libperf
libperf = $(shell PKG_CONFIG_PATH='$(PKG_CONFIG_PATH):$(LIBPERF)' $(PKG_CONFIG) $(1) libperf 2>/dev/null)
PERF_LIBS := $(call libperf,--libs)

WARNINGS := -Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wstrict-prototypes \
	-Wmissing-prototypes -Wno-missing-field-initializers
LANGUAGE := -std=c11 -D_GNU_SOURCE -I. -pthread \
	$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags libtraceevent) $(call libperf,--cflags))
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(CHECKS) -MMD -MP
LINK = $(CC) -pthread $(CFLAGS) $(CHECKS) $(LDFLAGS)

# A static link also needs the libraries that these libraries use, and YAJL's archive has its own name.
libs = $(if $(filter -static -static-pie,$(LDFLAGS)), \
	$(patsubst -lyajl,-lyajl_s,$(shell $(PKG_CONFIG) --static --libs $(1))),$(shell $(PKG_CONFIG) --libs $(1)))
LIB_LIBS := $(call libs,libpcre2-8 libutf8proc expat yajl zlib libzstd) -lm
FOLD_LIBS := -liberty $(call libs,libdeflate libdw libelf liblzma libtraceevent) $(LIB_LIBS)
CURSES_LIBS := $(filter -lncurses% -ltinfo%,$(call libs,ncursesw))

sources = $(sort $(shell find $(1) -name '*.c'))
objects = $(patsubst %.c,$(BUILD)/%.o,$(call sources,$(1)))
FOLDERS := lib collapse diff flame top
PROGRAMS := $(addprefix $(BIN)/,stackfold fold flame difffold foldtop $(if $(PERF_LIBS),stackrec))

.PHONY: all clean
.DELETE_ON_ERROR:
all: $(PROGRAMS)
	$(if $(PERF_LIBS),,@echo 'stackrec was left out, as pkg-config finds no libperf; install it or run `make libperf`')

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

$(BUILD)/lib.a: $(call objects,lib)
	rm -f $@ && $(AR) qcs $@ $^

$(BIN):
	mkdir -p $@

# All of collapse/ is the library that reads profiles, but for its top level, which is fold's own.
FOLD_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(sort $(wildcard collapse/*.c collapse/writers/*.c)))
$(BUILD)/collapse.a: $(filter-out $(FOLD_OBJECTS),$(call objects,collapse))
	rm -f $@ && $(AR) qcs $@ $^

$(BIN)/stackfold: $(FOLD_OBJECTS)
$(BIN)/flame: $(call objects,flame)
$(BIN)/flame: FOLD_LIBS += $(CURSES_LIBS)
$(BIN)/difffold: $(call objects,diff)
$(BIN)/foldtop: $(call objects,top)
$(addprefix $(BIN)/,stackfold flame difffold foldtop): $(BUILD)/collapse.a $(BUILD)/lib.a | $(BIN)
	$(LINK) $(filter %.o,$^) $(filter %.a,$^) $(FOLD_LIBS) -o $@

$(BIN)/fold: | $(BIN)/stackfold
	ln -sf stackfold $@

$(BIN)/stackrec: $(call objects,record) $(BUILD)/lib.a | $(BIN)
	$(LINK) $^ $(PERF_LIBS) $(call libs,libdeflate libdw libelf) $(LIB_LIBS) -o $@

# The script and the style sheet are written inside CDATA sections, which `]]>` would end early.
# Minifying can create it, from code such as `a[b[c]] > d`.
SCRIPTS := $(addprefix $(BUILD)/flame/viewer/,main.js timeline/main.js curve/main.js)
STYLES := $(addprefix $(BUILD)/flame/viewer/,viewer.css timeline/time.css)
$(SCRIPTS) $(STYLES): $(BUILD)/%: % $(wildcard flame/viewer/*.js flame/viewer/*/*.js) tsconfig.json
	$(ESBUILD) $* --bundle --minify --format=iife --target=es2022 \
		--tsconfig=tsconfig.json --log-level=warning --outfile=$@
	@if grep -lF ']]>' $@ >&2; then \
		echo 'that file holds ]]>, which would break the SVG; rewrite the code that produces it' >&2; exit 1; fi

$(BUILD)/flame/svg/assets.o: $(SCRIPTS) $(STYLES)
$(BUILD)/flame/svg/assets.o: LANGUAGE += -DSCRIPTS='"$(BUILD)/flame/viewer/"'

clean:
	rm -rf bin build

include install.mk record/libperf.mk tests/checks.mk
-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)
