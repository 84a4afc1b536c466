/*
 * The fast path for headings. Most differ from an earlier one only in some digits, so their numbers
 * can be read from where they stood in that one.
 */
#pragma once

#include "collapse/readers/perf_script/heading.h"

enum { MODEL_MOST_BYTES = 128 };

/* The last digits of a number, eight at most. Only those may change. */
struct model_number {
    uint64_t bytes; /* Selects them from the eight bytes that end with them. */
    uint32_t end;   /* Their end in the line. */
    uint32_t value; /* In the model's line. */
};

/* An empty line means that there is no model. The line is borrowed. */
struct heading_model {
    struct span line;
    struct heading heading;
    uint32_t source; /* For sample_sums. It starts as NO_ID. */

    bool is_mapped; /* The members below are set. */
    struct model_numbers {
        struct model_number pid, tid, cpu, seconds, fraction, period;
        uint64_t tick; /* The nanoseconds that the fraction's last digit counts. */
    } numbers;
    /* For each byte of a line: the least that it may be, and by how much it may be more. */
    uint8_t least[MODEL_MOST_BYTES];
    uint8_t leeway[MODEL_MOST_BYTES];
};

/* Makes a parsed line the model, or leaves none if it is not of the usual kind. */
void heading_model_set(struct heading_model *model, struct span line,
                       const struct heading *heading);

/*
 * Whether TEXT starts with a line like the model's, and so of the same size. The model's line must
 * be earlier in the same text.
 */
bool heading_model_fits(struct heading_model *model, struct span text);

/* For a line that fits, these give what heading_parse would. */
void heading_model_parse(const struct heading_model *model, const char *line,
                         struct heading *heading);
uint64_t heading_model_period(const struct heading_model *model, const char *line);
int32_t heading_model_pid(const struct heading_model *model, const char *line);
int32_t heading_model_tid(const struct heading_model *model, const char *line);
