/* A layer for text as Windows and spreadsheets save it: UTF-16, or lines that end in a bare CR. */
#include <iconv.h>
#include <stdlib.h>

#include "lib/io/source.h"

enum { PROBE_SIZE = 64 << 10, UNMARKED_PROBE_SIZE = 64, SURROGATE_PAIR_SIZE = 4 };

const char SOURCE_NO_CONVERTER[] =
    "iconv cannot load its module for UTF-16, which is not installed "
    "or does not fit in memory; save the text as UTF-8";

struct decoder {
    struct source source;
    struct source *below;
    bool is_utf16; /* Otherwise only the line ends are changed. */
    iconv_t converter;
    struct buffer decoded;
    size_t taken;
};

/* Returns how many bytes it used. Half of a surrogate pair becomes U+FFFD. */
static size_t decode_utf16(struct decoder *self, struct span bytes) {
    size_t left = bytes.size, room = 2 * bytes.size;
    char *from = (char *)bytes.data, *to = buffer_reserve(&self->decoded, room);
    iconv(self->converter, &from, &left, &to, &room);
    self->decoded.size = (size_t)(to - self->decoded.data);
    if (left < bytes.size || left < 2)
        return bytes.size - left;
    buffer_add_string(&self->decoded, "\xef\xbf\xbd");
    return 2;
}

static size_t decode_line_ends(struct decoder *self, struct span bytes) {
    for (size_t i = 0; i < bytes.size; i++)
        buffer_add_char(&self->decoded, (char)(bytes.data[i] == '\r' ? '\n' : bytes.data[i]));
    return bytes.size;
}

static size_t decode(struct source *source, char *to, size_t size, const char **damage) {
    struct decoder *self = (struct decoder *)source;
    if (self->taken == self->decoded.size) {
        self->taken = self->decoded.size = 0;
        /* A long peek moves the bytes that wait, which is too slow to do after each bad pair. */
        struct span bytes = source_peek_some(self->below, PROBE_SIZE);
        if (bytes.size < SURROGATE_PAIR_SIZE)
            bytes = source_peek(self->below, PROBE_SIZE);
        size_t used = self->is_utf16 ? decode_utf16(self, bytes) : decode_line_ends(self, bytes);
        source_skip(self->below, used);
        if (!used)
            *damage = bytes.size ? "the UTF-16 text is cut off" : self->below->damage;
    }
    struct span ready = span_head(span_skip(buffer_span(&self->decoded), self->taken), size);
    memcpy(to, ready.data, ready.size);
    self->taken += ready.size;
    return ready.size;
}

static void destroy(struct source *source) {
    struct decoder *self = (struct decoder *)source;
    if (self->is_utf16)
        iconv_close(self->converter);
    buffer_deinit(&self->decoded);
    source_destroy(self->below);
    free(self);
}

/*
 * Whether the text is UTF-16 whose units have their high byte at HIGH, which is 0 or 1. It is if it
 * starts with that byte-order mark, or else with mostly Latin characters.
 */
static bool is_utf16(struct span start, size_t high) {
    if (span_starts(start, high ? SPAN("\xff\xfe") : SPAN("\xfe\xff")))
        return true;
    size_t latin = 0, units = MIN(start.size, UNMARKED_PROBE_SIZE) / 2;
    for (size_t i = 0; i < units; i++) {
        const unsigned char *unit = (const unsigned char *)start.data + 2 * i;
        if (!unit[high] && unit[1 - high] < '\t')
            return false;
        latin += !unit[high];
    }
    return latin * 2 > units && units > 1;
}

static bool has_bare_returns(struct span start) {
    return span_find(span_trim_end(start), '\r') && !span_find(start, '\n') &&
           !span_find(start, '\0') && !span_find(start, '\b');
}

struct source *source_decode_text(struct source *below) {
    struct span start = source_peek(below, PROBE_SIZE);
    const char *encoding = is_utf16(start, 1) ? "UTF-16LE" : is_utf16(start, 0) ? "UTF-16BE" : NULL;
    if (!encoding && !has_bare_returns(start))
        return NULL;
    struct decoder *self = xcalloc(1, sizeof *self);
    self->source = (struct source){.read = decode, .destroy = destroy};
    self->below = below;
    if (encoding) {
        self->converter = iconv_open("UTF-8", encoding);
        self->is_utf16 = (intptr_t)self->converter != -1;
        self->source.ended = !self->is_utf16;
        self->source.damage = self->is_utf16 ? NULL : SOURCE_NO_CONVERTER;
    }
    return &self->source;
}
