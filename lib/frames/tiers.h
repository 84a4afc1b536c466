/*
 * A JIT compiles a function several times, and marks each tier in its name: `JS:*parse`,
 * `parse_[1]`, `parse-turbofan` or `Parse()[QuickJitted]`. flame/viewer/data/tiers.js has the same
 * rules.
 */
#pragma once

#include "lib/base/buffer.h"

/* A function's name without its tier is KIND followed by REST. */
struct untiered {
    struct span kind; /* V8's, as `JS:`, or empty. Its older words for a function are that too. */
    struct span rest;
};

struct untiered tiers_remove(struct span function);

/* Removes async-profiler's mark of interpreted or C1 code, which stands where a tag would. */
static inline bool tiers_cut_java_mark(struct span *name) {
    return name->size > SPAN("_[0]").size &&
           (span_eat_end(name, SPAN("_[0]")) || span_eat_end(name, SPAN("_[1]")));
}
