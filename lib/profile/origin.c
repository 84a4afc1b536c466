#include "lib/profile/origin.h"

#include <stdlib.h>
#include <time.h>

#include "lib/base/utf8.h"

enum { LONGEST_SHOWN_COMMAND = 100 };

void origin_deinit(struct origin *origin) {
    free(origin->command);
    free(origin->date);
    *origin = (struct origin){0};
}

static void set_decoded(char **member, struct span value) {
    struct buffer text = {0};
    while (value.size) {
        uint64_t byte;
        bool is_escape = value.size >= 3 && value.data[0] == '%' && is_hex_digit(value.data[1]) &&
                         is_hex_digit(value.data[2]) &&
                         span_to_hex(span_head(span_skip(value, 1), 2), &byte);
        buffer_add_char(&text, (char)(is_escape ? byte : (unsigned char)value.data[0]));
        value = span_skip(value, is_escape ? 3 : 1);
    }
    free(*member);
    *member = text.size ? xasprintf("%s", buffer_string(&text)) : NULL;
    buffer_deinit(&text);
}

/* Leaves the member as it is unless the text is a sane, positive number. */
static void set_number(double *member, struct span text) {
    char *copy = xasprintf("%.*s", (int)MIN(text.size, 64), text.data), *end;
    double value = strtod(copy, &end);
    if (!*end && value > 1e-30 && value < 1e30)
        *member = value;
    free(copy);
}

static void add_pairing_word(struct pairing *pairing, struct span word) {
    if (span_eat(&word, SPAN("scale="))) {
        set_number(&pairing->scale, word);
    } else if (span_eat(&word, SPAN("noise="))) {
        set_number(&pairing->noise, word);
    } else if (span_eat(&word, SPAN("drift="))) {
        set_number(&pairing->drift, word);
    } else if (span_eat(&word, SPAN("runs="))) {
        set_number(&pairing->runs[0], span_cut(&word, ','));
        set_number(&pairing->runs[1], word);
    }
}

void origin_add_word(struct origin *origin, struct span word) {
    weight_t duration;
    if (span_eat(&word, SPAN("command=")))
        set_decoded(&origin->command, word);
    else if (span_eat(&word, SPAN("date=")))
        set_decoded(&origin->date, word);
    else if (span_eat(&word, SPAN("duration=")) && weight_parse(word, &duration))
        origin->duration = MIN(duration, WEIGHT_MAX);
    else
        add_pairing_word(&origin->pairing, word);
}

void origin_add(struct origin *origin, const struct origin *other) {
    if (!origin->inputs && other->inputs) {
        origin->command = other->command ? xasprintf("%s", other->command) : NULL;
        origin->date = other->date ? xasprintf("%s", other->date) : NULL;
        origin->duration = other->duration;
        origin->pairing = other->pairing;
    }
    origin->inputs += other->inputs;
}

void origin_set_date(struct origin *origin, uint64_t time) {
    time_t seconds = (time_t)(time / 1000000000);
    struct tm parts;
    char text[sizeof "2024-01-31T23:59:59Z"];
    if (gmtime_r(&seconds, &parts) && strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", &parts))
        set_decoded(&origin->date, span_of(text));
}

static void add_encoded(struct buffer *out, const char *key, const char *value) {
    if (!value)
        return;
    buffer_printf(out, " %s=", key);
    for (const unsigned char *at = (const unsigned char *)value; *at; at++) {
        if (*at > ' ' && *at <= '~' && *at != '%' && *at != ';')
            buffer_add_char(out, (char)*at);
        else
            buffer_printf(out, "%%%02X", *at);
    }
}

struct pairing origin_pairing(const struct origin *origin) {
    return origin->inputs == 1 ? origin->pairing : (struct pairing){0};
}

static void format_pairing(const struct pairing *pairing, struct buffer *out) {
    if (pairing->scale > 0)
        buffer_printf(out, " scale=%.12g", pairing->scale);
    if (pairing->runs[0] + pairing->runs[1] > 2)
        buffer_printf(out, " runs=%g,%g", pairing->runs[0], pairing->runs[1]);
    if (pairing->noise > 0)
        buffer_printf(out, " noise=%g", pairing->noise);
    if (pairing->drift > 0)
        buffer_printf(out, " drift=%.4g", pairing->drift);
}

void origin_format(const struct origin *origin, struct buffer *out) {
    if (origin->inputs != 1)
        return;
    add_encoded(out, "command", origin->command);
    add_encoded(out, "date", origin->date);
    if (origin->duration) {
        buffer_add_string(out, " duration=");
        weight_format(out, origin->duration);
    }
    format_pairing(&origin->pairing, out);
}

void origin_describe(const struct origin *origin, struct buffer *out) {
    if (origin->inputs != 1)
        return;
    const char *separator = "";
    if (origin->command) {
        struct span shown = utf8_head(span_of(origin->command), LONGEST_SHOWN_COMMAND);
        buffer_printf(out, "%.*s%s", SPAN_ARGS(shown), origin->command[shown.size] ? "..." : "");
        separator = ", ";
    }
    if (origin->date) {
        struct span time = span_of(origin->date);
        bool is_utc = span_eat_end(&time, SPAN("Z"));
        struct span day = span_cut(&time, 'T');
        buffer_printf(out, "%s%.*s%s%.*s%s", separator, SPAN_ARGS(day), time.size ? " " : "",
                      SPAN_ARGS(time), is_utc ? " UTC" : "");
        separator = ", ";
    }
    double seconds = weight_to_double(origin->duration);
    if (seconds >= 1)
        buffer_printf(out, "%s%.1f s", separator, seconds);
    else if (seconds > 0)
        buffer_printf(out, "%s%.3g ms", separator, MIN(seconds * 1000, 999));
}
