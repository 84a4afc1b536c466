#include "lib/io/chunks.h"

#include <inttypes.h>

/* A chunk should still be in the core's own cache when it is parsed; see `make bench`. */
enum { DEFAULT_CHUNK_SIZE = 256 << 10 };

void chunker_deinit(struct chunker *chunker) {
    buffer_deinit(&chunker->carried);
}

static size_t whole_lines(struct span text) {
    const char *newline = span_find_last(text, '\n');
    return newline ? (size_t)(newline + 1 - text.data) : 0;
}

static size_t whole_records(const struct chunker *chunker, struct span lines) {
    if (!chunker->cut || !lines.size)
        return lines.size;
    return chunker->cut(lines, chunker->context);
}

bool chunker_next(struct chunker *chunker, struct chunk *chunk) {
    struct buffer *text = &chunk->text;
    text->size = 0;
    buffer_add(text, buffer_span(&chunker->carried));
    chunker->carried.size = 0;
    size_t step = chunker->chunk_size ? chunker->chunk_size : DEFAULT_CHUNK_SIZE;
    for (size_t lines = whole_lines(buffer_span(text));;) {
        /* Doubling keeps the search linear. Stopping at the limit makes the check below exact. */
        size_t wanted = MIN(MAX(step, text->size), MAX_LINE + 1 - (text->size - lines));
        size_t got = input_read(chunker->input, buffer_reserve(text, wanted), wanted);
        text->size += got;
        input_show_progress(chunker->input);
        lines = whole_lines(buffer_span(text));
        chunk->line_too_long = text->size - lines > MAX_LINE;
        if (chunk->line_too_long || (input_is_live(chunker->input) ? !got : got < wanted)) {
            /* The last line of a cut stream may have lost digits, and would be a wrong count. */
            if (chunk->line_too_long || input_is_cut(chunker->input))
                text->size = lines;
            return false;
        }
        size_t whole = whole_records(chunker, span_head(buffer_span(text), lines));
        if (whole) {
            buffer_add(&chunker->carried, span_skip(buffer_span(text), whole));
            text->size = whole;
            return true;
        }
    }
}

struct error *chunk_check(const struct chunk *chunk, uint64_t last_line) {
    if (!chunk->line_too_long)
        return NULL;
    return error_at_line(error_create("a line is longer than the limit of 64 MiB"), last_line + 1);
}

struct error *error_at_line(struct error *error, uint64_t line) {
    if (!error)
        return NULL;
    char prefix[32];
    snprintf(prefix, sizeof prefix, "line %" PRIu64, line);
    return error_prefix(error, prefix);
}

bool line_reader_next(struct line_reader *reader, struct span *line) {
    if (!reader->rest.size && !reader->ended) {
        reader->ended = !chunker_next(&reader->chunker, &reader->chunk);
        reader->rest = buffer_span(&reader->chunk.text);
    }
    if (!reader->rest.size)
        return false;
    *line = span_cut(&reader->rest, '\n');
    reader->unfinished = span_end(*line) == reader->rest.data;
    reader->number++;
    return true;
}

struct error *line_reader_finish(struct line_reader *reader) {
    chunker_deinit(&reader->chunker);
    buffer_deinit(&reader->chunk.text);
    return chunk_check(&reader->chunk, reader->number);
}
