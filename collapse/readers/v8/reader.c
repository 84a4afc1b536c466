#include "collapse/readers/v8/reader.h"

#include "collapse/core/probe.h"
#include "collapse/v8/compact.h"
#include "collapse/v8/profile.h"
#include "collapse/v8/samples.h"

/* Reports what is missing, and leaves only the samples that can be weighed. */
static struct error *check_parts(struct v8_document *document, struct input *input) {
    bool has_tree = document->closed & (JSON_BIT(V8_NODES) | JSON_BIT(V8_HEAD));
    bool lacks_samples = v8_document_has(document, V8_SAMPLES) &&
                         !(document->closed & JSON_BIT(V8_SAMPLES)) && !document->times.count;
    /* The counts in the nodes are whole, where a part of the samples has no known duration. */
    if (v8_document_is_heap(document) || lacks_samples)
        document->samples.count = 0;
    bool has_weights = v8_document_is_heap(document) || document->samples.count ||
                       v8_document_has(document, V8_HIT_COUNT);
    TRY(json_report_stop(&document->stop, has_tree && has_weights, input));
    if (!has_tree)
        return error_create("not a V8 profile: it has neither `nodes` nor `head`");
    size_t times = document->times.count, samples = document->samples.count;
    bool has_extra = times > samples + !v8_document_has(document, V8_DELTAS);
    if (times && samples && (times < samples || has_extra) && !document->stop.cause)
        messages_warn(input->messages, "%s: it has %zu samples but %zu times; kept the first %zu",
                      input->name, samples, times, MIN(times, samples));
    document->samples.count = times ? MIN(times, samples) : samples;
    return NULL;
}

static struct error *read_profile(struct v8_document *document, struct input *input,
                                  struct collector *collector) {
    struct json_format format = v8_format;
    format.take_items = v8_compact_take_items;
    TRY(json_read(input, &format, document, &document->stop));
    TRY(check_parts(document, input));
    TRY(v8_samples_find_times(document));
    return v8_profile_add(document, input, collector);
}

struct error *v8_read(struct input *input, struct collector *collector) {
    struct v8_document document = {.keeps_lines =
                                       collector_locations(collector)->frames.detail.lines};
    struct error *error = read_profile(&document, input, collector);
    v8_document_deinit(&document);
    return error;
}

bool v8_recognise(struct span start, bool whole) {
    uint64_t signs = JSON_BIT(V8_CALL_FRAME) | JSON_BIT(V8_NAME) | JSON_BIT(V8_DELTA);
    /* These lists say little, but a long one can fill all that is looked at. */
    if (!whole && start.size >= LARGEST_PROBE_SIZE)
        signs |= JSON_BIT(V8_SAMPLE) | JSON_BIT(V8_TIMESTAMP) | JSON_BIT(V8_ALLOCATION);
    return json_survey(start, &v8_format) & signs;
}
