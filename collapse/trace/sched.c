#include "collapse/trace/sched.h"

/* The bits of prev_state that all kernels agree on. The one for preemption is above them. */
enum { STATE_ASLEEP = 0xff, STATE_DEAD = 0x30 };

static bool read_id(const struct payload *payload, const char *field, int32_t *id) {
    int64_t value;
    if (!payload_number(payload, field, &value))
        return false;
    *id = (int32_t)value;
    return true;
}

/* libtraceevent's plugin prints a task as `COMM:PID [PRIORITY]`. Leaves what follows in *TEXT. */
static bool cut_printed_task(struct span *text, int32_t *id) {
    for (struct span word; (word = span_cut_word(text)).size;) {
        const char *colon = span_find_last(word, ':');
        uint64_t value;
        if (colon && span_starts(*text, SPAN(" [")) &&
            span_to_decimal(span_between(colon + 1, span_end(word)), &value)) {
            span_cut_word(text);
            *id = (int32_t)value;
            return true;
        }
    }
    return false;
}

static enum departure departure_of_letters(struct span state) {
    if (span_starts(state, SPAN("R")))
        return LEFT_PREEMPTED;
    return state.size && span_find(SPAN("XZx"), state.data[0]) ? LEFT_FOR_GOOD : LEFT_TO_WAIT;
}

static bool parse_printed_switch(struct span text, struct sched_switch *change) {
    if (!cut_printed_task(&text, &change->previous))
        return false;
    change->departure = departure_of_letters(span_cut_word(&text));
    return cut_printed_task(&text, &change->next);
}

bool sched_switch_parse(const struct payload *payload, struct sched_switch *change) {
    if (!read_id(payload, "prev_pid", &change->previous) ||
        !read_id(payload, "next_pid", &change->next))
        return !payload->format && parse_printed_switch(payload->bytes, change);
    int64_t state;
    if (payload_number(payload, "prev_state", &state))
        change->departure = state & STATE_DEAD     ? LEFT_FOR_GOOD
                            : state & STATE_ASLEEP ? LEFT_TO_WAIT
                                                   : LEFT_PREEMPTED;
    else
        change->departure = departure_of_letters(payload_word(payload->bytes, "prev_state"));
    return true;
}

bool sched_waking_parse(const struct payload *payload, int32_t *woken) {
    struct span text = payload->bytes;
    return read_id(payload, "pid", woken) || (!payload->format && cut_printed_task(&text, woken));
}
