/*
 * Loads a profile from a pipe in the background, and shows what has come so far.
 *
 * The bytes are read twice. profile_load gives the result, which is therefore that of any other
 * program. A preview names the latest samples a few times a second, and only their sums are kept.
 */
#pragma once

#include "collapse/load/options.h"

/* How far back the latest samples go, by when they arrived. */
enum { FOLLOW_RECENT_SECONDS = 5 };

struct follow;

/* Whether PATHS is one input, and that is a pipe. */
bool follow_is_possible(const string_list *paths);

/*
 * Takes over standard input. MESSAGES belongs to other threads until follow_finish. A program that
 * ends before then must do so with _exit, as those cannot be stopped while they look up names.
 */
MUST_CHECK struct error *follow_start(struct follow **follow, const struct load_options *options,
                                      const char *path, struct messages *messages);

struct follow_status {
    uint64_t bytes;
    uint64_t version; /* It is 0 until there are samples, and changes whenever their sum does. */
    bool has_preview; /* The format is known, and its samples will show as they come. */
    bool has_new_notes;
    bool has_ended; /* follow_finish will not wait. */
};

struct follow_status follow_status(struct follow *follow, bool only_recent);

/*
 * Fills an empty PROFILE with all samples so far, or the latest. It has no runs, and no places in
 * code. As after profile_load, the caller applies the filters, and frees it even on failure.
 */
MUST_CHECK struct error *follow_sum(struct follow *follow, bool only_recent,
                                    struct profile *profile);

/* Appends what the preview last had to say, a line for each message. */
void follow_add_notes(struct follow *follow, struct buffer *out);

/* Waits for the end of the input, frees FOLLOW, and returns as profile_load does. */
MUST_CHECK struct error *follow_finish(struct follow *follow, struct profile *profile);
