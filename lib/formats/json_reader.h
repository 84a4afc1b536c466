/*
 * Reads JSON as a stream, with YAJL. A table of rules gives a number, its role, to each value that
 * matters. All others are skipped, and the keys of an object may come in any order.
 */
#pragma once

#include "lib/io/input.h"

enum json_type { JSON_OBJECT, JSON_ARRAY, JSON_STRING, JSON_NUMBER, JSON_BOOLEAN, JSON_NULL };

/* The role of what holds the outermost value. A format numbers its own from JSON_FIRST_ROLE. */
enum { JSON_DOCUMENT, JSON_FIRST_ROLE, JSON_MOST_ROLES = 64 };

/* The role of a value that no rule names. Only the fast path sees it. */
enum { JSON_SKIPPED = JSON_MOST_ROLES };

/* A value with a known key must fit one of that key's rules, or be null. */
struct json_rule {
    int within;
    const char *key; /* NULL for the items of an array, and for the outermost value. */
    enum json_type type;
    int role;
};

struct json_format {
    const struct json_rule *rules; /* Those within one role stand together. */
    size_t rule_count;
    /* Takes a string, the digits of a number, or the start of an object or array, with no text. */
    struct error *(*take)(void *context, int role, struct span text);
    void (*close)(void *context, int role);
    /*
     * An optional fast path. TEXT starts at an item of the array ROLE. It takes any number of
     * whole items, each with its comma and with another item after it, and returns their size.
     */
    size_t (*take_items)(void *context, int role, struct span text);
    /* For a format whose keys may also hold anything else: a value that fits no rule is skipped. */
    bool skips_other_types;
};

/* Where reading stopped before the end of the document. CAUSE is NULL if it did not. */
struct json_stop {
    const char *cause;
    uint64_t offset;
    bool is_cut; /* Nothing was wrong but that the text ended. */
};

/* Fails on what passes a limit. Damage only sets STOP, and all before it has been taken. */
MUST_CHECK struct error *json_read(struct input *input, const struct json_format *format,
                                   void *context, struct json_stop *stop);

/* The same for a text in memory. Returns whether it is one whole object or array that fits. */
bool json_read_text(struct span text, const struct json_format *format, void *context);

/* The roles that have a value in START, the first bytes of an input, as a set of JSON_BIT. */
uint64_t json_survey(struct span start, const struct json_format *format);

#define JSON_BIT(role) (UINT64_C(1) << (role))

/* The value of a number's digits. Whole numbers of up to 64 bits are exact. */
long double json_number(struct span digits);

/* The same for an id or a position. Gives UINT32_MAX for any number that is none. */
uint32_t json_index(struct span digits);

/* After a stop: a warning if IS_USABLE says that what came before can be kept, or else an error. */
MUST_CHECK struct error *json_report_stop(const struct json_stop *stop, bool is_usable,
                                          const struct input *input);
