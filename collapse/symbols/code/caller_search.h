/*
 * Finds the function that a walk of frame pointers skipped.
 *
 * While a leaf has no frame record, the frame pointer is still that of a function above it, the
 * owner, and the walk goes on at the owner's return address. The call before that address entered
 * the owner, or a function that led there by tail calls. So the candidates are the call's target
 * and all that it may jump to. Of those the owner is one that, while it has a record, makes a call
 * that may get to the leaf through code that has none. There is an answer only if all candidates
 * are known and just one is such.
 */
#pragma once

#include "collapse/symbols/code/code_file.h"
#include "lib/base/id_map.h"

/* The files of a process, in which the targets of its PLT slots are sought. */
struct code_process {
    uint64_t key; /* The same for processes that have the same files. */
    /* Gives the next file, which may be NULL, or returns false. *POSITION starts as `first`. */
    bool (*next_file)(void *context, const void **position, struct code_file **file);
    void *context;
    const void *first;
};

/* A function that the search has come to. */
struct visit {
    struct code_function *function;
    struct code_function *owner; /* Whose frame it runs in. That is itself, unless it is a part. */
};

typedef VECTOR(struct visit) visits;

/* A call that may have led to the leaf. */
struct call_site {
    struct visit in;
    uint64_t returns_to;
};

typedef VECTOR(struct call_site) call_sites;

/* All zeros is a new one. One thread at a time. */
struct caller_search {
    const struct code_process *process;
    struct code_function *leaf;
    visits candidates;
    visits reached;
    call_sites sites;
    call_sites callback_sites;
    uint64_t mark;

    struct id_map slot_keys;
    VECTOR(struct slot_targets) slots;
    VECTOR(struct code_function *) targets;
    code_exports exports;
};

void caller_search_deinit(struct caller_search *search);

/*
 * Starts a search from CALLED, the target of the call before the first return address, or NULL.
 * Returns false if not all candidates can be known.
 */
bool caller_search_start(struct caller_search *search, const struct code_process *process,
                         struct code_function *called);

bool caller_search_has_candidate(const struct caller_search *search,
                                 const struct code_function *function);
/* Whether the start came to a PLT slot. If not, it is the same in any process. */
bool caller_search_has_slot(const struct caller_search *search);

/*
 * Returns the owner, or NULL. `sites` then has its calls that may lead to LEAF, unless there
 * are more than MOST_SITES. Then it has some of them, and at least one more unless that is 0.
 */
struct code_function *caller_search_finish(struct caller_search *search, struct code_function *leaf,
                                           size_t most_sites);
