#include "record/pipe_writer.h"

#include <sys/mman.h>
#include <sys/utsname.h>
#include <time.h>

/* The size that perf 6.1 has. It refuses a larger attr, and later versions take any. */
enum { ATTR_SIZE = 128, PIPE_HEADER_SIZE = 16, LONGEST_PATH = 4095 };

enum { STRING_ALIGNMENT = 64, LONGEST_COMMAND_LINE = 65000 };

#define BYTES_OF(value) ((struct span){(const char *)&(value), sizeof(value)})

static void add_zeros(struct buffer *out, size_t count) {
    memset(buffer_reserve(out, count), 0, count);
    out->size += count;
}

/*
 * Appends a record of fixed fields, and then TEXT unless that is NULL. A record of a type that the
 * kernel also writes ends with a time and an id of 0.
 */
static void add_record(struct pipe_writer *writer, uint32_t type, uint16_t misc, struct span fields,
                       const struct span *text) {
    struct buffer *out = writer->out;
    struct span kept = text ? span_head(*text, LONGEST_PATH) : SPAN("");
    size_t size = sizeof(struct perf_event_header) + fields.size + kept.size;
    size_t padding =
        (text ? 8 - size % 8 : 0) + (type < RECORD_FIRST_OF_TOOL ? writer->trailer_size : 0);
    struct perf_event_header header = {
        .type = type, .misc = misc, .size = (uint16_t)(size + padding)};
    buffer_add(out, BYTES_OF(header));
    buffer_add(out, fields);
    buffer_add(out, kept);
    add_zeros(out, padding);
}

static void add_u32(struct buffer *out, uint32_t value) {
    buffer_add(out, BYTES_OF(value));
}

static void add_string(struct buffer *out, struct span text) {
    size_t size = (text.size / STRING_ALIGNMENT + 1) * STRING_ALIGNMENT;
    add_u32(out, (uint32_t)size);
    buffer_add(out, text);
    add_zeros(out, size - text.size);
}

static void add_feature(struct pipe_writer *writer, uint64_t feature, struct span data) {
    struct buffer fields = {0};
    buffer_add(&fields, BYTES_OF(feature));
    buffer_add(&fields, data);
    add_zeros(&fields, -data.size % 8);
    add_record(writer, RECORD_FEATURE, 0, buffer_span(&fields), NULL);
    buffer_deinit(&fields);
}

static void add_text_feature(struct pipe_writer *writer, uint64_t feature, const char *text) {
    struct buffer data = {0};
    add_string(&data, span_of(text));
    add_feature(writer, feature, buffer_span(&data));
    buffer_deinit(&data);
}

/* A record holds at most 64 kB, so the words that do not fit are replaced by one `...`. */
static void add_command_line(struct pipe_writer *writer, char *const *argv) {
    struct buffer data = {0};
    uint32_t count = 0;
    add_u32(&data, count);
    for (bool fits = true; fits && argv[count]; count++) {
        struct span word = span_of(argv[count]);
        fits = data.size + word.size <= LONGEST_COMMAND_LINE;
        add_string(&data, fits ? word : SPAN("..."));
    }
    memcpy(data.data, &count, sizeof count);
    add_feature(writer, FEATURE_CMDLINE, buffer_span(&data));
    buffer_deinit(&data);
}

static uint64_t nanoseconds(int (*ask)(clockid_t, struct timespec *), clockid_t clock) {
    struct timespec time = {0};
    ask(clock, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

/* One moment on both clocks lets a reader turn the time of a sample into a time of day. */
static void add_clock(struct pipe_writer *writer, clockid_t clock) {
    uint64_t resolution = nanoseconds(clock_getres, clock);
    add_feature(writer, FEATURE_CLOCKID, BYTES_OF(resolution));
    struct {
        uint32_t version;
        int32_t clock;
        uint64_t time_of_day;
        uint64_t time;
    } data = {.version = 1,
              .clock = clock,
              .time_of_day = nanoseconds(clock_gettime, CLOCK_REALTIME),
              .time = nanoseconds(clock_gettime, clock)};
    add_feature(writer, FEATURE_CLOCK_DATA, BYTES_OF(data));
}

static void add_attr(struct pipe_writer *writer, const struct perf_event_attr *attr, uint64_t id) {
    struct perf_event_attr copy = *attr;
    copy.size = ATTR_SIZE;
    struct {
        char attr[ATTR_SIZE];
        uint64_t id;
    } fields = {.id = id};
    memcpy(fields.attr, &copy, MIN(sizeof copy, sizeof fields.attr));
    add_record(writer, RECORD_ATTR, 0, BYTES_OF(fields), NULL);
}

void pipe_writer_start(struct pipe_writer *writer, const struct event_attrs *attrs,
                       char *const *argv) {
    const uint64_t header[] = {UINT64_C(0x32454c4946524550), PIPE_HEADER_SIZE}; /* PERFILE2 */
    buffer_add(writer->out, BYTES_OF(header));
    uint64_t trailer =
        attrs->items[0].sample_type & (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_IDENTIFIER);
    writer->trailer_size = sizeof(uint64_t) * (size_t)__builtin_popcountll(trailer);
    for (size_t i = 0; i < attrs->count; i++)
        add_attr(writer, &attrs->items[i], pipe_writer_event_id(i));
    struct utsname system;
    if (uname(&system) == 0) {
        add_text_feature(writer, FEATURE_HOSTNAME, system.nodename);
        add_text_feature(writer, FEATURE_OSRELEASE, system.release);
        add_text_feature(writer, FEATURE_ARCH, system.machine);
    }
    add_command_line(writer, argv);
    add_clock(writer, attrs->items[0].clockid);
}

void pipe_writer_add_comm(struct pipe_writer *writer, pid_t pid, pid_t tid, struct span name) {
    const int32_t ids[] = {pid, tid};
    add_record(writer, PERF_RECORD_COMM, 0, BYTES_OF(ids), &name);
}

uint16_t mmap2_set_build_id(struct mmap2_fields *fields, struct build_id id) {
    if (!id.size)
        return 0;
    fields->build_id_size = id.size;
    memset(fields->reserved, 0, sizeof fields->reserved);
    memcpy(fields->build_id, id.bytes, sizeof fields->build_id);
    return MISC_MMAP_BUILD_ID;
}

void pipe_writer_add_map(struct pipe_writer *writer, const struct map_record *map) {
    struct mmap2_fields fields = {.pid = map->pid,
                                  .tid = MAX(map->pid, 0),
                                  .start = map->start,
                                  .size = map->size,
                                  .offset = map->offset,
                                  .major = map->major,
                                  .minor = map->minor,
                                  .inode = map->inode,
                                  .protection = map->protection,
                                  .flags = map->flags};
    uint16_t misc = map->pid < 0 ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
    if (!(map->protection & PROT_EXEC))
        misc |= PERF_RECORD_MISC_MMAP_DATA;
    misc |= mmap2_set_build_id(&fields, map->build_id);
    add_record(writer, PERF_RECORD_MMAP2, misc, BYTES_OF(fields), &map->path);
}

void pipe_writer_add_lost(struct pipe_writer *writer, uint64_t samples) {
    add_record(writer, PERF_RECORD_LOST_SAMPLES, 0, BYTES_OF(samples), NULL);
}

void pipe_writer_end_round(struct pipe_writer *writer) {
    add_record(writer, RECORD_FINISHED_ROUND, 0, SPAN(""), NULL);
}
