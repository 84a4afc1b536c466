/* With several runs: slower, not slower, or too noisy to tell. */
#pragma once

#include "diff/study.h"
#include "lib/report/table.h"

struct threshold {
    bool is_set;
    double value;
};

/* Adds the verdict to the table's summary and facts, and returns whether it is "slower". */
bool verdict_add(struct table *table, const struct study *study, struct threshold percent,
                 bool is_focused);

/* Says which runs were left out, or that one run a side does not show the spread. */
void verdict_add_runs(struct table *table, const struct study *study);
