#include "collapse/readers/jfr/survey.h"

#include <stdlib.h>

#include "lib/threads/pipeline.h"

enum { DEFAULT_ALLOC_INTERVAL = 524287 };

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
    [KIND_FILE_READ] = {.name = "file-read", .unit = "ns"},
    [KIND_FILE_WRITE] = {.name = "file-write", .unit = "ns"},
    [KIND_FILE_FORCE] = {.name = "file-force", .unit = "ns"},
    [KIND_SOCKET_READ] = {.name = "socket-read", .unit = "ns"},
    [KIND_SOCKET_WRITE] = {.name = "socket-write", .unit = "ns"},
    [KIND_FILE_READ_BYTES] = {.name = "file-read-bytes", .unit = "bytes"},
    [KIND_FILE_WRITE_BYTES] = {.name = "file-write-bytes", .unit = "bytes"},
    [KIND_SOCKET_READ_BYTES] = {.name = "socket-read-bytes", .unit = "bytes"},
    [KIND_SOCKET_WRITE_BYTES] = {.name = "socket-write-bytes", .unit = "bytes"},
    [KIND_EXCEPTION] = {.name = "exceptions", .unit = "events"},
    [KIND_ERROR] = {.name = "errors", .unit = "events"},
};

struct job {
    struct jfr_survey *survey;
    const struct file_part *file;
    uint64_t next_offset;
    /* async-profiler states these only in its first chunk, so they carry over. */
    int32_t pid;
    uint32_t cpu_name;
    uint64_t alloc_interval;
    uint64_t malloc_interval;
    uint64_t end_date; /* Of the JDK's last chunk. */
};

/* What one chunk has to tell. */
struct findings {
    struct jfr_header header;
    struct error *error;
    const char *problem;
    bool is_loaded;
    bool is_usable;
    bool is_async;
    bool has_pid;
    struct jfr_part part;
    struct jfr_limits limits[KIND_COUNT];
    struct damage damage;
    uint64_t lost_samples;
};

struct surveyor {
    struct job *job;
    struct jfr_chunk chunk;
    struct findings found;
    struct buffer cpu_name; /* Empty if the chunk does not say. */
    struct buffer text;
    VECTOR(struct jfr_thread_event) thread_events;
};

static struct span text_of(struct surveyor *surveyor, const struct jfr_pools *pools,
                           const struct jfr_record *record, enum jfr_role role) {
    surveyor->text.size = 0;
    jfr_pools_add_text(pools, record, role, &surveyor->text);
    return buffer_span(&surveyor->text);
}

/* async-profiler writes the samples of any event as those of the CPU, and names it in a setting. */
static void set_cpu_name(struct surveyor *surveyor, struct span name) {
    static const char *const clocks[] = {"", "itimer", "ctimer", "cpu-clock"};
    for (size_t i = 0; i < ARRAY_SIZE(clocks); i++)
        if (span_equal(name, span_of(clocks[i])))
            name = span_of(kinds[KIND_CPU].name);
    surveyor->cpu_name.size = 0;
    buffer_add(&surveyor->cpu_name, name);
}

static uint64_t parse_interval(struct span text, uint64_t otherwise) {
    uint64_t bytes;
    return span_to_decimal(text, &bytes) && bytes && bytes <= INT64_MAX ? bytes : otherwise;
}

static void read_setting(struct surveyor *surveyor, const struct jfr_pools *pools,
                         const struct jfr_record *setting) {
    struct jfr_part *part = &surveyor->found.part;
    struct span key = text_of(surveyor, pools, setting, ROLE_NAME);
    if (span_equal(key, SPAN("event")))
        set_cpu_name(surveyor, text_of(surveyor, pools, setting, ROLE_VALUE));
    else if (span_equal(key, SPAN("alloc")))
        part->alloc_interval =
            parse_interval(text_of(surveyor, pools, setting, ROLE_VALUE), DEFAULT_ALLOC_INTERVAL);
    else if (span_equal(key, SPAN("nativemem")))
        part->malloc_interval = parse_interval(text_of(surveyor, pools, setting, ROLE_VALUE), 1);
}

static void read_limit(struct surveyor *surveyor, const struct jfr_samples *samples,
                       const struct jfr_record *setting) {
    uint32_t limited = jfr_samples_kinds_of(samples, setting->values[ROLE_TYPE_ID]) & LIBRARY_KINDS;
    if (!limited)
        return;
    struct span key = text_of(surveyor, samples->pools, setting, ROLE_NAME);
    bool is_throttle = span_equal(key, SPAN("throttle"));
    if (!is_throttle && !span_equal(key, SPAN("threshold")))
        return;
    struct span value = text_of(surveyor, samples->pools, setting, ROLE_VALUE);
    /* `0 ms` and `off` are no limits. */
    if (!value.size || value.data[0] == '0' || !is_digit(value.data[0]))
        return;
    for (size_t kind = 0; kind < KIND_COUNT; kind++) {
        struct jfr_limits *limits = &surveyor->found.limits[kind];
        if (limited >> kind & 1)
            snprintf(is_throttle ? limits->throttle : limits->threshold, JFR_LIMIT_SIZE, "%.*s",
                     SPAN_ARGS(value));
    }
}

