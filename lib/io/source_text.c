/* A layer for text as Windows and spreadsheets save it: UTF-16, or lines that end in a bare CR. */
#include <iconv.h>
#include <stdlib.h>

#include "lib/io/source.h"

enum { PROBE_SIZE = 64 << 10 };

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

/* Returns how many bytes it used, which is 0 if they start with no whole and valid character. */
static size_t decode_utf16(struct decoder *self, struct span bytes) {
    size_t left = bytes.size, room = 2 * bytes.size;
    char *from = (char *)bytes.data, *to = buffer_reserve(&self->decoded, room);
    iconv(self->converter, &from, &left, &to, &room);
    self->decoded.size = (size_t)(to - self->decoded.data);
    return bytes.size - left;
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
        size_t used = self->is_utf16 ? decode_utf16(self, bytes) : decode_line_ends(self, bytes);
        source_skip(self->below, used);
        if (!self->decoded.size)
            *damage =
                used < bytes.size ? "the UTF-16 text is cut off or damaged" : self->below->damage;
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

static bool has_bare_returns(struct span start) {
    return span_find(span_trim_end(start), '\r') && !span_find(start, '\n') &&
           !span_find(start, '\0') && !span_find(start, '\b');
}

struct source *source_decode_text(struct source *below) {
    struct span start = source_peek(below, PROBE_SIZE);
    bool has_mark = span_starts(start, SPAN("\xff\xfe")) || span_starts(start, SPAN("\xfe\xff"));
    if (!has_mark && !has_bare_returns(start))
        return NULL;
    struct decoder *self = xcalloc(1, sizeof *self);
    self->source = (struct source){.read = decode, .destroy = destroy};
    self->below = below;
    if (has_mark) {
        self->converter = iconv_open("UTF-8", "UTF-16");
        self->is_utf16 = (intptr_t)self->converter != -1;
        self->source.ended = !self->is_utf16;
        self->source.damage = self->is_utf16 ? NULL : SOURCE_NO_CONVERTER;
    }
    return &self->source;
}
