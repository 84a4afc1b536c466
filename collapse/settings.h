/* What fold's command line asks for. */
#pragma once

#include "collapse/core/collector.h"
#include "collapse/trace/trace.h"
#include "lib/io/chunks.h"
#include "lib/profile/filters.h"

enum { TO_FOLDED, TO_PPROF, TO_SPEEDSCOPE };

/* Each part of fold is given only the group of options that it uses. */
struct fold_settings {
    struct trace_options trace;
    struct selection_options selection;
    struct symbol_options symbols; /* Without what fold_symbol_options works out. */
    struct naming_options naming;
    struct filters filters;
    struct parallelism parallelism;
    int format; /* A position in the table of formats, or -1 to go by content. */
    int to;
    bool inlines;
    bool no_inlines;
    bool context;
    bool srcline;
    bool stitch;
    bool include_tid;
    bool shorten_pkgs;
    bool no_diff;
    bool header;
    bool describe;
    bool is_child;             /* Another program of ours reads the result. */
    bool sends_lines;          /* It has asked for them among each frame's facts. */
    bool sends_only_libraries; /* It has no use for the names. */
};

void fold_settings_init(struct fold_settings *settings);
void fold_settings_deinit(struct fold_settings *settings);

/* Checks the options against each other, and that the files they name are there. */
MUST_CHECK struct error *fold_settings_check(const struct fold_settings *settings);

/* Whether each frame's library, file and line are wanted, whatever its name shows. */
static inline bool fold_needs_places(const struct fold_settings *settings) {
    return settings->sends_lines || settings->to == TO_PPROF;
}

/* How addresses are looked up. */
struct symbol_options fold_symbol_options(const struct fold_settings *settings);
