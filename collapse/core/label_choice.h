/* --label: which samples are kept for their labels, and which labels become root frames. */
#pragma once

#include "collapse/core/sample.h"
#include "lib/base/string_list.h"
#include "lib/io/messages.h"

/* A message names this many keys, and this many values of each. */
enum { LABELS_SHOWN = 8 };

struct wanted_label {
    struct span key;
    struct span value;
    bool has_value; /* It selects samples. Without a value it adds a root frame. */
    bool has_matched;
};

/* The first values that a key had. One more than is shown tells that there are others. */
struct seen_values {
    uint32_t ids[LABELS_SHOWN + 1];
    uint32_t count;
};

struct label_choice {
    bool is_used;
    VECTOR(struct wanted_label) wanted;
    struct names keys;
    struct names values;
    VECTOR(struct seen_values) seen; /* By key. */
    struct buffer text;
    uint64_t left_out;
};

/*
 * TEXTS holds each --label, and is borrowed. With LISTS, labels are noticed even if it is empty.
 * Needs label_choice_deinit even if it fails.
 */
MUST_CHECK struct error *label_choice_init(struct label_choice *choice, const string_list *texts,
                                           bool lists);
void label_choice_deinit(struct label_choice *choice);

/* Whether the sample has one of the wanted values of each key that has any. */
bool label_choice_test(struct label_choice *choice, const struct sample *sample);

/*
 * The root frame that the --label at POSITION gives the sample, or an empty text. It lasts until
 * the next call.
 */
struct span label_choice_frame(struct label_choice *choice, size_t position,
                               const struct sample *sample);

/* After the last sample: tells of the keys and values that matched nothing. */
void label_choice_report(const struct label_choice *choice, struct messages *messages);

/* After the last sample: tells which labels there are, if any. */
void label_choice_list(const struct label_choice *choice, struct messages *messages);
