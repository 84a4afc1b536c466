/* Ties a document's ids to its nodes, and gives its samples their times and lines. */
#pragma once

#include "collapse/v8/functions.h"

/* Gives each call its parent. Each sample becomes the position of its node, or NO_ID. */
MUST_CHECK struct error *v8_samples_link(struct v8_document *document);

/*
 * Makes the times into timestamps that never go back, and drops any beyond the last sample. Call it
 * before v8_samples_link.
 */
MUST_CHECK struct error *v8_samples_find_times(struct v8_document *document);

/* The samples of a heap profile whose nodes are not in its tree. */
struct v8_strays {
    uint64_t count;
    weight_t weight;
    bool are_late; /* V8 took them while it copied the tree, which is not damage. */
};

struct v8_strays v8_samples_find_strays(const struct v8_document *document);

/* The nanoseconds from the profile's start to its end, or 0 if it does not tell. */
uint64_t v8_samples_duration(const struct v8_document *document);

/*
 * V8 counts how often a node was on each of its lines, but not in which samples. This adds a call
 * beside the node for each line, and deals the node's samples out to them in those proportions.
 */
void v8_samples_deal_to_lines(struct v8_document *document, struct v8_functions *functions);

/* The same where each sample has its own line. Call it after the above. */
void v8_samples_move_to_lines(struct v8_document *document, struct v8_functions *functions);
