/* A JVM's thread dumps, from jstack, `jcmd Thread.print`, SIGQUIT or ThreadInfo.toString. */
#pragma once

#include "collapse/core/collector.h"

struct jstack_options {
    bool keeps_numbers; /* The threads of a pool stay apart. */
    bool shortens_packages;
};

bool jstack_recognise(struct span start, bool whole);

MUST_CHECK struct error *jstack_read(struct input *input, struct collector *collector,
                                     const struct jstack_options *options);
