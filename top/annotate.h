/* --annotate: the source of some functions, with the share of each line. */
#pragma once

#include "lib/source/line_sums.h"
#include "lib/source/source.h"
#include "top/shares.h"

struct annotation {
    const struct function_part *parts;
    size_t count;
    struct sources *sources;
    const struct shares_style *style;
};

/* Appends a listing for people, without the stretches that are cold. */
void annotate_list(const struct annotation *annotation, struct buffer *out);

/* Gives TABLE a row for each line that has weight. */
void annotate_tabulate(const struct annotation *annotation, struct table *table);
