/* Writes perf's pipe format: the records that describe a recording, which the kernel does not send.
 */
#pragma once

#include <sys/types.h>

#include "lib/base/buffer.h"
#include "lib/formats/perf_abi.h"

/* With this sample type, every other record of the kernel ends with a thread and a time. */
#define RECORDED_SAMPLE_TYPE                                                    \
    (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD | \
     PERF_SAMPLE_CALLCHAIN)

/* The header, the one event, and what kind of kernel it ran on. */
void pipe_writer_start(struct buffer *out, const struct perf_event_attr *attr);

void pipe_writer_add_comm(struct buffer *out, pid_t pid, pid_t tid, struct span name);

/* A pid of -1 is the kernel. */
struct map_record {
    int32_t pid;
    int32_t tid;
    uint64_t start;
    uint64_t size;
    uint64_t offset;
    uint32_t major;
    uint32_t minor;
    uint64_t inode;
    uint64_t generation;
    uint32_t protection;
    uint32_t flags;
};

void pipe_writer_add_map(struct buffer *out, const struct map_record *map, struct span path);

void pipe_writer_add_lost(struct buffer *out, uint64_t samples);

/* Tells the reader that every CPU's buffer has been emptied once more. */
void pipe_writer_end_round(struct buffer *out);
