/* The findings that say how far a profile can be trusted, and how to record a better one. */
#pragma once

#include "lib/explain/wording.h"

/* From these percentages on, the other findings may be wrong. */
enum { UNKNOWN_PERCENT = 20, BROKEN_PERCENT = 30 };

/* Appends why there are too few samples to trust the shares, with the remedy, if that is so. */
bool trust_check_samples(const struct profile *profile, struct buffer *out);

/* Whether the frame is a C function of the Python interpreter, whose stacks have another remedy. */
bool trust_is_in_python(const struct frame *frame);
const char *trust_stack_remedy(bool is_python);

/* The loader's largest doubt of that kind, or NULL. */
const struct doubt *trust_find_doubt(const struct messages *messages, enum doubt_kind kind);

/* Each writes the wording's finding, and says whether that is worth telling. */
bool trust_describe_samples(const struct wording *wording, const struct messages *messages);
bool trust_describe_stacks(const struct wording *wording, const struct messages *messages);

/* The wording's group is that of the code with no names. */
void trust_describe_names(const struct wording *wording, const struct messages *messages);
