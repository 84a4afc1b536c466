/* The recorded processes that still run, and the way into their containers. */
#pragma once

#include "collapse/symbols/files/identity.h"
#include "lib/base/id_map.h"

enum { PROCESS_LANDMARKS = 4, PROCESS_ROOT_SIZE = 32 };

/* A file that a process had mapped. No other process is likely to have it at that address. */
struct landmark {
    uint64_t address;
    const char *path; /* Empty for memory that belongs to no file. */
};

/* All zeros if the process has ended, is in no container, or may not be looked at. */
struct process_view {
    int32_t inner_pid;            /* The pid by which it knows itself. */
    char root[PROCESS_ROOT_SIZE]; /* Empty if it sees the same files as this program. */
};

struct known_process {
    uint64_t first_address;
    struct landmark landmarks[PROCESS_LANDMARKS]; /* The latest, as an exec ends earlier ones. */
    uint32_t landmark_count;
    bool has_view;
    struct process_view view;
};

/* All zeros is an empty table. One thread at a time. */
struct processes {
    struct id_map pids;
    VECTOR(struct known_process) list;
};

void processes_deinit(struct processes *processes);

/* Borrows the landmark's path. */
void processes_add_landmark(struct processes *processes, int32_t pid, struct landmark landmark);

/* The address of the first landmark, or 0. It tells the same pid in two recordings apart. */
uint64_t processes_first_address(const struct processes *processes, int32_t pid);

/* All zeros unless the process that has PID now is the recorded one. The answer is remembered. */
struct process_view processes_view(struct processes *processes, int32_t pid,
                                   const struct provenance *provenance);

/* Makes the next processes_view of PID look again. */
void processes_forget_view(struct processes *processes, int32_t pid);
