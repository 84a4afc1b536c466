/* The lines of text around the graph. Each function appends one, which may be empty. */
#pragma once

#include "flame/browse/view.h"

/* The value that is shown, and its total. */
void words_add_title(struct buffer *out, const struct view *view);

/* How the view differs from the whole graph. */
void words_add_notes(struct buffer *out, const struct view *view, const struct state *state);

/* What a differential's colours and widths follow, and what vanished. */
void words_add_differential(struct buffer *out, const struct view *view, const struct state *state);

void words_add_name(struct buffer *out, const struct view *view, const struct state *state);
void words_add_numbers(struct buffer *out, const struct view *view, const struct state *state);

/* The search or the finding, and what it matched. */
void words_add_search(struct buffer *out, const struct view *view, const struct state *state);
