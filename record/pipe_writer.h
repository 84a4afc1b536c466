/* Writes perf's pipe format: the records that describe a recording, which the kernel does not send.
 */
#pragma once

#include <sys/types.h>

#include "lib/base/buffer.h"
#include "lib/formats/build_id.h"
#include "lib/formats/perf_abi.h"

enum { MOST_EVENTS = 2 };

/* The events of one recording. They all have the same sample type. */
struct event_attrs {
    struct perf_event_attr items[MOST_EVENTS];
    size_t count;
};

/* The id in the stream of the event at a position. */
static inline uint64_t pipe_writer_event_id(size_t position) {
    return position + 1;
}

/* All zeros but for the buffer is a writer that has yet to start. */
struct pipe_writer {
    struct buffer *out;
    size_t trailer_size; /* Of the thread, time and id that end each of the kernel's records. */
};

/* The header, the events, the machine, its clock and the command line. ARGV ends with NULL. */
void pipe_writer_start(struct pipe_writer *writer, const struct event_attrs *attrs,
                       char *const *argv);

void pipe_writer_add_comm(struct pipe_writer *writer, pid_t pid, pid_t tid, struct span name);

/* A pid of -1 is the kernel. A build id is written in place of the device and the inode. */
struct map_record {
    pid_t pid;
    uint64_t start;
    uint64_t size;
    uint64_t offset;
    uint32_t major;
    uint32_t minor;
    uint64_t inode;
    uint32_t protection;
    uint32_t flags;
    struct build_id build_id;
    struct span path;
};

void pipe_writer_add_map(struct pipe_writer *writer, const struct map_record *map);

void pipe_writer_add_lost(struct pipe_writer *writer, uint64_t samples);

/* Tells the reader that every CPU's buffer has been emptied once more. */
void pipe_writer_end_round(struct pipe_writer *writer);

/* What lies between the header and the path of a PERF_RECORD_MMAP2. */
struct mmap2_fields {
    int32_t pid;
    int32_t tid;
    uint64_t start;
    uint64_t size;
    uint64_t offset;
    union {
        struct {
            uint32_t major;
            uint32_t minor;
            uint64_t inode;
            uint64_t generation;
        };
        struct {
            uint8_t build_id_size;
            uint8_t reserved[3];
            uint8_t build_id[20];
        };
    };
    uint32_t protection;
    uint32_t flags;
};

/* Does nothing if the id is empty. Returns the bits to add to the header's `misc`. */
uint16_t mmap2_set_build_id(struct mmap2_fields *fields, struct build_id id);
