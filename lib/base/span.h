/* A borrowed run of bytes, which need not end in a NUL. Nothing here depends on the locale. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct span {
    const char *data;
    size_t size;
};

#define SPAN(literal) ((struct span){"" literal, sizeof(literal) - 1})

/* The arguments of printf's "%.*s". */
#define SPAN_ARGS(span) (int)(span).size, (span).data

static inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline bool is_letter(char c) {
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static inline bool is_hex_digit(char c) {
    return is_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'f');
}

static inline bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\r';
}

static inline struct span span_of(const char *text) {
    return (struct span){text, strlen(text)};
}

static inline struct span span_between(const char *start, const char *end) {
    return (struct span){start, (size_t)(end - start)};
}

static inline const char *span_end(struct span span) {
    return span.data + span.size;
}

static inline struct span span_head(struct span span, size_t size) {
    return (struct span){span.data, size < span.size ? size : span.size};
}

/* SIZE is at most the span's size. */
static inline struct span span_skip(struct span span, size_t size) {
    return (struct span){span.data + size, span.size - size};
}

/* The last byte, or NUL for an empty span. */
static inline char span_last(struct span span) {
    return (char)(span.size ? span.data[span.size - 1] : '\0');
}

static inline bool span_equal(struct span a, struct span b) {
    return a.size == b.size && (!a.size || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool span_starts(struct span span, struct span prefix) {
    return span_equal(span_head(span, prefix.size), prefix);
}

static inline bool span_ends(struct span span, struct span suffix) {
    return span.size >= suffix.size && span_equal(span_skip(span, span.size - suffix.size), suffix);
}

/* Removes the prefix if it is there, and says whether it was. */
static inline bool span_eat(struct span *span, struct span prefix) {
    if (!span_starts(*span, prefix))
        return false;
    *span = span_skip(*span, prefix.size);
    return true;
}

static inline bool span_eat_end(struct span *span, struct span suffix) {
    if (!span_ends(*span, suffix))
        return false;
    span->size -= suffix.size;
    return true;
}

static inline const char *span_find(struct span span, char c) {
    return span.size ? memchr(span.data, c, span.size) : NULL;
}

static inline const char *span_find_last(struct span span, char c) {
    return span.size ? memrchr(span.data, c, span.size) : NULL;
}

/* As memmem, which takes longer to prepare than this takes to search a name. */
const char *span_search(struct span span, struct span part);

static inline struct span span_trim_start(struct span span) {
    while (span.size && is_blank(span.data[0]))
        span = span_skip(span, 1);
    return span;
}

static inline struct span span_trim_end(struct span span) {
    while (is_blank(span_last(span)))
        span.size--;
    return span;
}

static inline struct span span_trim(struct span span) {
    return span_trim_start(span_trim_end(span));
}

/* Removes the text up to the first SEPARATOR, or all of it, and returns it without that byte. */
static inline struct span span_cut(struct span *rest, char separator) {
    const char *found = span_find(*rest, separator);
    struct span piece = found ? span_between(rest->data, found) : *rest;
    *rest = span_skip(*rest, piece.size + (found != NULL));
    return piece;
}

/* Removes and returns the first or the last blank-separated word, which is empty at the end. */
struct span span_cut_word(struct span *rest);
struct span span_cut_last_word(struct span *rest);

/* Orders by unsigned bytes, a prefix first. */
int span_compare(struct span a, struct span b);

/* Whether the span is not empty and every byte passes the test. */
static inline bool span_all(struct span span, bool (*test)(char)) {
    for (size_t i = 0; i < span.size; i++)
        if (!test(span.data[i]))
            return false;
    return span.size > 0;
}

struct span span_basename(struct span path);

/* These take the whole span or fail. The hexadecimal one allows a leading 0x. */
bool span_to_decimal(struct span span, uint64_t *value);
bool span_to_hex(struct span span, uint64_t *value);

/* How many bytes at their ends A and B have in common. */
size_t span_shared_end(struct span a, struct span b);