static void keep_thread_event(struct surveyor *surveyor, const struct jfr_sample *sample) {
    const uint64_t *values = sample->record.values;
    *VECTOR_PUSH(surveyor->thread_events) = (struct jfr_thread_event){
        .kind = sample->kind,
        .thread = values[sample->kind == KIND_ALLOC ? ROLE_THREAD : ROLE_SUBJECT],
        .time = jfr_date(&surveyor->chunk.header, values[ROLE_START_TIME]),
        .bytes = sample->weight,
        .position = sample->position,
    };
}

static void read_events(struct surveyor *surveyor, const struct jfr_pools *pools) {
    struct findings *found = &surveyor->found;
    struct jfr_part *part = &found->part;
    struct jfr_samples samples;
    int64_t least_ticks[KIND_COUNT] = {0};
    part->header = surveyor->chunk.header;
    jfr_samples_init(&samples, pools);
    for (struct jfr_sample sample = {0}; jfr_samples_next(&samples, &sample);) {
        int64_t ticks = (int64_t)(sample.record.values[ROLE_START_TIME] - part->header.start_ticks);
        if (sample.kind == KIND_ALLOC || sample.kind == KIND_ALLOCATED ||
            sample.kind == KIND_THREAD_START)
            keep_thread_event(surveyor, &sample);
        if (sample.kind < KIND_COUNT) {
            if (!(part->kinds >> sample.kind & 1) || ticks < least_ticks[sample.kind])
                least_ticks[sample.kind] = ticks;
            part->kinds |= 1U << sample.kind;
            part->weights[sample.kind] += weight_of(sample.weight);
            part->counts[sample.kind] += sample.count;
        } else if (sample.kind == KIND_FREE) {
            part->kinds |= 1U << KIND_FREE;
        } else if (sample.kind == KIND_SETTING && samples.is_async) {
            read_setting(surveyor, pools, &sample.record);
        } else if (sample.kind == KIND_SETTING) {
            read_limit(surveyor, &samples, &sample.record);
        } else if (sample.kind == KIND_PROCESS) {
            part->pid = (int32_t)sample.record.values[ROLE_OS_ID];
            found->has_pid = true;
        } else if (sample.kind == KIND_LOST) {
            found->lost_samples += sample.weight;
        }
    }
    for (size_t kind = 0; kind < KIND_COUNT; kind++)
        part->earliest[kind] =
            jfr_date(&part->header, part->header.start_ticks + (uint64_t)least_ticks[kind]);
    /* It has been shortened already. */
    part->header.is_unfinished = false;
    found->is_async = samples.is_async;
    found->damage = samples.damage;
    jfr_samples_deinit(&samples);
}

static bool take(void *context) {
    struct surveyor *surveyor = context;
    struct job *job = surveyor->job;
    struct findings *found = &surveyor->found;
    *found = (struct findings){.header.offset = job->next_offset};
    found->error = jfr_header_read(&found->header, job->file, job->next_offset, &job->next_offset,
                                   &found->problem);
    return !found->error && job->next_offset < job->file->size;
}

static void process(void *context) {
    struct surveyor *surveyor = context;
    struct findings *found = &surveyor->found;
    struct jfr_chunk *chunk = &surveyor->chunk;
    surveyor->cpu_name.size = surveyor->thread_events.count = 0;
    if (found->error || found->problem)
        return;
    found->is_loaded = true;
    found->problem = jfr_chunk_load(chunk, surveyor->job->file, &found->header);
    if (found->problem || !chunk->header.size)
        return;
    struct jfr_pools pools = {.chunk = chunk};
    uint32_t needed = jfr_samples_needed_pool(&chunk->metadata);
    found->is_usable = needed == NO_ID || jfr_pools_init(&pools, chunk, needed);
    if (found->is_usable)
        read_events(surveyor, &pools);
    else
        found->problem = JFR_BAD_POOLS;
    jfr_pools_deinit(&pools);
}

/* Within a recording, each of the JDK's chunks starts as the one before it ends. */
static void commit_thread_events(const struct surveyor *surveyor) {
    struct job *job = surveyor->job;
    struct jfr_first_allocations *firsts = &job->survey->first_allocations;
    const struct jfr_header *header = &surveyor->found.header;
    if (MAX(header->start_date, job->end_date) - MIN(header->start_date, job->end_date) >
        MILLISECOND)
        jfr_first_allocations_end_recording(firsts);
    job->end_date = header->start_date + header->duration;
    for (size_t i = 0; i < surveyor->thread_events.count; i++)
        jfr_first_allocations_add(firsts, &surveyor->thread_events.items[i]);
}

