#include "collapse/readers/perf_data/file/recording.h"

#include <stdlib.h>

void recording_deinit(struct recording *recording) {
    if (recording->tracing)
        tep_free(recording->tracing);
    origin_deinit(&recording->origin);
    free(recording->attrs.items);
    free(recording->attrs_by_id.items);
    id_map_deinit(&recording->ids);
    arena_deinit(&recording->memory);
}

static const char *keep(struct recording *recording, struct span text) {
    return arena_copy(&recording->memory, text.data, text.size);
}

struct attr *recording_add_attr(struct recording *recording, struct cursor *cursor) {
    struct attr *attr = arena_alloc(&recording->memory, sizeof *attr);
    return attr_parse(attr, cursor) ? *VECTOR_PUSH(recording->attrs) = attr : NULL;
}

void recording_add_ids(struct recording *recording, struct attr *attr, struct cursor ids) {
    while (ids.rest.size >= sizeof(uint64_t)) {
        uint64_t id = cursor_u64(&ids);
        *ID_MAP_ITEM(&recording->ids, recording->attrs_by_id, id) = attr;
    }
}

struct attr *recording_find_attr(const struct recording *recording, uint64_t id) {
    /* The records that perf makes up itself have id 0. */
    if (recording->attrs.count == 1 || (recording->attrs.count && !id))
        return recording->attrs.items[0];
    uint32_t at = id_map_find(&recording->ids, id);
    return at == NO_ID ? NULL : recording->attrs_by_id.items[at];
}

static void name_attr(struct recording *recording, struct attr *attr, struct span name) {
    if (attr && !attr->sampled && name.size)
        attr->name = keep(recording, name);
}

static void parse_event_names(struct recording *recording, struct cursor *data) {
    uint32_t count = cursor_u32(data), attr_size = cursor_u32(data);
    for (uint32_t i = 0; i < count && !data->failed; i++) {
        cursor_bytes(data, attr_size);
        uint32_t id_count = cursor_u32(data);
        struct span name = cursor_sized_string(data);
        struct cursor ids = cursor_part(data, (uint64_t)id_count * sizeof(uint64_t));
        if (id_count)
            name_attr(recording, recording_find_attr(recording, cursor_u64(&ids)), name);
        else if (i < recording->attrs.count)
            name_attr(recording, recording->attrs.items[i], name);
    }
}

