#include "collapse/readers/chrome/compact.h"

#include <endian.h>

#include "collapse/readers/chrome/document.h"
#include "collapse/v8/compact.h"

enum { MOST_DEPTH = 32, STRIDE = 16 };

typedef unsigned char bytes __attribute__((vector_size(STRIDE)));

/*
 * Each function here takes the position of what it reads, and returns the one after it, or NULL if
 * it is not there. Any position up to END may be looked at, with the STRIDE bytes from there.
 */
static inline const char *skip_space(const char *at, const char *end) {
    while ((unsigned char)*at <= ' ' && at < end &&
           (*at == ' ' || *at == '\n' || *at == '\t' || *at == '\r'))
        at++;
    return at;
}

/* Stops at a quote, a backslash or a control character. */
static inline const char *skip_letters(const char *at, const char *end) {
    for (; at < end; at += STRIDE) {
        bytes text;
        uint64_t halves[2];
        memcpy(&text, at, STRIDE);
        text = (bytes)((text == '"') | (text == '\\') | (text < ' '));
        memcpy(halves, &text, STRIDE);
        if (halves[0] | halves[1]) {
            at += halves[0] ? __builtin_ctzll(le64toh(halves[0])) / 8
                            : 8 + __builtin_ctzll(le64toh(halves[1])) / 8;
            break;
        }
    }
    return MIN(at, end);
}

static inline const char *skip_string(const char *at, const char *end, bool may_escape) {
    for (at = skip_letters(at + 1, end); at < end; at = skip_letters(at + 2, end)) {
        if (*at == '"')
            return at + 1;
        bool is_unicode = at[1] == 'u' && span_all((struct span){at + 2, 4}, is_hex_digit);
        if (!may_escape || *at != '\\' || !(is_unicode || span_find(SPAN("\"\\/bfnrt"), at[1])))
            break;
    }
    return NULL;
}

static inline const char *skip_digits(const char *at, const char *end) {
    const char *start = at;
    while (at < end && is_digit(*at))
        at++;
    return at > start ? at : NULL;
}

static inline const char *skip_number(const char *at, const char *end) {
    at += *at == '-';
    at = *at == '0' ? at + 1 : skip_digits(at, end);
    if (at && *at == '.')
        at = skip_digits(at + 1, end);
    if (at && (*at | 0x20) == 'e')
        at = skip_digits(at + 1 + (at[1] == '-' || at[1] == '+'), end);
    return at && at < end ? at : NULL;
}

static inline const char *skip_scalar(const char *at, const char *end) {
    if (*at == '"')
        return skip_string(at, end, true);
    if (*at <= '9')
        return skip_number(at, end);
    size_t size = !memcmp(at, "false", 5)                            ? 5
                  : !memcmp(at, "true", 4) || !memcmp(at, "null", 4) ? 4
                                                                     : 0;
    return size && at + size < end ? at + size : NULL;
}

/* Reads up to the value. */
static inline const char *read_key(const char *at, const char *end, struct span *key) {
    const char *after = *at == '"' ? skip_string(at, end, false) : NULL;
    if (!after)
        return NULL;
    *key = span_between(at + 1, after - 1);
    at = skip_space(after, end);
    return *at == ':' && at < end ? skip_space(at + 1, end) : NULL;
}

static inline bool is(struct span key, struct span word) {
    return key.size == word.size && memcmp(key.data, word.data, word.size) == 0;
}

static inline int field_of_event(struct span key) {
    return is(key, SPAN("ph"))     ? CHROME_PHASE
           : is(key, SPAN("ts"))   ? CHROME_TIME
           : is(key, SPAN("pid"))  ? CHROME_PID
           : is(key, SPAN("tid"))  ? CHROME_TID
           : is(key, SPAN("cat"))  ? CHROME_CATEGORY
           : is(key, SPAN("dur"))  ? CHROME_DURATION
           : is(key, SPAN("name")) ? CHROME_NAME
           : is(key, SPAN("tdur")) ? CHROME_CPU_DURATION
                                   : -1;
}

static inline int field_of_args(struct span key) {
    return is(key, SPAN("detail")) ? CHROME_DETAIL : is(key, SPAN("avg ms")) ? CHROME_AVERAGE : -1;
}

static inline const char *read_field(const char *at, const char *end, struct span *field) {
    bool is_text = *at == '"';
    const char *after = is_text ? skip_string(at, end, false) : skip_number(at, end);
    if (after)
        *field = span_between(at + is_text, after - is_text);
    return after;
}

/* Reads any value, and takes it for an event. */
static const char *read_value(const char *at, const char *end, struct span *fields) {
    char closers[MOST_DEPTH + 1] = "";
    bool is_in_args = false;
    for (int depth = 0;;) {
        int field = -1;
        if (closers[depth] == '}') {
            struct span key;
            if (!(at = read_key(at, end, &key)))
                return NULL;
            if (depth == 1) {
                field = field_of_event(key);
                is_in_args = is(key, SPAN("args"));
            } else if (depth == 2 && is_in_args) {
                field = field_of_args(key);
            }
        }
        if (*at == '{' || *at == '[') {
            if (depth == MOST_DEPTH || at == end)
                return NULL;
            closers[++depth] = *at == '{' ? '}' : ']';
            at = skip_space(at + 1, end);
            if (*at != closers[depth])
                continue;
        } else {
            at = field < 0 ? skip_scalar(at, end) : read_field(at, end, &fields[field]);
            if (!at)
                return NULL;
            at = skip_space(at, end);
        }
        for (; depth && *at == closers[depth] && at < end; depth--)
            at = skip_space(at + 1, end);
        if (!depth)
            return at;
        if (*at != ',' || at == end)
            return NULL;
        at = skip_space(at + 1, end);
    }
}

/* YAJL would not notice a comma before the end of the array, as it has not seen that comma. */
static const char *skip_comma(const char *at, const char *end) {
    if (!at || *at != ',' || at == end)
        return NULL;
    at = skip_space(at + 1, end);
    return at < end && *at != ']' ? at : NULL;
}

static const char *take_event(struct chrome_document *document, const char *at, const char *end) {
    struct chrome_event event;
    for (size_t i = 0; i < CHROME_FIELD_COUNT; i++)
        event.fields[i] = SPAN("");
    at = *at == '{' ? skip_comma(read_value(at, end, event.fields), end) : NULL;
    if (!at || !chrome_event_is_plain(&event))
        return NULL;
    chrome_document_add(document, &event);
    return at;
}

size_t chrome_compact_take_items(void *context, int role, struct span text) {
    struct chrome_document *document = context;
    if (role == V8_SAMPLES || role == V8_DELTAS)
        return v8_compact_take_items(&document->profiles.document, role, text);
    bool is_unused =
        role == JSON_SKIPPED || (role == CHROME_LINES && !document->profiles.document.keeps_lines);
    if ((role != CHROME_EVENTS && !is_unused) || text.size <= 2 * (size_t)STRIDE)
        return 0;
    const char *end = span_end(text) - STRIDE, *taken = text.data;
    for (const char *at = skip_space(taken, end);
         (at = is_unused ? skip_comma(skip_number(at, end), end) : take_event(document, at, end));)
        taken = at;
    return (size_t)(taken - text.data);
}
