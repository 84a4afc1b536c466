/*
 * Which functions changed against the rest of the program. A machine that is slow for a whole run
 * slows every function alike, so the functions that kept their proportions measure its speed.
 */
#pragma once

#include "diff/runs/run_totals.h"
#include "lib/profile/functions.h"

/* The change in a weight for each run, at the speed of the baseline's machine. */
struct rest_change {
    bool is_tried; /* Light functions are not, and have nothing else. */
    bool has_rest; /* What has none beside it, such as `main`, is compared as it was measured. */
    double amount;
    double margin; /* The intervals of all that were tried hold together, with 95% confidence. */
    bool is_beyond_noise;
};

struct function_change {
    struct rest_change self;
    struct rest_change total;
};

struct against_rest {
    struct function_change *by_function;
    struct rest_change total; /* Of the whole profile, if the rest has not changed. */
    double after_speed;       /* How much longer the rest took in AFTER's mean run, as a factor. */
    double dispersion;        /* A typical function's variance between runs, divided by its mean. */
};

/* The profile's runs say what each input gave to each stack, and their threads are the inputs. */
void against_rest_init(struct against_rest *rest, const struct profile *profile,
                       const struct functions *functions, const struct run_totals *totals,
                       double sample_weight);
void against_rest_deinit(struct against_rest *rest);

static inline bool rest_change_grew(struct rest_change change) {
    return change.is_beyond_noise && change.amount > 0;
}
