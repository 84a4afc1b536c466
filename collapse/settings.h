/* What fold's command line asks for. */
#pragma once

#include "collapse/naming.h"
#include "lib/chunks.h"
#include "lib/options.h"

struct fold_settings {
    struct naming_options naming;
    struct parallelism parallelism;
    string_list events;
    const char *time;
    int format; /* A position in the table of formats, or -1 to go by content. */
    bool srcline;
    bool samples;
    bool no_comm;
    bool no_diff;
    bool flamechart;
    bool header;
    bool list;
};

extern const struct command fold_command;

void fold_settings_init(struct fold_settings *settings);
void fold_settings_deinit(struct fold_settings *settings);