static struct error *commit(void *context) {
    struct surveyor *surveyor = context;
    struct job *job = surveyor->job;
    struct jfr_survey *survey = job->survey;
    struct findings *found = &surveyor->found;
    TRY(found->error);
    if (found->is_loaded) {
        survey->unfinished_chunks += found->header.is_unfinished;
        survey->unfinished_bytes += found->header.size - surveyor->chunk.header.size;
    }
    if (found->problem)
        damage_add(&survey->damage, found->header.offset, found->problem);
    damage_merge(&survey->damage, &found->damage, found->header.offset);
    survey->usable_chunks += found->is_usable;
    survey->lost_samples += found->lost_samples;
    if (surveyor->cpu_name.size)
        job->cpu_name = names_intern(&survey->names, buffer_span(&surveyor->cpu_name));
    for (size_t kind = 0; kind < KIND_COUNT; kind++)
        if (*found->limits[kind].threshold || *found->limits[kind].throttle)
            survey->limits[kind] = found->limits[kind];
    if (found->has_pid)
        job->pid = found->part.pid;
    if (found->part.alloc_interval)
        job->alloc_interval = found->part.alloc_interval;
    if (found->part.malloc_interval)
        job->malloc_interval = found->part.malloc_interval;
    if (found->is_usable && !found->is_async)
        commit_thread_events(surveyor);
    found->part.pid = job->pid;
    found->part.alloc_interval = job->alloc_interval;
    found->part.malloc_interval = job->malloc_interval;
    found->part.cpu_name = found->is_async ? job->cpu_name : 0;
    if (found->part.kinds)
        *VECTOR_PUSH(survey->parts) = found->part;
    return NULL;
}

static void deinit_surveyor(void *context) {
    struct surveyor *surveyor = context;
    jfr_chunk_deinit(&surveyor->chunk);
    buffer_deinit(&surveyor->cpu_name);
    buffer_deinit(&surveyor->text);
    free(surveyor->thread_events.items);
}

struct error *jfr_survey_file(struct jfr_survey *survey, const struct file_part *file,
                              unsigned workers) {
    static const struct pipeline_steps steps = {
        .worker_size = sizeof(struct surveyor),
        .deinit_worker = deinit_surveyor,
        .take = take,
        .process = process,
        .commit = commit,
    };
    struct job job = {.survey = survey,
                      .file = file,
                      .alloc_interval = DEFAULT_ALLOC_INTERVAL,
                      .cpu_name = names_intern(&survey->names, span_of(kinds[KIND_CPU].name))};
    if (file->size)
        TRY(pipeline_run(&steps, &job, workers));
    jfr_first_allocations_end_recording(&survey->first_allocations);
    return NULL;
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

void jfr_survey_declare(struct jfr_survey *survey, struct collector *collector, bool has_heap) {
    id_list events = {0};
    find_events(survey, collector, &events);
    collector_declare_events(collector, &events, 0);
    free(events.items);
    uint64_t earliest = UINT64_MAX;
    for (size_t i = 0; i < survey->parts.count; i++) {
        struct jfr_part *part = &survey->parts.items[i];
        for (size_t kind = 0; kind < KIND_COUNT; kind++) {
            if (!(part->kinds >> kind & 1) ||
                !((has_heap && kind == KIND_MALLOC) ||
                  collector_wants_event(collector, part->events[kind])))
                continue;
            earliest = MIN(earliest, part->earliest[kind]);
            part->kept_kinds |= (uint32_t)collector_needs(collector)->stacks << kind;
        }
    }
    /* The timestamps are dates themselves. */
    collector_set_date(collector, (struct clock_reading){.time = earliest, .date = earliest});
    if (earliest != UINT64_MAX)
        collector_see_time(collector, earliest);
}

void jfr_survey_report_limits(const struct jfr_survey *survey, const struct input *input) {
    uint32_t kept = 0;
    for (size_t i = 0; i < survey->parts.count; i++)
        kept |= survey->parts.items[i].kept_kinds;
    for (size_t kind = 0; kind < KIND_COUNT; kind++) {
        const struct jfr_limits *limits = &survey->limits[kind];
        if (kept >> kind & 1 && *limits->threshold)
            messages_doubt(input->messages, input->name, (struct doubt){DOUBT_OTHER},
                           "%s has only the calls that took %s or more; for all, record with the "
                           "event's threshold=0ms",
                           kinds[kind].name, limits->threshold);
        if (kept >> kind & 1 && *limits->throttle)
            messages_doubt(
                input->messages, input->name, (struct doubt){DOUBT_OTHER},
                "the JDK kept at most %s of %s; for all, record with the event's throttle=off",
                limits->throttle, kinds[kind].name);
    }
}

void jfr_survey_deinit(struct jfr_survey *survey) {
    free(survey->parts.items);
    names_deinit(&survey->names);
    jfr_first_allocations_deinit(&survey->first_allocations);
}
