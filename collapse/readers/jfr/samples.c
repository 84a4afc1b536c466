#include "collapse/readers/jfr/samples.h"

#include <stdlib.h>

struct jfr_source {
    const char *type;
    enum jfr_kind kind;
    enum jfr_role weight;     /* With none, a sample weighs 1. */
    enum jfr_kind bytes_kind; /* Of I/O, which is weighed by its bytes too. */
};

static const struct jfr_source sources[] = {
    {.type = "jdk.ExecutionSample", .kind = KIND_CPU},
    {.type = "jdk.CPUTimeSample", .kind = KIND_CPU_TIME, .weight = ROLE_DURATION},
    {.type = "profiler.WallClockSample", .kind = KIND_WALL, .weight = ROLE_AMOUNT},
    {.type = "profiler.WallClockSleeping", .kind = KIND_WALL, .weight = ROLE_AMOUNT},
    {.type = "jdk.NativeMethodSample", .kind = KIND_NATIVE},
    {.type = "jdk.ObjectAllocationSample", .kind = KIND_ALLOC, .weight = ROLE_AMOUNT},
    {.type = "jdk.ObjectAllocationInNewTLAB", .kind = KIND_TLAB, .weight = ROLE_TLAB_SIZE},
    {.type = "jdk.ObjectAllocationOutsideTLAB", .kind = KIND_TLAB, .weight = ROLE_AMOUNT},
    {.type = "profiler.LiveObject", .kind = KIND_LIVE, .weight = ROLE_AMOUNT},
    {.type = "profiler.Malloc", .kind = KIND_MALLOC, .weight = ROLE_AMOUNT},
    {.type = "profiler.Free", .kind = KIND_FREE},
    {.type = "jdk.JavaMonitorEnter", .kind = KIND_LOCK, .weight = ROLE_DURATION},
    {.type = "jdk.ThreadPark", .kind = KIND_PARK, .weight = ROLE_DURATION},
    {.type = "profiler.NativeLock", .kind = KIND_NATIVE_LOCK, .weight = ROLE_DURATION},
    {.type = "jdk.FileRead",
     .kind = KIND_FILE_READ,
     .weight = ROLE_DURATION,
     .bytes_kind = KIND_FILE_READ_BYTES},
    {.type = "jdk.FileWrite",
     .kind = KIND_FILE_WRITE,
     .weight = ROLE_DURATION,
     .bytes_kind = KIND_FILE_WRITE_BYTES},
    {.type = "jdk.FileForce", .kind = KIND_FILE_FORCE, .weight = ROLE_DURATION},
    {.type = "jdk.SocketRead",
     .kind = KIND_SOCKET_READ,
     .weight = ROLE_DURATION,
     .bytes_kind = KIND_SOCKET_READ_BYTES},
    {.type = "jdk.SocketWrite",
     .kind = KIND_SOCKET_WRITE,
     .weight = ROLE_DURATION,
     .bytes_kind = KIND_SOCKET_WRITE_BYTES},
    {.type = "jdk.JavaExceptionThrow", .kind = KIND_EXCEPTION},
    {.type = "jdk.JavaErrorThrow", .kind = KIND_ERROR},
    {.type = "jdk.ActiveSetting", .kind = KIND_SETTING},
    {.type = "jdk.JVMInformation", .kind = KIND_PROCESS},
    {.type = "jdk.CPUTimeSamplesLost", .kind = KIND_LOST, .weight = ROLE_AMOUNT},
    {.type = "jdk.ThreadAllocationStatistics", .kind = KIND_ALLOCATED, .weight = ROLE_AMOUNT},
    {.type = "jdk.ThreadStart", .kind = KIND_THREAD_START},
};

bool jfr_is_async_profiler(const struct jfr_metadata *metadata) {
    /* Every JDK describes its modules, or in version 8 its thread groups. */
    return jfr_metadata_find(metadata, "jdk.types.ThreadGroup") == NO_ID &&
           jfr_metadata_find(metadata, "jdk.types.Module") == NO_ID;
}

uint32_t jfr_samples_needed_pool(const struct jfr_metadata *metadata) {
    return jfr_is_async_profiler(metadata) ? jfr_metadata_find(metadata, "jdk.types.ThreadState")
                                           : NO_ID;
}

/* async-profiler gives CPU samples this state, and those of the wall clock a real one. */
static void find_default_state(struct jfr_samples *samples) {
    uint32_t type = jfr_samples_needed_pool(&samples->pools->chunk->metadata);
    if (type >= samples->pools->count)
        return;
    const struct id_map *keys = &samples->pools->by_type[type].keys;
    struct buffer name = {0};
    for (size_t i = 0; i < keys->keys.count && !samples->has_default_state; i++) {
        name.size = 0;
        samples->default_state = keys->keys.items[i];
        jfr_pools_add_entry_text(samples->pools, type, samples->default_state, &name);
        samples->has_default_state = span_equal(buffer_span(&name), SPAN("STATE_DEFAULT"));
    }
    buffer_deinit(&name);
}

