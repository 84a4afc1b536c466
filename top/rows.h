/* What a row of the table stands for, and the row that each frame counts in. */
#pragma once

#include "lib/profile/functions.h"
#include "lib/source/sites.h"

enum row_kind { BY_FUNCTION, BY_DSO, BY_FILE, BY_LINE, BY_COMM };

/* As --by spells it. NULL after the last. */
const char *row_kind_name(size_t kind);

/* Fails, and says which flag adds it, if no frame has the fact that such rows need. */
MUST_CHECK struct error *rows_check(enum row_kind kind, const struct sites *sites,
                                    const char *option);

/* Leaves each stack only its root. It fails if the roots are functions. */
MUST_CHECK struct error *rows_reduce_to_commands(struct profile *profile);

/*
 * As functions_init. With BY_FUNCTION, a function is told apart by the library that its name hides,
 * which row_cut_library removes again.
 */
void rows_sum(struct functions *rows, const struct profile *profile, const struct sites *sites,
              enum row_kind kind, struct function_choice choice);
struct span row_cut_library(struct span *name);
