/* The stackfold that another program runs on an input that is not folded text: both of its sides.
 */
#pragma once

#include <sys/types.h>

#include "lib/base/string_list.h"
#include "lib/io/messages.h"

struct fold_request {
    const char *path;           /* What the child opens, or NULL if it reads the descriptor. */
    int descriptor;             /* It becomes the child's standard input, and stays open here. */
    const char *name;           /* What messages call the input. */
    const char *const *options; /* It ends with NULL. */
    const string_list *given_options; /* Those of the command line. */
    bool no_diff;
    const struct messages *messages; /* The child is as quiet and as strict. */
};

/* Runs the stackfold beside this program. The caller reads and closes *OUTPUT, and then waits. */
MUST_CHECK struct error *fold_child_start(const struct fold_request *request, pid_t *child,
                                          int *output);

/* Returns whether the child succeeded. If it did not, it has said why. */
bool fold_child_wait(pid_t child);

/* stackfold calls this first. If it is such a child, it takes on what its parent asked, and returns
 * true. It must then write its result with packed_write. */
bool fold_child_join_parent(void);
