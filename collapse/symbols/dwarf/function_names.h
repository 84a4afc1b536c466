/* The names of functions, which are spread over the entries that declare and define them. */
#pragma once

#include "collapse/symbols/dwarf/unit_cache.h"
#include "lib/base/arena.h"

/* The scope that stands for a class with no name. */
#define LAMBDA_SCOPE "{lambda}"

/* An entry that has children, as offsets in its unit. */
struct subtree {
    uint64_t start;
    uint64_t end;
};

/* The children of one entry that have children themselves, as a part of `subtrees`. */
struct child_list {
    size_t first;
    size_t end;
    bool is_read;
};

/* Set the first two members and zero the rest. */
struct function_names {
    struct unit_cache *units;
    struct arena *text;
    struct id_map list_ids; /* By the key of the first child. */
    VECTOR(struct child_list) lists;
    VECTOR(struct subtree) subtrees;
};

/* Frees what was remembered. The struct can then be used again. */
void function_names_clear(struct function_names *names);

/*
 * The linkage name of a function or an inlined call, or else its name with its scopes, or NULL. It
 * lives as long as the text and the sections do. *LACKS_SCOPES says that the function may have
 * scopes which the compiler left out.
 */
const char *function_names_find(struct function_names *names, struct entry function,
                                bool *lacks_scopes);

/* A key that is equal for all copies of one function, inlined or not. */
uint64_t function_names_identity(struct function_names *names, struct entry function);
