/* Folded text as an input of fold, which merges, filters and sorts it. */
#include "collapse/formats.h"
#include "lib/folded/folded_read.h"

/* Shows the input among the events, for --list and --event. */
static struct error *declare(struct collector *collector, const struct header *header,
                             weight_t total, struct input *input) {
    struct span name = span_of(header->event ? header->event : "");
    uint32_t id = events_intern(&collector->events, name, header->unit, true);
    struct event *event = &collector->events.list.items[id];
    event->samples += (uint64_t)(header_samples(header, total) + 0.5);
    event->total += total;
    if (collector->events.wanted.count && name.size) {
        events_decide(&collector->events, event);
        if (event->fate == EVENT_LEFT_OUT)
            return error_create(
                "its header says %s, which --event does not ask for; leave the file out",
                header->event);
    }
    event->sampled = true;
    event->fate = EVENT_KEPT;
    if (collector->settings->samples && header->unit && strcmp(header->unit, "samples") != 0)
        messages_warn(input->messages, "%s: --samples cannot undo folding; the counts stay in %s",
                      input->name, header->unit);
    return header_add(&collector->header, header);
}

static struct error *read_folded(struct collector *collector, struct input *input) {
    const struct fold_settings *settings = collector->settings;
    struct header header = {0};
    struct folded_reader reader = {
        .profile = &collector->profile,
        .header = &header,
        .diff = settings->no_diff ? DIFF_NEVER : DIFF_REFUSE,
        .drop_root = settings->no_comm,
        .parallelism = settings->parallelism,
    };
    weight_t before = collector->profile.totals[AFTER];
    struct error *error = folded_read(&reader, input);
    if (!error && reader.data_lines && settings->time)
        error = error_create("--time needs timestamps, and folded text has none");
    if (!error && reader.data_lines) {
        collector->has_folded = true;
        error = declare(collector, &header, collector->profile.totals[AFTER] - before, input);
    }
    header_deinit(&header);
    return error;
}

static bool recognise(struct span start, bool whole) {
    return folded_recognise(start, whole, NULL);
}

const struct format folded_format = {.name = "folded", .recognise = recognise, .read = read_folded};
