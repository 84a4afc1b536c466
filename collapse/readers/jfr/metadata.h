/*
 * A chunk's types. Ids and layouts differ between producers and versions, so types and fields are
 * known only by their names.
 */
#pragma once

#include "collapse/readers/jfr/bytes.h"
#include "lib/base/id_map.h"
#include "lib/base/names.h"

/* The fields that are read, in whichever type they are. */
enum jfr_role {
    ROLE_NONE,
    ROLE_START_TIME,
    ROLE_THREAD,
    ROLE_SUBJECT, /* The thread that an event is about, which another may have written. */
    ROLE_STACK,
    ROLE_STATE,
    ROLE_DURATION,
    ROLE_AMOUNT,
    ROLE_ADDRESS,
    ROLE_TLAB_SIZE,
    ROLE_TIME_SPAN,
    ROLE_CLASS,
    ROLE_TRUNCATED,
    ROLE_FRAMES,
    ROLE_METHOD,
    ROLE_LINE,
    ROLE_TYPE,
    ROLE_NAME,
    ROLE_VALUE,
    ROLE_PACKAGE,
    ROLE_MODULE,
    ROLE_OS_NAME,
    ROLE_OS_ID,
    ROLE_JAVA_ID,
    ROLE_TYPE_ID,
    ROLE_COUNT,
};

/* How a value is stored. A key into a pool is a FORM_LONG. */
enum jfr_form { FORM_LONG, FORM_INT, FORM_BYTE, FORM_FLOAT, FORM_DOUBLE, FORM_STRING, FORM_FIELDS };

struct jfr_field {
    uint32_t type;
    enum jfr_role role;
    enum jfr_form form;
    bool is_key;
    bool is_array;
    uint32_t unit; /* Of a span of time, in nanoseconds, or 0 for ticks. */
};

struct jfr_type {
    struct span name;
    enum jfr_form form;
    struct jfr_field *fields;
    uint32_t field_count;
    bool is_all_numbers; /* It has fields, and each is one FORM_LONG or FORM_INT. */
};

enum { JFR_MOST_NESTING = 32, JFR_MOST_FIELDS = 4096, JFR_LARGEST_METADATA = 16 << 20 };

/* All zeros has no types. */
struct jfr_metadata {
    struct id_map ids; /* From a type's id in the file to its position. */
    VECTOR(struct jfr_type) types;
    VECTOR(struct jfr_field) fields;
    struct buffer texts;
};

void jfr_metadata_deinit(struct jfr_metadata *metadata);

/* Reads the body of a metadata event into an empty METADATA. Returns NULL, or what is wrong. */
const char *jfr_metadata_read(struct jfr_metadata *metadata, struct jfr_cursor body);

/* The position of the type with that name, or NO_ID. */
uint32_t jfr_metadata_find(const struct jfr_metadata *metadata, const char *name);

/* NULL if the type has none. */
const struct jfr_field *jfr_type_field(const struct jfr_type *type, enum jfr_role role);

/* The type whose pool that field is a key into, or NO_ID. */
uint32_t jfr_type_pool(const struct jfr_type *type, enum jfr_role role);
