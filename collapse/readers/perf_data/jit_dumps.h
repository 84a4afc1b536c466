/* Ties each process to its jitdump, once the dump's times can be compared with the recording's. */
#pragma once

#include "collapse/readers/perf_data/machine.h"
#include "lib/io/input.h"

/* Set the first two members and zero the rest. */
struct jit_dumps {
    const struct recording *recording;
    struct input *input;
    VECTOR(struct unused_dump) unused;
};

void jit_dumps_deinit(struct jit_dumps *dumps);

/* A runtime announces its dump by mapping a file named `jit-PID.dump`. */
bool jit_dumps_is_path(struct span path);

/* Reads the dump that the process has mapped. The caller holds the modules' lock. */
void jit_dumps_attach(struct jit_dumps *dumps, struct machine *machine, int32_t pid,
                      struct span path);

/* Tells of the dumps that could not be used, and why. */
void jit_dumps_report(const struct jit_dumps *dumps);
