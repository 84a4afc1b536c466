/* How profiles are loaded: what the user asks for in any program, and what that program needs. */
#pragma once

#include "collapse/core/collection.h"
#include "collapse/readers/folded/pairs.h"
#include "collapse/trace/trace.h"
#include "lib/io/chunks.h"
#include "lib/profile/filters.h"

enum input_use {
    INPUTS_JOINED,   /* They are read as one, with one choice of events. */
    INPUTS_SUMMED,   /* Each has its own default event, and they add up. */
    INPUTS_COMPARED, /* They become the sides of a differential, each the sum of its inputs. */
};

/* What frames are to know besides what their names show. */
enum wanted_facts {
    FACTS_AS_SHOWN,
    FACTS_ONLY_LIBRARIES, /* Names may be left out, and so may frames that repeat a library. */
    FACTS_WITH_LIBRARIES,
    FACTS_WITH_LINES, /* And libraries. */
};

/* Start from LOAD_DEFAULTS. Each part of the loader is given only the group that it uses. */
struct load_options {
    struct trace_options trace;
    struct selection_options selection;
    struct symbol_options symbols; /* The loader works out what follows from other options. */
    struct naming_options naming;
    struct filters filters;
    struct parallelism parallelism;
    int format; /* A position in the table of formats, or -1 to go by content. */
    bool inlines;
    bool no_inlines;
    bool context;
    bool srcline;
    bool stitch;
    bool as_recorded;
    bool include_tid;
    bool shorten_pkgs;
    bool no_diff;

    /* The program sets these. */
    enum input_use inputs;
    size_t inputs_before; /* How many of those that are compared are BEFORE. */
    bool keeps_inputs;    /* The profile's runs are to say what each gave, with the input as their
                             thread. */
    enum stack_order order;
    enum wanted_facts facts;
    struct machine_code *code; /* With FACTS_WITH_LINES, frames then get their place in it. */
    enum diff_policy differentials;
    const char *one_value_for; /* Its output, in messages, if that holds only one value. */
    bool lists_itself;         /* Its body also runs under --list. */
    bool describe;             /* The profile is to keep the origin of a single input. */
};

#define LOAD_DEFAULTS ((struct load_options){.format = -1})

/* These two give a group of options, with what follows from the others. */
static inline struct naming_options load_options_naming(const struct load_options *options) {
    struct naming_options naming = options->naming;
    naming.hides_lines = !options->context && !options->srcline;
    naming.keeps_facts = options->facts != FACTS_AS_SHOWN;
    return naming;
}

static inline struct symbol_options load_options_symbols(const struct load_options *options) {
    struct symbol_options symbols = options->symbols;
    symbols.inlines = !options->no_inlines;
    symbols.lines = options->context || options->srcline || options->facts == FACTS_WITH_LINES;
    symbols.stay_mangled = options->naming.no_demangle;
    return symbols;
}
