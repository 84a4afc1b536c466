/* Which nodes a search or a finding lights, and the frames that have them. */
#pragma once

#include "flame/browse/pane.h"
#include "lib/explain/explain.h"

enum { MOST_MATCHES = 1000 };

/*
 * As in the page, a whole name is taken literally. Other text is a pattern, which *IS_PATTERN then
 * says, or if that finds nothing a part of a name. MATCHES is by key.
 */
MUST_CHECK struct error *search_find_keys(const struct nodes *nodes, struct span text,
                                          bool ignores_case, bool *matches, bool *is_pattern);

/* IS_LIT is by node. */
void search_light_keys(const struct nodes *nodes, const bool *matches, bool *is_lit);
void search_light_finding(const struct nodes *nodes, const struct explanation *explanation,
                          uint32_t finding, bool *is_lit);

/* Appends a pattern that matches NAME and nothing else. */
void search_add_exact(struct buffer *out, struct span name);

/* Whether one of the frame's nodes is marked. */
bool search_has(const struct merged *frame, const bool *marks);

/*
 * The lit frame in the zoom that is the *NUMBERth from the widest down, leaving out those below
 * another. If there are fewer it is the last, and *NUMBER becomes their count.
 */
struct merged *search_find_match(struct pane *pane, const bool *is_lit, size_t *number);
