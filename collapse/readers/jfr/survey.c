#include "collapse/readers/jfr/survey.h"

#include <stdlib.h>

static const struct {
    const char *name;
    const char *unit;
} kinds[KIND_COUNT] = {
    [KIND_CPU] = {.name = "cpu", .unit = "samples"},
    [KIND_CPU_TIME] = {.name = "cpu-time", .unit = "ns"},
    [KIND_WALL] = {.name = "wall", .unit = "samples"},
    [KIND_ALLOC] = {.name = "alloc", .unit = "bytes"},
    [KIND_TLAB] = {.name = "alloc-tlab", .unit = "bytes"},
    [KIND_LIVE] = {.name = "live", .unit = "bytes"},
    [KIND_MALLOC] = {.name = "malloc", .unit = "bytes"},
    [KIND_LOCK] = {.name = "lock", .unit = "ns"},
    [KIND_NATIVE_LOCK] = {.name = "native-lock", .unit = "ns"},
    [KIND_NATIVE] = {.name = "native", .unit = "samples"},
    [KIND_PARK] = {.name = "park", .unit = "ns"},
};

/* async-profiler states its process and its event only in its first chunk, so these carry over. */
struct surveyor {
    struct jfr_survey *survey;
    struct jfr_chunk chunk;
    int32_t pid;
    uint32_t cpu_name;
    struct buffer text;
};

static struct span text_of(struct surveyor *surveyor, const struct jfr_pools *pools,
                           const struct jfr_record *record, enum jfr_role role) {
    surveyor->text.size = 0;
    jfr_pools_add_text(pools, record, role, &surveyor->text);
    return buffer_span(&surveyor->text);
}

/* async-profiler writes the samples of any event as those of the CPU, and names it in a setting. */
static void read_setting(struct surveyor *surveyor, const struct jfr_pools *pools,
                         const struct jfr_record *setting) {
    static const char *const clocks[] = {"", "itimer", "ctimer", "cpu-clock"};
    if (!span_equal(text_of(surveyor, pools, setting, ROLE_NAME), SPAN("event")))
        return;
    struct span name = text_of(surveyor, pools, setting, ROLE_VALUE);
    for (size_t i = 0; i < ARRAY_SIZE(clocks); i++)
        if (span_equal(name, span_of(clocks[i])))
            name = span_of(kinds[KIND_CPU].name);
    surveyor->cpu_name = names_intern(&surveyor->survey->names, name);
}

static void read_events(struct surveyor *surveyor, const struct jfr_pools *pools) {
    struct jfr_survey *survey = surveyor->survey;
    struct jfr_part part = {.header = surveyor->chunk.header};
    struct jfr_samples samples;
    int64_t least_ticks[KIND_COUNT] = {0};
    jfr_samples_init(&samples, pools);
    for (struct jfr_sample sample = {0}; jfr_samples_next(&samples, &sample);) {
        int64_t ticks = (int64_t)(sample.record.values[ROLE_START_TIME] - part.header.start_ticks);
        if (sample.kind < KIND_COUNT) {
            if (!(part.kinds >> sample.kind & 1) || ticks < least_ticks[sample.kind])
                least_ticks[sample.kind] = ticks;
            part.kinds |= 1U << sample.kind;
        } else if (sample.kind == KIND_SETTING && samples.is_async) {
            read_setting(surveyor, pools, &sample.record);
        } else if (sample.kind == KIND_PROCESS) {
            surveyor->pid = (int32_t)sample.record.values[ROLE_OS_ID];
        } else if (sample.kind == KIND_LOST) {
            survey->lost_samples += sample.weight;
        }
    }
    for (size_t kind = 0; kind < KIND_COUNT; kind++)
        part.earliest[kind] =
            jfr_date(&part.header, part.header.start_ticks + (uint64_t)least_ticks[kind]);
    part.pid = surveyor->pid;
    part.cpu_name = samples.is_async ? surveyor->cpu_name : 0;
    /* It has been shortened already. */
    part.header.is_unfinished = false;
    if (part.kinds)
        *VECTOR_PUSH(survey->parts) = part;
    damage_merge(&survey->damage, &samples.damage, part.header.offset);
    jfr_samples_deinit(&samples);
}

