/* Ties each process to its jitdump, and follows the dump's loads as the recording's time passes. */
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

/* Makes the loads up to TIME part of the process's space. */
static inline void jit_dumps_advance(struct machine *machine, struct process *process,
                                     uint64_t time) {
    struct address_space *space = &process->space;
    uint32_t before = space->jit_loads;
    while (space->jit_loads < process->jit_load_count &&
           space->jit_dump->jit_dump.loads.items[space->jit_loads].time <= time)
        space->jit_loads++;
    if (space->jit_loads != before)
        machine_space_changed(machine, space, true);
}

/* Tells of the dumps that could not be used, and why. */
void jit_dumps_report(const struct jit_dumps *dumps);