void jfr_samples_init(struct jfr_samples *samples, const struct jfr_pools *pools) {
    const struct jfr_metadata *metadata = &pools->chunk->metadata;
    *samples = (struct jfr_samples){
        .pools = pools,
        .sources = (const struct jfr_source **)xcalloc(metadata->types.count, sizeof(void *)),
        .next = JFR_HEADER_SIZE,
        .last_type = NO_ID,
        .is_async = jfr_is_async_profiler(metadata),
    };
    for (size_t i = 0; i < ARRAY_SIZE(sources); i++) {
        uint32_t type = jfr_metadata_find(metadata, sources[i].type);
        if (type != NO_ID)
            samples->sources[type] = &sources[i];
    }
    find_default_state(samples);
}

void jfr_samples_deinit(struct jfr_samples *samples) {
    free((void *)samples->sources);
}

static uint32_t kinds_of(const struct jfr_source *source) {
    return source ? 1U << source->kind | (source->bytes_kind ? 1U << source->bytes_kind : 0) : 0;
}

uint32_t jfr_samples_kinds_of(const struct jfr_samples *samples, uint64_t type_id) {
    uint32_t type = id_map_find(&samples->pools->chunk->metadata.ids, type_id);
    return type == NO_ID ? 0 : kinds_of(samples->sources[type]);
}

void jfr_samples_narrow(struct jfr_samples *samples, uint32_t kinds) {
    /* Weighing may turn a CPU sample into one of the wall clock, and a park into a lock. */
    kinds |= (kinds >> KIND_WALL & 1) << KIND_CPU | (kinds >> KIND_LOCK & 1) << KIND_PARK;
    for (size_t type = 0; type < samples->pools->chunk->metadata.types.count; type++)
        if (!(kinds & kinds_of(samples->sources[type])))
            samples->sources[type] = NULL;
}

static uint64_t nanoseconds_in(const struct jfr_header *header, const struct jfr_record *record,
                               enum jfr_role role) {
    uint64_t span = record->values[role],
             unit = span ? jfr_type_field(record->type, role)->unit : 1;
    return unit ? MIN(span, INT64_MAX / unit) * unit : jfr_nanoseconds(header, span);
}

/* Returns false if the weight is negative. */
static bool weigh(const struct jfr_samples *samples, const struct jfr_source *source,
                  struct jfr_sample *sample) {
    const struct jfr_header *header = &samples->pools->chunk->header;
    const uint64_t *values = sample->record.values;
    sample->kind = source->kind;
    sample->weight = source->weight ? values[source->weight] : 1;
    sample->count = 1;
    sample->duration = 0;
    if (source->weight == ROLE_TLAB_SIZE && !sample->weight)
        sample->weight = values[ROLE_AMOUNT];
    if ((int64_t)sample->weight < 0)
        return false;
    if (source->weight == ROLE_DURATION)
        sample->weight = nanoseconds_in(header, &sample->record, ROLE_DURATION);
    if (source->kind == KIND_WALL) {
        sample->weight = sample->count = (uint32_t)MIN(sample->weight, UINT32_MAX);
        enum jfr_role span = values[ROLE_TIME_SPAN] ? ROLE_TIME_SPAN : ROLE_DURATION;
        if ((int64_t)values[span] > 0)
            sample->duration = nanoseconds_in(header, &sample->record, span);
    }
    if (source->kind == KIND_CPU && samples->has_default_state &&
        values[ROLE_STATE] != samples->default_state)
        sample->kind = KIND_WALL;
    /* The JDK records every park, as of an idle pool. async-profiler keeps those on locks. */
    if (source->kind == KIND_PARK && samples->is_async)
        sample->kind = KIND_LOCK;
    return true;
}

static uint32_t find_type(struct jfr_samples *samples, uint64_t id) {
    if (id != samples->last_id)
        samples->last_type =
            id > JFR_POOLS_EVENT ? id_map_find(&samples->pools->chunk->metadata.ids, id) : NO_ID;
    samples->last_id = id;
    return samples->last_type;
}

bool jfr_samples_next(struct jfr_samples *samples, struct jfr_sample *sample) {
    const struct jfr_chunk *chunk = samples->pools->chunk;
    if (samples->bytes_kind) {
        sample->kind = samples->bytes_kind;
        /* A read at the end of a stream may have -1. */
        sample->weight = (uint64_t)MAX((int64_t)sample->record.values[ROLE_AMOUNT], 0);
        samples->bytes_kind = 0;
        return true;
    }
    for (struct jfr_event event; jfr_chunk_event(chunk, samples->next, &event);) {
        uint64_t offset = samples->next;
        samples->next = event.end;
        uint32_t type = find_type(samples, event.type_id);
        if (type == NO_ID || !samples->sources[type])
            continue;
        if (sample->record.type != &chunk->metadata.types.items[type])
            sample->record = (struct jfr_record){.type = &chunk->metadata.types.items[type]};
        sample->position = chunk->header.offset + offset;
        jfr_read_fields(&chunk->metadata, &event.body, &sample->record);
        if (event.body.failed)
            damage_add(&samples->damage, offset, "an event is shorter than its fields");
        else if (!weigh(samples, samples->sources[type], sample))
            damage_add(&samples->damage, offset, "an event has a negative size or duration");
        else if (sample->count) {
            samples->bytes_kind = samples->sources[type]->bytes_kind;
            return true;
        }
    }
    if (samples->next < chunk->header.size)
        damage_add(&samples->damage, samples->next,
                   "an event has a wrong size, which hides the rest of its chunk");
    return false;
}
