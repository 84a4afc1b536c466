#include "lib/explain/wording.h"

#include <ctype.h>

enum { MOST_LISTED = 3, LIGHTEST_LISTED_PERCENT = 2 };

void add_percent(struct buffer *out, weight_t part, weight_t whole) {
    double percent = weight_percent(part, whole);
    if (part && percent < 1)
        buffer_add_string(out, "under 1%");
    else if (part < whole && percent > 99)
        buffer_add_string(out, "over 99%");
    else
        buffer_printf(out, "%.0f%%", percent);
}

void add_sentence(struct buffer *out, const char *clause) {
    buffer_printf(out, "%c%s%s", toupper(clause[0]), clause + 1,
                  span_last(span_of(clause)) == '.' ? "" : ".");
}

void wording_start(const struct wording *wording, weight_t weight) {
    const struct profile *profile = wording->causes->profile;
    const struct measure *measure = profile_measure(profile, MAIN_COLUMN);
    struct finding *finding = wording->finding;
    finding->weight = weight;
    finding->share = weight_percent(weight, profile_total(profile, MAIN_COLUMN));
    add_percent(&finding->text, weight, profile_total(profile, MAIN_COLUMN));
    finding->text.data[0] = (char)toupper(finding->text.data[0]);
    buffer_add_string(&finding->text, " (");
    measure_format_amount(&(struct measure){.unit = measure->unit}, weight, &finding->text);
    buffer_add_string(&finding->text, ") ");
}

void wording_add_function(const struct wording *wording, struct buffer *out, uint32_t function) {
    finding_add_name(out, causes_function_frame(wording->causes, function)->bare);
}

void wording_add_frame(const struct wording *wording, struct buffer *out, uint32_t id) {
    const struct frame *frame = profile_frame(wording->causes->profile, id);
    finding_add_name(out, frame->bare);
    if (frame->file.size && frame->line)
        buffer_printf(out, " (%.*s:%u)", SPAN_ARGS(span_basename(frame->file)), frame->line);
}

void wording_blame(const struct wording *wording, uint32_t function) {
    if (function != NO_ID)
        buffer_add(&wording->finding->function,
                   causes_function_frame(wording->causes, function)->bare);
}

struct buffer *wording_evidence(const struct wording *wording, const char *start) {
    struct buffer *out = &wording->finding->evidence;
    buffer_printf(out, "%s%s", out->size ? " " : "", start);
    return out;
}

void wording_list_functions(const struct wording *wording, const char *heading,
                            const struct part *parts, size_t count, weight_t whole) {
    struct buffer *out = NULL;
    for (size_t i = 0; i < MIN(count, MOST_LISTED) &&
                       weight_percent(parts[i].weight, whole) >= LIGHTEST_LISTED_PERCENT;
         i++) {
        out = out ? out : wording_evidence(wording, heading);
        buffer_add_string(out, i ? ", " : ": ");
        wording_add_function(wording, out, parts[i].id);
        buffer_add_char(out, ' ');
        add_percent(out, parts[i].weight, whole);
    }
    if (out)
        buffer_add_char(out, '.');
}

void wording_suggest(const struct wording *wording, const char *option, uint32_t function) {
    struct buffer *out = &wording->finding->next;
    buffer_printf(out, "%s %s", out->size ? "" : "foldtop", option);
    if (function != NO_ID)
        finding_add_pattern(out, causes_function_frame(wording->causes, function)->bare);
}

void wording_end(const struct wording *wording) {
    struct buffer *out = &wording->finding->next;
    buffer_printf(out, "%s%s", out->size ? "" : "foldtop",
                  wording->input_words ? wording->input_words : "");
}
