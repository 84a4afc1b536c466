#include "collapse/readers/chrome/document.h"

#include <math.h>

#include "collapse/v8/rules.h"
#include "lib/profile/timestamp.h"

/* clang-format off */
#define TEXT_RULE(within, key, field) {within, key, JSON_STRING, CHROME_FIRST_FIELD + (field)}
#define NUMBER_RULE(within, key, field) {within, key, JSON_NUMBER, CHROME_FIRST_FIELD + (field)}
#define FIELD_RULES(within, key, field) TEXT_RULE(within, key, field), NUMBER_RULE(within, key, field)
/* clang-format on */

static const struct json_rule rules[] = {
    {JSON_DOCUMENT, NULL, JSON_OBJECT, CHROME_WRAPPER},
    {JSON_DOCUMENT, NULL, JSON_ARRAY, CHROME_EVENTS},
    {CHROME_WRAPPER, "traceEvents", JSON_ARRAY, CHROME_EVENTS},
    {CHROME_WRAPPER, "stackFrames", JSON_OBJECT, CHROME_STACK_FRAMES},
    {CHROME_EVENTS, NULL, JSON_OBJECT, CHROME_EVENT},
    FIELD_RULES(CHROME_EVENT, "ph", CHROME_PHASE),
    FIELD_RULES(CHROME_EVENT, "name", CHROME_NAME),
    FIELD_RULES(CHROME_EVENT, "cat", CHROME_CATEGORY),
    FIELD_RULES(CHROME_EVENT, "pid", CHROME_PID),
    FIELD_RULES(CHROME_EVENT, "tid", CHROME_TID),
    FIELD_RULES(CHROME_EVENT, "ts", CHROME_TIME),
    FIELD_RULES(CHROME_EVENT, "dur", CHROME_DURATION),
    FIELD_RULES(CHROME_EVENT, "tdur", CHROME_CPU_DURATION),
    FIELD_RULES(CHROME_EVENT, "id", CHROME_ID),
    {CHROME_EVENT, "args", JSON_OBJECT, CHROME_ARGS},
    FIELD_RULES(CHROME_ARGS, "detail", CHROME_DETAIL),
    FIELD_RULES(CHROME_ARGS, "avg ms", CHROME_AVERAGE),
    FIELD_RULES(CHROME_ARGS, "name", CHROME_GIVEN_NAME),
    {CHROME_ARGS, "data", JSON_OBJECT, CHROME_DATA},
    NUMBER_RULE(CHROME_DATA, "startTime", CHROME_START),
    {CHROME_DATA, "cpuProfile", JSON_OBJECT, V8_PROFILE},
    {CHROME_DATA, "timeDeltas", JSON_ARRAY, V8_DELTAS},
    {CHROME_DATA, "lines", JSON_ARRAY, CHROME_LINES},
    {CHROME_LINES, NULL, JSON_NUMBER, CHROME_LINE},
    V8_RULES,
};

_Static_assert(CHROME_FIRST_FIELD + CHROME_FIELD_COUNT <= JSON_MOST_ROLES, "too many roles");

void chrome_document_deinit(struct chrome_document *document) {
    chrome_threads_deinit(&document->threads);
    chrome_profiles_deinit(&document->profiles);
    names_deinit(&document->names);
    buffer_deinit(&document->name);
    for (size_t i = 0; i < CHROME_FIELD_COUNT; i++)
        buffer_deinit(&document->fields[i]);
}

/* Takes microseconds. Their decimals are exact, even in a time since 1970. */
static bool to_nanoseconds(struct span text, int64_t *time) {
    const uint64_t most = V8_LATEST_TIME / MICROSECOND;
    bool is_negative = text.size && text.data[0] == '-';
    size_t at = is_negative;
    uint64_t whole = 0, tenths = 0;
    for (; at < text.size && is_digit(text.data[at]) && whole < most; at++)
        whole = whole * 10 + (uint64_t)(text.data[at] - '0');
    if (at == is_negative || whole >= most)
        return false;
    if (at < text.size && text.data[at] == '.')
        for (uint64_t worth = MICROSECOND; ++at < text.size && is_digit(text.data[at]); worth /= 10)
            tenths += worth * (uint64_t)(text.data[at] - '0');
    *time = (int64_t)(whole * MICROSECOND + (tenths + 5) / 10) * (is_negative ? -1 : 1);
    if (at == text.size)
        return true;
    long double number = json_number(text);
    if ((text.data[at] | 0x20) != 'e' || fabsl(number) >= most)
        return false;
    *time = llroundl(number * MICROSECOND);
    return true;
}