static void parse_build_id(struct recording *recording, struct record record) {
    cursor_u32(&record.body);
    struct span bytes = cursor_bytes(&record.body, 24), path = cursor_string(&record.body);
    if (record.body.failed)
        return;
    struct build_id id = build_id_of(
        span_head(bytes, record.misc & MISC_BUILD_ID_SIZE ? MIN((uint8_t)bytes.data[20], 20) : 20));
    bool kernel = (record.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;
    if (span_starts(path, SPAN("[kernel.kallsyms]")) ||
        (kernel && span_starts(span_basename(path), SPAN("vmlinux"))))
        recording->modules->kernel.identity.build_id = id;
    else
        modules_expect(recording->modules, path, id);
}

static void parse_build_ids(struct recording *recording, struct cursor *data) {
    while (data->rest.size) {
        struct record record = record_at(data->rest, data->swap);
        if (record.body.failed)
            return;
        cursor_bytes(data, RECORD_HEADER_SIZE + record.body.rest.size);
        parse_build_id(recording, record);
    }
}

/* Symbols are looked up after the recording is gone, so the modules keep their own copy. */
static const char *keep_in_modules(struct modules *modules, struct span text) {
    return arena_copy(&modules->text, text.data, text.size);
}

/* The first word is the recorder's path, of which only the name is kept. */
static void parse_command_line(struct origin *origin, struct cursor *data) {
    struct buffer line = {0};
    for (uint32_t i = 0, count = cursor_u32(data); i < count && !data->failed; i++) {
        struct span word = cursor_sized_string(data);
        buffer_add_string(&line, i ? " " : "");
        buffer_add(&line, i ? word : span_basename(word));
    }
    if (line.size && !data->failed && !origin->command)
        origin->command = xasprintf("%s", buffer_string(&line));
    buffer_deinit(&line);
}

/* The feature holds a version, a clock's id, and the moment at which recording started. */
static void parse_clock_data(struct recording *recording, struct cursor *data) {
    uint32_t version = cursor_u32(data);
    cursor_u32(data);
    struct clock_reading start = {.date = cursor_u64(data)};
    start.time = cursor_u64(data);
    if (version != 1 || !start.date || data->failed)
        return;
    recording->start = start;
    origin_set_date(&recording->origin, start.date);
}

void recording_add_feature(struct recording *recording, uint64_t feature, struct cursor data) {
    struct kernel_identity *kernel = &recording->modules->kernel.identity;
    if (feature == FEATURE_TRACING_DATA && !recording->tracing)
        recording->tracing = tracing_parse(data.rest);
    else if (feature == FEATURE_BUILD_ID)
        parse_build_ids(recording, &data);
    else if (feature == FEATURE_OSRELEASE)
        kernel->release = keep_in_modules(recording->modules, cursor_sized_string(&data));
    else if (feature == FEATURE_HOSTNAME)
        kernel->host_name = keep_in_modules(recording->modules, cursor_sized_string(&data));
    else if (feature == FEATURE_ARCH)
        recording->arch = keep(recording, cursor_sized_string(&data));
    else if (feature == FEATURE_EVENT_DESC)
        parse_event_names(recording, &data);
    else if (feature == FEATURE_CMDLINE)
        parse_command_line(&recording->origin, &data);
    else if (feature == FEATURE_CLOCK_DATA)
        parse_clock_data(recording, &data);
}

/* The oldest pipes name events by their config. */
static void parse_event_type(struct recording *recording, struct cursor *body) {
    uint64_t config = cursor_u64(body);
    struct span name = cursor_string(body);
    for (size_t i = 0; i < recording->attrs.count; i++) {
        struct attr *attr = recording->attrs.items[i];
        if (attr->type == PERF_TYPE_TRACEPOINT && attr->config == config)
            name_attr(recording, attr, name);
    }
}

static void add_record(struct recording *recording, struct record record) {
    struct cursor *body = &record.body;
    if (record.type == RECORD_ATTR) {
        struct attr *attr = recording_add_attr(recording, body);
        if (attr)
            recording_add_ids(recording, attr, *body);
    } else if (record.type == RECORD_FEATURE) {
        uint64_t feature = cursor_u64(body);
        recording_add_feature(recording, feature, *body);
    } else if (record.type == RECORD_BUILD_ID) {
        parse_build_id(recording, record);
    } else if (record.type == RECORD_TIME_CONV) {
        recording->ticks.shift = cursor_u64(body);
        recording->ticks.multiplier = cursor_u64(body);
        recording->ticks.zero = cursor_u64(body);
    } else if (record.type == RECORD_EVENT_TYPE) {
        parse_event_type(recording, body);
    } else if (record.type == RECORD_EVENT_UPDATE && cursor_u64(body) == EVENT_UPDATE_NAME) {
        struct attr *attr = recording_find_attr(recording, cursor_u64(body));
        name_attr(recording, attr, cursor_string(body));
    }
}

void recording_add_record(struct recording *recording, struct record record) {
    pthread_mutex_lock(recording->modules_lock);
    add_record(recording, record);
    pthread_mutex_unlock(recording->modules_lock);
}

void recording_fix_name(struct recording *recording, struct attr *attr) {
    if (attr->sampled)
        return;
    if (attr->type == PERF_TYPE_TRACEPOINT && recording->tracing)
        attr->format = tep_find_event(recording->tracing, (int)attr->config);
    struct buffer name = {0};
    if (!attr->name && attr->format)
        buffer_printf(&name, "%s:%s", attr->format->system, attr->format->name);
    else if (!attr->name)
        attr_derive_name(attr, &name);
    name_attr(recording, attr, buffer_span(&name));
    attr->is_packed_off_cpu = (attr->sample_type & PERF_SAMPLE_RAW) && attr->name &&
                              strcmp(attr->name, "offcpu-time") == 0;
    attr->sampled = true;
    buffer_deinit(&name);
}
