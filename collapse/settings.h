/* What fold's command line asks for. */
#pragma once

#include "collapse/core/filters.h"
#include "collapse/naming/namer.h"
#include "collapse/symbols/search.h"
#include "lib/cli/options.h"
#include "lib/io/chunks.h"

enum { TO_FOLDED, TO_PPROF };

struct fold_settings {
    struct naming_options naming;
    struct filters filters;
    struct parallelism parallelism;
    string_list events;
    const char *time;
    const char *weight;
    int format; /* A position in the table of formats, or -1 to go by content. */
    int to;
    const char *symfs;
    const char *kallsyms;
    const char *binary;
    bool inlines;
    bool no_inlines;
    bool context;
    bool srcline;
    bool samples;
    bool no_comm;
    bool no_diff;
    bool flamechart;
    bool header;
    bool list;
    bool allow_lost;
    bool off_cpu;
    bool wakeup;
    bool blocked_only;
};

extern const struct command fold_command;

void fold_settings_init(struct fold_settings *settings);
void fold_settings_deinit(struct fold_settings *settings);

static inline bool fold_is_off_cpu(const struct fold_settings *settings) {
    return settings->off_cpu || settings->wakeup || settings->blocked_only;
}

/* Whether weights come from a trace, and not from periods. */
static inline bool fold_is_tracing(const struct fold_settings *settings) {
    return settings->weight || fold_is_off_cpu(settings);
}

/* Checks the options against each other, and that the files they name are there. */
MUST_CHECK struct error *fold_settings_check(const struct fold_settings *settings);

/* Inlining is on by default for an input of raw addresses, and must be asked for with text. */
struct symbol_options fold_symbol_options(const struct fold_settings *settings, bool raw_addresses);