/* clang's totals, Bazel's critical path, and PyTorch's span of the whole recording. */
static bool is_summary(const struct span *fields) {
    return (fields[CHROME_AVERAGE].size && span_starts(fields[CHROME_NAME], SPAN("Total "))) ||
           span_equal(fields[CHROME_CATEGORY], SPAN("critical path component")) ||
           (span_equal(fields[CHROME_CATEGORY], SPAN("Trace")) &&
            (span_equal(fields[CHROME_PID], SPAN("Spans")) ||
             span_equal(fields[CHROME_PID], SPAN("Traces"))));
}

/* clang names only the kind of work, and gives the file or the template as a detail. */
static uint32_t name_of(struct chrome_document *document, const struct span *fields) {
    if (!fields[CHROME_DETAIL].size)
        return names_intern(&document->names, fields[CHROME_NAME]);
    document->name.size = 0;
    buffer_add(&document->name, fields[CHROME_NAME]);
    buffer_add_char(&document->name, ' ');
    buffer_add(&document->name, fields[CHROME_DETAIL]);
    return names_intern(&document->names, buffer_span(&document->name));
}

static uint32_t thread_of(struct chrome_document *document, const struct span *fields) {
    return chrome_threads_find(&document->threads, fields[CHROME_PID], fields[CHROME_TID]);
}

/* An `X` that had not ended has no duration, or one of -1. Some give only their CPU time. */
static void add_span(struct chrome_document *document, const struct span *fields, char phase) {
    int64_t time, length = 0;
    struct span duration =
        fields[fields[CHROME_DURATION].size ? CHROME_DURATION : CHROME_CPU_DURATION];
    bool has_end = phase == 'X' && duration.size && !span_equal(duration, SPAN("-1"));
    if (!to_nanoseconds(fields[CHROME_TIME], &time) ||
        (has_end && (!to_nanoseconds(duration, &length) || length < 0))) {
        document->incomplete++;
        return;
    }
    uint32_t at = thread_of(document, fields), name = name_of(document, fields);
    struct chrome_thread *thread = &document->threads.list.items[at];
    uint64_t start = CHROME_TIME_ZERO + (uint64_t)time;
    if (phase == 'X')
        *VECTOR_PUSH(thread->spans) =
            (struct chrome_span){.start = start,
                                 .end = has_end ? start + (uint64_t)length : CHROME_NO_END,
                                 .name = name};
    else
        *VECTOR_PUSH(thread->edges) = (struct chrome_edge){.time = start,
                                                           .name = name,
                                                           .has_name = fields[CHROME_NAME].size > 0,
                                                           .is_end = phase == 'E'};
}

/* Ids are a process's own, and chunks come from another thread than the one that was sampled. */
static void add_profile_part(struct chrome_document *document, const struct span *fields) {
    struct chrome_profiles *profiles = &document->profiles;
    bool is_whole = span_equal(fields[CHROME_NAME], SPAN("CpuProfile"));
    uint64_t key = names_intern(&document->names, fields[CHROME_PID]);
    key = key << 32 | names_intern(&document->names, fields[CHROME_ID]);
    uint32_t thread = thread_of(document, fields);
    uint32_t at = chrome_profiles_find(profiles, is_whole ? ~document->events : key, thread);
    struct chrome_profile *profile = &profiles->list.items[at];
    int64_t time;
    if (!to_nanoseconds(fields[CHROME_TIME], &time))
        time = 0;
    if (span_equal(fields[CHROME_NAME], SPAN("Profile"))) {
        /* On some systems startTime is of another clock than the spans. */
        profile->start = fields[CHROME_TIME].size ? (long double)time / MICROSECOND
                                                  : json_number(fields[CHROME_START]);
        profile->thread = thread;
        profile->has_start = true;
    } else if (is_whole && v8_document_has(&profiles->document, V8_START)) {
        profile->start = profiles->document.start;
        profile->has_start = true;
    }
    chrome_profiles_add_chunk(profiles, at, CHROME_TIME_ZERO + (uint64_t)time);
}

