#include "lib/io/chunks.h"

#include <inttypes.h>

/* A chunk should still be in the core's own cache when it is parsed; see `make bench`. */
enum { DEFAULT_CHUNK_SIZE = 256 << 10 };

/* A claim takes more system calls than a read, so fewer and larger ones are faster. */
enum { DEFAULT_CLAIM_SIZE = 512 << 10 };

/* The end of a chunk is first sought in this part of it, and then in twice as much each time. */
enum { FIRST_TAIL_PART = 64 };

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

/* Reads the last SIZE bytes of the gap. If they are gone, the chunk becomes empty. */
static bool narrow_gap(const struct chunker *chunker, struct chunk *chunk, size_t size) {
    size_t left = chunk->gap_size -= size;
    if (input_read_postponed(chunker->input, chunk->text.data + chunk->gap_start + left, size,
                             chunk->gap_offset + left))
        return true;
    chunk->text.size = chunk->gap_size = 0;
    return false;
}

/* Where the last whole record after the gap ends, or 0. */
static size_t cut_after_gap(const struct chunker *chunker, const struct chunk *chunk) {
    struct span tail = span_skip(buffer_span(&chunk->text), chunk->gap_start + chunk->gap_size);
    span_cut(&tail, '\n');
    size_t whole = whole_records(chunker, span_head(tail, whole_lines(tail)));
    return whole ? (size_t)(tail.data - chunk->text.data) + whole : 0;
}

bool chunker_claim(struct chunker *chunker, struct chunk *chunk) {
    struct buffer *text = &chunk->text, *carried = &chunker->carried;
    size_t step = chunker->chunk_size ? chunker->chunk_size : DEFAULT_CLAIM_SIZE, whole = 0;
    if (carried->size > step || !input_postpone(chunker->input, step, &chunk->gap_offset))
        return chunker_next(chunker, chunk);
    input_show_progress(chunker->input);
    text->size = 0;
    /* That is room for whatever is carried, so the text is not moved while others wait. */
    buffer_reserve(text, 2 * step);
    buffer_add(text, buffer_span(carried));
    chunk->gap_start = text->size;
    chunk->gap_size = step;
    chunk->line_too_long = false;
    text->size += step;
    for (size_t size = step / FIRST_TAIL_PART + 1; !whole && chunk->gap_size; size *= 2) {
        if (!narrow_gap(chunker, chunk, MIN(size, chunk->gap_size)))
            return false;
        whole = cut_after_gap(chunker, chunk);
    }
    carried->size = 0;
    buffer_add(carried, span_skip(buffer_span(text), whole));
    text->size = whole;
    return whole || chunker_next(chunker, chunk);
}

void chunker_fill(const struct chunker *chunker, struct chunk *chunk) {
    if (chunk->gap_size)
        narrow_gap(chunker, chunk, chunk->gap_size);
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
