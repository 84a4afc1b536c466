/*
 * The tables of a Firefox profile, by column. Gecko's form lists rows under a schema, and the
 * processed form lists columns. Later versions move tables from each thread to the whole profile.
 */
#pragma once

#include <math.h>

#include "lib/base/names.h"
#include "lib/formats/json_reader.h"

enum firefox_column {
    COLUMN_SAMPLE_STACK,
    COLUMN_SAMPLE_TIME, /* In milliseconds. */
    COLUMN_SAMPLE_TIME_DELTA,
    COLUMN_SAMPLE_WEIGHT,
    COLUMN_SAMPLE_CPU, /* What its thread has used since the sample before. */
    COLUMN_STACK_FRAME,
    COLUMN_STACK_PREFIX,
    COLUMN_STACK_PREFIX_OFFSET,
    COLUMN_FRAME_LOCATION, /* Gecko's one text for all that the next columns hold. */
    COLUMN_FRAME_FUNCTION,
    COLUMN_FRAME_ADDRESS,
    COLUMN_FRAME_LIBRARY,
    COLUMN_FRAME_INLINE_DEPTH,
    COLUMN_FRAME_LINE,
    COLUMN_FUNCTION_NAME,
    COLUMN_FUNCTION_IS_SCRIPT,
    COLUMN_FUNCTION_RESOURCE,
    COLUMN_FUNCTION_FILE,
    COLUMN_FUNCTION_SOURCE,
    COLUMN_FUNCTION_LINE,
    COLUMN_FUNCTION_COLUMN,
    COLUMN_RESOURCE_LIBRARY,
    COLUMN_SOURCE_FILE,
    FIREFOX_COLUMNS
};

/* A null is NAN. */
typedef VECTOR(double) firefox_cells;

struct firefox_library {
    uint64_t start, end, offset; /* In the memory of its process. */
    struct span path, debug_name, breakpad_id, code_id;
};

/* A process or a thread. The first part is the whole profile, and its first process too. */
struct firefox_part {
    uint32_t parent; /* The first part is its own. */
    bool is_whole;
    firefox_cells columns[FIREFOX_COLUMNS];
    id_list strings;
    VECTOR(struct firefox_library) libraries;
    struct span name, process_name, pid, tid, weight_type;
    double start_time; /* Of a process, in milliseconds since 1970. Its times count from it. */
};

/* All zeros is an empty document. */
struct firefox_document {
    VECTOR(struct firefox_part) parts;
    struct names texts;
    struct span gecko_version, processed_version, time_unit, cpu_unit;
    bool is_processed;
    struct json_stop stop;
};

/* Fails on a version that is not known. Call firefox_document_deinit even then. */
MUST_CHECK struct error *firefox_document_read(struct firefox_document *document,
                                               struct input *input);
void firefox_document_deinit(struct firefox_document *document);

bool firefox_document_recognise(struct span start);

/* Whether the address of a caller is the one after its call, and not a byte of the call. */
bool firefox_has_return_addresses(const struct firefox_document *document);

/* The position that a cell holds, or NO_ID if it is null or negative. */
static inline uint32_t firefox_position(double cell) {
    return cell >= 0 ? (uint32_t)fmin(cell, NO_ID - 1) : NO_ID;
}

/* A cell of the part's own column or, if it has none, of the profile's. NAN if there is none. */
static inline double firefox_cell(const struct firefox_document *document,
                                  const struct firefox_part *part, enum firefox_column column,
                                  uint32_t row) {
    const firefox_cells *cells =
        &(part->columns[column].count ? part : document->parts.items)->columns[column];
    return row < cells->count ? cells->items[row] : NAN;
}

/* The string that a cell names, which is empty if there is none. */
struct span firefox_string(const struct firefox_document *document, const struct firefox_part *part,
                           double cell);
