#include "record/pipe_writer.h"

#include <sys/utsname.h>

/* The size that perf 6.1 has. It refuses a larger attr, and later versions take any. */
enum { ATTR_SIZE = 128, PIPE_HEADER_SIZE = 16, TRAILER_SIZE = 16, LONGEST_PATH = 4095 };

#define BYTES_OF(value) ((struct span){(const char *)&(value), sizeof(value)})

static void add_zeros(struct buffer *out, size_t count) {
    memset(buffer_reserve(out, count), 0, count);
    out->size += count;
}

/*
 * Appends a record of fixed fields, and then TEXT unless that is NULL. A record of a type that the
 * kernel also writes ends with a time of 0.
 */
static void add_record(struct buffer *out, uint32_t type, uint16_t misc, struct span fields,
                       const struct span *text) {
    struct span kept = text ? span_head(*text, LONGEST_PATH) : SPAN("");
    size_t size = sizeof(struct perf_event_header) + fields.size + kept.size;
    size_t padding = (text ? 8 - size % 8 : 0) + (type < RECORD_FIRST_OF_TOOL ? TRAILER_SIZE : 0);
    struct perf_event_header header = {
        .type = type, .misc = misc, .size = (uint16_t)(size + padding)};
    buffer_add(out, BYTES_OF(header));
    buffer_add(out, fields);
    buffer_add(out, kept);
    add_zeros(out, padding);
}

static void add_feature(struct buffer *out, uint64_t feature, const char *text) {
    struct {
        uint64_t feature;
        uint32_t size;
        char text[124];
    } fields = {feature, sizeof fields.text};
    memcpy(fields.text, text, strnlen(text, sizeof fields.text - 1));
    add_record(out, RECORD_FEATURE, 0, BYTES_OF(fields), NULL);
}

void pipe_writer_start(struct buffer *out, const struct perf_event_attr *attr) {
    const uint64_t header[] = {UINT64_C(0x32454c4946524550), PIPE_HEADER_SIZE}; /* PERFILE2 */
    buffer_add(out, BYTES_OF(header));
    union {
        char bytes[ATTR_SIZE];
        struct perf_event_attr attr;
    } copy = {{0}};
    copy.attr = *attr;
    copy.attr.size = ATTR_SIZE;
    add_record(out, RECORD_ATTR, 0, BYTES_OF(copy.bytes), NULL);
    struct utsname system;
    if (uname(&system) == 0) {
        add_feature(out, FEATURE_OSRELEASE, system.release);
        add_feature(out, FEATURE_ARCH, system.machine);
    }
}

void pipe_writer_add_comm(struct buffer *out, pid_t pid, pid_t tid, struct span name) {
    const int32_t ids[] = {pid, tid};
    add_record(out, PERF_RECORD_COMM, 0, BYTES_OF(ids), &name);
}

void pipe_writer_add_map(struct buffer *out, const struct map_record *map, struct span path) {
    if (map->pid < 0)
        add_record(out, PERF_RECORD_MMAP, PERF_RECORD_MISC_KERNEL,
                   span_head(BYTES_OF(*map), offsetof(struct map_record, major)), &path);
    else
        add_record(out, PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER, BYTES_OF(*map), &path);
}

void pipe_writer_add_lost(struct buffer *out, uint64_t samples) {
    add_record(out, PERF_RECORD_LOST_SAMPLES, 0, BYTES_OF(samples), NULL);
}

void pipe_writer_end_round(struct buffer *out) {
    add_record(out, RECORD_FINISHED_ROUND, 0, SPAN(""), NULL);
}
