/* The threads of a trace, with their names and the spans that each has. */
#pragma once

#include "collapse/locations/raw_frame.h"
#include "lib/base/id_map.h"

/* A time is nanoseconds plus this, as Bazel's start before 0. It leaves room for over a century. */
#define CHROME_TIME_ZERO (UINT64_C(1) << 62)
#define CHROME_NO_END UINT64_MAX

struct chrome_span {
    uint64_t start;
    uint64_t end;
    uint32_t name; /* An id in the trace's names. */
};

/* A `B` or an `E` event. */
struct chrome_edge {
    uint64_t time;
    uint32_t name;
    bool has_name;
    bool is_end;
};

struct chrome_thread {
    struct span name;
    VECTOR(struct chrome_span) spans;
    VECTOR(struct chrome_edge) edges;
};

/* All zeros is an empty table. */
struct chrome_threads {
    VECTOR(struct chrome_thread) list;
    struct id_map keys; /* A process has an entry too, for its name. */
    struct names texts;
};

void chrome_threads_deinit(struct chrome_threads *threads);

/* The position in the list of the thread with these ids, which may be any text. */
uint32_t chrome_threads_find(struct chrome_threads *threads, struct span pid, struct span tid);

void chrome_threads_name(struct chrome_threads *threads, struct span pid, struct span tid,
                         struct span name);
void chrome_threads_name_process(struct chrome_threads *threads, struct span pid, struct span name);

struct task chrome_threads_task(const struct chrome_threads *threads, uint32_t thread);
