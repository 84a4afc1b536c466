/*
 * Ties each process to its jitdump, once the dump's times can be compared with the recording's, and
 * holds a live recording back until the dumps and JIT maps are complete.
 */
#pragma once

#include "collapse/readers/perf_data/machine.h"
#include "lib/io/input.h"

/* Set the first two members and zero the rest. */
struct jit_dumps {
    const struct recording *recording;
    struct input *input;
    VECTOR(struct unused_dump) unused;
    VECTOR(struct awaited_map) awaited;
    bool has_whole_maps; /* There is JIT code, and the recording has ended. */
};

void jit_dumps_deinit(struct jit_dumps *dumps);

/* A runtime announces its dump by mapping a file named `jit-PID.dump`. */
bool jit_dumps_is_path(struct span path);

/* Reads the dump that the process has mapped. The caller holds the modules' lock. */
void jit_dumps_attach(struct jit_dumps *dumps, struct machine *machine, int32_t pid,
                      struct span path);

/* Call it for each new MODULE_JIT. */
void jit_dumps_expect_map(struct jit_dumps *dumps, struct module *module);

/* Call it after each batch. Returns whether there are JIT maps that can be read now. */
bool jit_dumps_await_maps(struct jit_dumps *dumps);

/* Tells of the dumps that could not be used, and why. */
void jit_dumps_report(const struct jit_dumps *dumps);
