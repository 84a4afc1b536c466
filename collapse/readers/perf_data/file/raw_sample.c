#include "collapse/readers/perf_data/file/raw_sample.h"

enum { WORD = sizeof(uint64_t), BRANCH_SIZE = 3 * WORD };

static size_t size_of(uint64_t fields) {
    size_t size = 0;
    for (; fields; fields &= fields - 1)
        size += WORD;
    return size;
}

static uint64_t word_at(const struct cursor *body, size_t offset) {
    return body->rest.size >= WORD && offset <= body->rest.size - WORD
               ? load_u64(body->rest.data + offset, body->swap)
               : 0;
}

/* Every event of a recording has its id at the same offset, so the first event gives it. */
static struct attr *attr_of(const struct recording *recording, const struct record *record) {
    if (recording->attrs.count <= 1)
        return recording_find_attr(recording, 0);
    const struct attr *first = recording->attrs.items[0];
    uint64_t type = first->sample_type, id = 0;
    bool sample = record->type == PERF_RECORD_SAMPLE;
    size_t last = record->body.rest.size - WORD;
    if (!sample && !attr_flag(first, ATTR_SAMPLE_ID_ALL))
        id = 0;
    else if (type & PERF_SAMPLE_IDENTIFIER)
        id = word_at(&record->body, sample ? 0 : last);
    else if (type & PERF_SAMPLE_ID)
        id = word_at(&record->body,
                     sample ? size_of(type & (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
                                              PERF_SAMPLE_ADDR))
                            : last - size_of(type & (PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU)));
    struct attr *attr = recording_find_attr(recording, id);
    return attr || sample ? attr : recording->attrs.items[0];
}

static inline void parse_stamp(struct stamp *stamp, struct cursor *cursor) {
    if (stamp->attr->sample_type & PERF_SAMPLE_TID) {
        stamp->pid = (int32_t)cursor_u32(cursor);
        stamp->tid = (int32_t)cursor_u32(cursor);
    }
    if (stamp->attr->sample_type & PERF_SAMPLE_TIME)
        stamp->time = cursor_u64(cursor);
}

void record_stamp(const struct recording *recording, struct record *record, struct stamp *stamp) {
    *stamp = (struct stamp){.attr = attr_of(recording, record), .time = 0, .pid = -1, .tid = -1};
    if (!stamp->attr)
        return;
    uint64_t type = stamp->attr->sample_type;
    struct cursor cursor = record->body;
    if (record->type == PERF_RECORD_SAMPLE) {
        cursor_bytes(&cursor, size_of(type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP)));
        parse_stamp(stamp, &cursor);
    } else if (attr_flag(stamp->attr, ATTR_SAMPLE_ID_ALL)) {
        size_t trailer =
            size_of(type & (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID |
                            PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER));
        record->body = cursor_part(&cursor, cursor.rest.size - trailer);
        parse_stamp(stamp, &cursor);
    }
}

static void parse_counters(struct raw_sample *sample, uint64_t format, struct cursor *body) {
    size_t times =
        size_of(format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
    uint64_t count = 1;
    if (format & PERF_FORMAT_GROUP) {
        count = cursor_u64(body);
        cursor_bytes(body, times);
        times = 0;
    }
    sample->counter_id_at = WORD + times;
    sample->counter_size = WORD + times + size_of(format & (PERF_FORMAT_ID | READ_FORMAT_LOST));
    sample->counters = cursor_array(body, count, sample->counter_size);
}

static void parse_branches(struct raw_sample *sample, uint64_t branch_type, struct cursor *body) {
    uint64_t count = cursor_u64(body);
    if (branch_type & BRANCH_HW_INDEX)
        cursor_u64(body);
    sample->branches = cursor_array(body, count, BRANCH_SIZE);
    if (branch_type & BRANCH_COUNTERS)
        cursor_array(body, count, WORD);
}

static void parse_user_state(struct raw_sample *sample, const struct attr *attr,
                             struct cursor *body) {
    if ((attr->sample_type & PERF_SAMPLE_REGS_USER) && (sample->register_abi = cursor_u64(body)))
        sample->registers = cursor_bytes(body, size_of(attr->user_registers));
    struct span room = attr->sample_type & PERF_SAMPLE_STACK_USER
                           ? cursor_bytes(body, cursor_u64(body))
                           : SPAN("");
    sample->stack = span_head(room, room.size ? cursor_u64(body) : 0);
    sample->stack_is_full = sample->stack.size == room.size;
}

/* Newer perf puts the fields of a sample of `perf record --off-cpu` in its payload. */
static bool unpack_off_cpu(struct raw_sample *sample, bool swap) {
    struct cursor fields = {.rest = sample->payload, .swap = swap};
    sample->stamp.pid = (int32_t)cursor_u32(&fields);
    sample->stamp.tid = (int32_t)cursor_u32(&fields);
    sample->period = cursor_u64(&fields);
    sample->chain = cursor_array(&fields, cursor_u64(&fields), WORD);
    return !fields.failed;
}

bool raw_sample_parse(struct raw_sample *sample, struct attr *attr, struct record record) {
    struct cursor *body = &record.body;
    uint64_t type = attr->sample_type;
    sample->stamp = (struct stamp){.attr = attr, .time = 0, .pid = -1, .tid = -1};
    sample->misc = record.misc;
    sample->register_abi = 0;
    sample->counters = SPAN("");
    sample->chain = SPAN("");
    sample->payload = SPAN("");
    sample->branches = SPAN("");
    sample->registers = SPAN("");
    cursor_bytes(body, size_of(type & PERF_SAMPLE_IDENTIFIER));
    sample->ip = type & PERF_SAMPLE_IP ? cursor_u64(body) : 0;
    parse_stamp(&sample->stamp, body);
    cursor_bytes(body, size_of(type & (PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID)));
    sample->cpu = type & PERF_SAMPLE_CPU ? cursor_u32(body) : 0;
    if (type & PERF_SAMPLE_CPU)
        cursor_u32(body);
    sample->period = type & PERF_SAMPLE_PERIOD ? cursor_u64(body) : attr->period;
    if (type & PERF_SAMPLE_READ)
        parse_counters(sample, attr->read_format, body);
    if (type & PERF_SAMPLE_CALLCHAIN)
        sample->chain = cursor_array(body, cursor_u64(body), WORD);
    if (type & PERF_SAMPLE_RAW)
        sample->payload = cursor_bytes(body, cursor_u32(body));
    if (type & PERF_SAMPLE_BRANCH_STACK)
        parse_branches(sample, attr->branch_sample_type, body);
    parse_user_state(sample, attr, body);
    if (sample->payload.size && attr->is_packed_off_cpu)
        return unpack_off_cpu(sample, body->swap);
    return !body->failed;
}
