/* The recorded machine as of the record that was applied last: its threads, and what they map. */
#pragma once

#include "collapse/locations/address_cache.h"
#include "collapse/readers/perf_data/file/raw_sample.h"

struct thread {
    struct span comm; /* Its data is NULL until it is first needed. */
    int32_t pid;      /* Known only if it has started. */
    bool is_made_up;  /* No record named it, so it is called by its id. */
    bool has_started; /* A record has told of it, */
    bool has_exited;  /* and one of its end. */
};

struct process {
    struct address_space space;
    uint32_t live_threads;
    uint32_t jit_load_count; /* How many loads of the space's jitdump are this process's own. */
    /* Where the last batch that needed this space keeps its copy; see sample_batch.c. */
    uint64_t copied_in_batch;
    uint32_t copied_at;
};

/* Samples can follow a process's exit, so its maps are kept until this many more have exited. */
enum { EXITS_REMEMBERED = 1024 };

struct machine {
    struct shared_locations *shared;
    struct names comms;
    struct arena mapped_files;
    struct id_map tids;
    VECTOR(struct thread) threads;
    struct id_map pids;
    VECTOR(struct process) processes;
    struct process kernel;
    uint32_t versions;
    int32_t exited[EXITS_REMEMBERED];
    uint64_t exit_count;
    uint64_t lost_records;
    uint64_t lost_samples;
};

void machine_init(struct machine *machine, struct shared_locations *shared);
void machine_deinit(struct machine *machine);

/* Applies a record about threads or lost samples. Returns false if it is damaged. */
bool machine_apply(struct machine *machine, struct record record, uint64_t time);

/* The pointer lasts until another process is asked for, or a record is applied. */
struct process *machine_process(struct machine *machine, int32_t pid);

/* A thread's command. The text lasts as long as the machine. */
struct span machine_comm(struct machine *machine, int32_t tid);

/* Whether the records have shown that thread in that process. */
bool machine_has_thread(const struct machine *machine, int32_t pid, int32_t tid);

void machine_add_map(struct machine *machine, struct process *process, struct mapping mapping);

/* Call it after changing a space. STABLE says that every mapped address kept its meaning. */
void machine_space_changed(struct machine *machine, struct address_space *space, bool stable);

/* Makes its jitdump's loads up to TIME part of the process's space. */
static inline void machine_advance_jit(struct machine *machine, struct process *process,
                                       uint64_t time) {
    struct address_space *space = &process->space;
    uint32_t before = space->jit_loads;
    while (space->jit_loads < process->jit_load_count &&
           space->jit_dump->jit_dump.loads.items[space->jit_loads].time <= time)
        space->jit_loads++;
    if (space->jit_loads != before)
        machine_space_changed(machine, space, true);
}
