/* Causes in groups, each of which may become a finding. Every cause is in one group. */
#pragma once

#include "lib/base/id_map.h"
#include "lib/explain/causes.h"

struct group {
    enum cause_kind kind; /* Locking is with contention, if any. */
    uint32_t function;    /* That all its causes are in or come from, or NO_ID. */
    struct span topic;    /* What they all do, or the system call's name. It may be empty. */
    bool is_wait;
    bool is_spread;
    weight_t weight;
    id_list causes;
};

struct groups {
    const struct causes *causes;
    VECTOR(struct group) list; /* The heaviest is first. */
    struct names topics;
    struct id_map keys;
};

void groups_init(struct groups *groups, const struct causes *causes);
void groups_deinit(struct groups *groups);

/* A group's weight, divided by some id. */
struct part {
    uint32_t id;
    weight_t weight;
};

/* The heaviest is first. */
typedef VECTOR(struct part) part_list;

/* Gives a cause's id, or NO_ID to leave it out. */
typedef uint32_t part_chooser(const struct causes *causes, const struct cause_key *key,
                              uint32_t argument);

/* The caller frees the items. There is always room for a first one, which is NO_ID if none. */
part_list group_divide(const struct causes *causes, const struct group *group, part_chooser *choose,
                       uint32_t argument);

/* Chooses the function of the frame at the offset ARGUMENT in the key. */
part_chooser by_function_at;
#define BY_FUNCTION_OF(member) by_function_at, offsetof(struct cause_key, member)
