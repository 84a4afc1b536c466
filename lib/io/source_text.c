/* A layer for text as Windows and spreadsheets save it: UTF-16, or lines that end in a bare CR. */
#include <stdlib.h>

#include "lib/base/utf8.h"
#include "lib/io/source.h"

enum { PROBE_SIZE = 64 << 10, UNMARKED_PROBE_SIZE = 64 };

enum encoding { BYTES_WITH_CR, UTF16_LITTLE, UTF16_BIG };

struct decoder {
    struct source source;
    struct source *below;
    enum encoding encoding;
    struct buffer decoded;
    size_t taken;
};

static uint32_t unit_at(struct span bytes, size_t at, enum encoding encoding) {
    uint32_t first = (unsigned char)bytes.data[at], second = (unsigned char)bytes.data[at + 1];
    return encoding == UTF16_BIG ? first << 8 | second : second << 8 | first;
}

/* Returns how many bytes it used. */
static size_t decode_utf16(struct decoder *self, struct span bytes) {
    size_t at = 0;
    for (; at + 2 <= bytes.size; at += 2) {
        uint32_t unit = unit_at(bytes, at, self->encoding);
        bool high = (unit & 0xFC00) == 0xD800, followed = at + 4 <= bytes.size;
        if (high && !followed && at)
            break;
        uint32_t low = high && followed ? unit_at(bytes, at + 2, self->encoding) : 0;
        if ((low & 0xFC00) == 0xDC00) {
            unit = 0x10000 + ((unit & 0x3FF) << 10 | (low & 0x3FF));
            at += 2;
        } else if ((unit & 0xF800) == 0xD800) {
            unit = UTF8_REPLACEMENT;
        }
        utf8_add(&self->decoded, unit);
    }
    return at;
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
        struct span bytes = source_peek(self->below, PROBE_SIZE);
        size_t used = self->encoding == BYTES_WITH_CR ? decode_line_ends(self, bytes)
                                                      : decode_utf16(self, bytes);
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
    buffer_deinit(&self->decoded);
    source_destroy(self->below);
    free(self);
}

/* Without a byte order mark, UTF-16 shows by starting with mostly Latin text. */
static bool is_utf16(struct span start, enum encoding encoding) {
    if (start.size >= 2 && unit_at(start, 0, encoding) == 0xFEFF)
        return true;
    start = span_head(start, UNMARKED_PROBE_SIZE);
    size_t latin = 0, units = start.size / 2;
    for (size_t i = 0; i < units; i++) {
        uint32_t unit = unit_at(start, i * 2, encoding);
        if (unit < '\t')
            return false;
        latin += unit <= 0xFF;
    }
    return latin * 2 > units && units > 1;
}

static bool has_bare_returns(struct span start) {
    return span_find(span_trim_end(start), '\r') && !span_find(start, '\n') &&
           !span_find(start, '\0') && !span_find(start, '\b');
}

struct source *source_decode_text(struct source *below) {
    struct span start = source_peek(below, PROBE_SIZE);
    enum encoding encoding = is_utf16(start, UTF16_LITTLE) ? UTF16_LITTLE
                             : is_utf16(start, UTF16_BIG)  ? UTF16_BIG
                                                           : BYTES_WITH_CR;
    if (encoding == BYTES_WITH_CR && !has_bare_returns(start))
        return NULL;
    struct decoder *self = xcalloc(1, sizeof *self);
    self->source = (struct source){.read = decode, .destroy = destroy};
    self->below = below;
    self->encoding = encoding;
    return &self->source;
}
