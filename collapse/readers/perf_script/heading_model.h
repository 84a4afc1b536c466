/*
 * The fast path for headings. Most differ from the one before only in some digits, so the fields
 * are where they were, and only those that changed need to be read.
 */
#pragma once

#include "collapse/readers/perf_script/heading.h"

enum { MODEL_MOST_BYTES = 128 };

/* An empty line means that there is no model. The line is borrowed. */
struct heading_model {
    struct span line;
    struct heading heading;
    /* For each byte of the line: the field that it is a digit of, and what it counts there. */
    uint8_t field[MODEL_MOST_BYTES];
    uint8_t power[MODEL_MOST_BYTES];
    bool mapped;
};

/* Makes a parsed line the model, or leaves none if it is not of the usual kind. */
void heading_model_set(struct heading_model *model, struct span line,
                       const struct heading *heading);

/*
 * If *TEXT starts with a line like the model's, takes it, gives what heading_parse would, and makes
 * it the model. The model's line must be earlier in the same text.
 */
bool heading_parse_like(struct heading_model *model, struct span *text, struct heading *heading);
