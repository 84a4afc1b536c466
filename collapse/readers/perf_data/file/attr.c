#include "collapse/readers/perf_data/file/attr.h"

#include <inttypes.h>

#include "lib/base/index.h"

/* A big-endian compiler fills each byte of a bit field from the top. */
static uint64_t parse_flags(struct span bytes, bool swap) {
    bool big_endian = swap == (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
    uint64_t flags = 0;
    for (size_t bit = 0; bit < bytes.size * 8; bit++)
        flags |=
            (uint64_t)((unsigned char)bytes.data[bit / 8] >> (big_endian ? 7 - bit % 8 : bit % 8) &
                       1)
            << bit;
    uint64_t precise = flags >> ATTR_PRECISE_IP & 3;
    return big_endian && (precise == 1 || precise == 2) ? flags ^ 3U << ATTR_PRECISE_IP : flags;
}

bool attr_parse(struct attr *attr, struct cursor *cursor) {
    *attr = (struct attr){.type = cursor_u32(cursor), .event = NO_ID};
    uint32_t size = cursor_u32(cursor);
    if (size && size < PERF_ATTR_SIZE_VER0)
        return false;
    /* Fields that an old attr lacks read as 0. */
    struct cursor fields = cursor_part(cursor, (size ? size : PERF_ATTR_SIZE_VER0) - 8);
    attr->config = cursor_u64(&fields);
    attr->period = cursor_u64(&fields);
    attr->sample_type = cursor_u64(&fields);
    attr->read_format = cursor_u64(&fields);
    attr->flags = parse_flags(cursor_bytes(&fields, 8), fields.swap);
    cursor_bytes(&fields, 24);
    attr->branch_sample_type = cursor_u64(&fields);
    attr->user_registers = cursor_u64(&fields);
    cursor_u32(&fields);
    attr->clock = (int32_t)cursor_u32(&fields);
    cursor_bytes(&fields, 12);
    attr->most_frames = cursor_u16(&fields);
    return !cursor->failed;
}

static const char *generic_name(const struct attr *attr) {
    static const char *const hardware[] = {"cycles",
                                           "instructions",
                                           "cache-references",
                                           "cache-misses",
                                           "branches",
                                           "branch-misses",
                                           "bus-cycles",
                                           "stalled-cycles-frontend",
                                           "stalled-cycles-backend",
                                           "ref-cycles"};
    static const char *const software[] = {
        "cpu-clock",        "task-clock",   "page-faults",  "context-switches",
        "cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
        "emulation-faults", "dummy",        "bpf-output",   "cgroup-switches"};
    /* On a hybrid CPU the upper half says which kind of core. */
    uint32_t config = (uint32_t)attr->config;
    if (attr->type == PERF_TYPE_HARDWARE && config < ARRAY_SIZE(hardware))
        return hardware[config];
    return attr->type == PERF_TYPE_SOFTWARE && config < ARRAY_SIZE(software) ? software[config]
                                                                             : NULL;
}

void attr_derive_name(const struct attr *attr, struct buffer *out) {
    const char *name = generic_name(attr);
    if (name)
        buffer_add_string(out, name);
    else if (attr->type == PERF_TYPE_RAW)
        buffer_printf(out, "r%" PRIx64, attr->config);
    else
        buffer_printf(out, "event-%" PRIu32 "-%" PRIx64, attr->type, attr->config);
    bool no_user = attr_flag(attr, ATTR_EXCLUDE_USER),
         no_kernel = attr_flag(attr, ATTR_EXCLUDE_KERNEL);
    int precise = (int)(attr->flags >> ATTR_PRECISE_IP & 3);
    if (no_user != no_kernel || precise)
        buffer_printf(out, ":%s%.*s",
                      no_user == no_kernel ? ""
                      : no_user            ? "k"
                                           : "u",
                      precise, "ppp");
}
