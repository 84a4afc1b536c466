#include "lib/folded/header.h"

#include "lib/profile/timestamp.h"

#define MARK SPAN("# flamekit")

void header_deinit(struct header *header) {
    measure_deinit(&header->measure);
    origin_deinit(&header->origin);
}

bool header_is_line(struct span line) {
    return span_eat(&line, MARK) && (!line.size || is_blank(line.data[0]));
}

static struct error *add_number(weight_t *sum, struct span text) {
    weight_t value;
    return weight_parse(text, &value) ? weight_add(sum, value) : NULL;
}

struct error *header_add_line(struct header *header, struct span line) {
    uint64_t time;
    span_eat(&line, MARK);
    header->origin.inputs++;
    struct moment moment = {0};
    for (struct span word; (word = span_cut_word(&line)).size;) {
        if (span_eat(&word, SPAN("event=")))
            measure_add_event(&header->measure, word);
        else if (span_eat(&word, SPAN("unit=")))
            TRY(measure_add_unit(&header->measure, word));
        else if (span_eat(&word, SPAN("samples=")))
            TRY(add_number(&header->measure.samples, word));
        else if (span_eat(&word, SPAN("total=")))
            TRY(add_number(&header->measure.total, word));
        else if (span_eat(&word, SPAN("start=")) && timestamp_parse(word, &time))
            time_base_add(&header->time_base, (struct time_base){.start = time, .has_start = true});
        else if (span_eat(&word, SPAN("slice=")) && timestamp_parse(word, &time))
            time_base_add(&header->time_base, (struct time_base){.slice = time});
        else if (!moment_add_word(&moment, word))
            origin_add_word(&header->origin, word);
    }
    moment_add(&header->measure.moment, &moment);
    return NULL;
}

void header_format(const struct header *header, struct buffer *out) {
    const struct measure *measure = &header->measure;
    buffer_add(out, MARK);
    if (measure->event)
        buffer_printf(out, " event=%s", measure->event);
    if (measure->unit)
        buffer_printf(out, " unit=%s", measure->unit);
    if (measure->samples) {
        buffer_add_string(out, " samples=");
        weight_format(out, measure->samples);
    }
    if (measure->total) {
        buffer_add_string(out, " total=");
        weight_format(out, measure->total);
    }
    moment_format(&measure->moment, out);
    if (header->time_base.has_start) {
        buffer_add_string(out, " start=");
        timestamp_format(out, header->time_base.start);
    }
    if (header->time_base.slice) {
        buffer_add_string(out, " slice=");
        timestamp_format(out, header->time_base.slice);
    }
    origin_format(&header->origin, out);
    buffer_add_char(out, '\n');
}