static char phase_of(const struct chrome_event *event) {
    struct span phase = event->fields[CHROME_PHASE];
    return (char)(phase.size == 1 ? phase.data[0] : '\0');
}

static bool is_profile_part(const struct chrome_event *event) {
    struct span name = event->fields[CHROME_NAME];
    char phase = phase_of(event);
    if (phase == 'P')
        return span_equal(name, SPAN("Profile")) || span_equal(name, SPAN("ProfileChunk")) ||
               span_equal(name, SPAN("CpuProfile"));
    return (phase | 0x20) == 'i' && span_equal(name, SPAN("CpuProfile"));
}

bool chrome_event_is_plain(const struct chrome_event *event) {
    return phase_of(event) != 'M' && !is_profile_part(event);
}

void chrome_document_add(struct chrome_document *document, const struct chrome_event *event) {
    const struct span *fields = event->fields;
    struct span name = fields[CHROME_NAME], pid = fields[CHROME_PID];
    char phase = phase_of(event);
    document->events++;
    if (phase == 'X' && is_summary(fields))
        document->summaries++;
    else if (phase == 'X' || phase == 'B' || phase == 'E')
        add_span(document, fields, phase);
    else if (phase == 'b' || phase == 'S')
        document->asynchronous++;
    else if (phase == 'M' && span_equal(name, SPAN("thread_name")))
        chrome_threads_name(&document->threads, pid, fields[CHROME_TID], fields[CHROME_GIVEN_NAME]);
    else if (phase == 'M' && span_equal(name, SPAN("process_name")))
        chrome_threads_name_process(&document->threads, pid, fields[CHROME_GIVEN_NAME]);
    else if (is_profile_part(event))
        add_profile_part(document, fields);
    else /* Many programs end the list with `{}`. */
        document->incomplete += !phase && (name.size || fields[CHROME_TIME].size);
}

static struct error *take(void *context, int role, struct span text) {
    struct chrome_document *document = context;
    struct v8_document *profile = &document->profiles.document;
    document->seen |= JSON_BIT(role);
    /* Some converters write the deltas both in the profile and beside it. The later ones stay. */
    if (role == V8_DELTAS)
        profile->seen &= ~JSON_BIT(role);
    if (role < V8_ROLE_COUNT)
        return v8_format.take(profile, role, text);
    if (role >= CHROME_FIRST_FIELD) {
        document->fields[role - CHROME_FIRST_FIELD].size = 0;
        buffer_add(&document->fields[role - CHROME_FIRST_FIELD], text);
    } else if (role == CHROME_LINE && profile->keeps_lines) {
        uint32_t line = json_index(text);
        *VECTOR_PUSH(profile->sample_lines) = line == NO_ID ? 0 : line;
    }
    document->is_in_event |= role == CHROME_EVENT;
    return NULL;
}

static void close_role(void *context, int role) {
    struct chrome_document *document = context;
    if (role < V8_ROLE_COUNT)
        v8_format.close(&document->profiles.document, role);
    if (role != CHROME_EVENT)
        return;
    struct chrome_event event;
    for (size_t i = 0; i < CHROME_FIELD_COUNT; i++) {
        event.fields[i] = document->fields[i].size ? buffer_span(&document->fields[i]) : SPAN("");
        document->fields[i].size = 0;
    }
    chrome_document_add(document, &event);
    chrome_profiles_end_event(&document->profiles);
    document->is_in_event = false;
}

const struct json_format chrome_format = {.rules = rules,
                                          .rule_count = ARRAY_SIZE(rules),
                                          .take = take,
                                          .close = close_role,
                                          .skips_other_types = true};