/* Returns NULL, or what is wrong with the chunk. */
static const char *survey_chunk(struct surveyor *surveyor, const struct file_part *file,
                                const struct jfr_header *header) {
    struct jfr_chunk *chunk = &surveyor->chunk;
    const char *problem = jfr_chunk_load(chunk, file, header);
    surveyor->survey->unfinished_chunks += header->is_unfinished;
    surveyor->survey->unfinished_bytes += header->size - chunk->header.size;
    if (problem || !chunk->header.size)
        return problem;
    struct jfr_pools pools = {.chunk = chunk};
    uint32_t needed = jfr_samples_needed_pool(&chunk->metadata);
    if (needed == NO_ID || jfr_pools_init(&pools, chunk, needed)) {
        read_events(surveyor, &pools);
        surveyor->survey->usable_chunks++;
    } else {
        problem = JFR_BAD_POOLS;
    }
    jfr_pools_deinit(&pools);
    return problem;
}

struct error *jfr_survey_file(struct jfr_survey *survey, const struct file_part *file) {
    struct surveyor surveyor = {
        .survey = survey, .cpu_name = names_intern(&survey->names, span_of(kinds[KIND_CPU].name))};
    struct error *error = NULL;
    for (uint64_t offset = 0, next; offset < file->size; offset = next) {
        struct jfr_header header;
        const char *problem;
        if ((error = jfr_header_read(&header, file, offset, &next, &problem)))
            break;
        if (problem || (problem = survey_chunk(&surveyor, file, &header)))
            damage_add(&survey->damage, offset, problem);
    }
    jfr_chunk_deinit(&surveyor.chunk);
    buffer_deinit(&surveyor.text);
    return error;
}

static void find_events(struct jfr_survey *survey, struct collector *collector, id_list *events) {
    bool has_alloc = false;
    for (size_t kind = 0; kind < KIND_COUNT; kind++) {
        /* The two ways to sample allocations overlap, so they must never add up. */
        struct span name = span_of(kinds[kind == KIND_TLAB && !has_alloc ? KIND_ALLOC : kind].name);
        for (size_t i = 0; i < survey->parts.count; i++) {
            struct jfr_part *part = &survey->parts.items[i];
            if (!(part->kinds >> kind & 1))
                continue;
            has_alloc |= kind == KIND_ALLOC;
            *VECTOR_PUSH(*events) = part->events[kind] = collector_event(
                collector, kind == KIND_CPU ? names_get(&survey->names, part->cpu_name) : name,
                kinds[kind].unit);
        }
    }
}

void jfr_survey_declare(struct jfr_survey *survey, struct collector *collector) {
    id_list events = {0};
    find_events(survey, collector, &events);
    collector_declare_events(collector, &events, 0);
    free(events.items);
    uint64_t earliest = UINT64_MAX;
    for (size_t i = 0; i < survey->parts.count; i++) {
        struct jfr_part *part = &survey->parts.items[i];
        for (size_t kind = 0; kind < KIND_COUNT; kind++) {
            if (!(part->kinds >> kind & 1) || !collector_wants_event(collector, part->events[kind]))
                continue;
            earliest = MIN(earliest, part->earliest[kind]);
            part->kept_kinds |= (uint32_t)collector_keeps_stacks(collector) << kind;
        }
    }
    /* The timestamps are dates themselves. */
    collector_set_date(collector, (struct clock_reading){.time = earliest, .date = earliest});
    if (earliest != UINT64_MAX)
        collector_see_time(collector, earliest);
}

void jfr_survey_deinit(struct jfr_survey *survey) {
    free(survey->parts.items);
    names_deinit(&survey->names);
}
