/* The phrases that findings are made of. */
#pragma once

#include "lib/explain/groups.h"
#include "lib/report/findings.h"

/* A finding that is being written. */
struct wording {
    const struct causes *causes;
    const struct group *group;
    struct finding *finding;
    const char *input_words;
};

/* Appends `41%`. Only all is 100%, and only nothing 0%. */
void add_percent(struct buffer *out, weight_t part, weight_t whole);

/* Appends a clause with a capital letter and a full stop. */
void add_sentence(struct buffer *out, const char *clause);

/* Gives the finding its weight, and starts its text with `41% (1.2 s) `. */
void wording_start(const struct wording *wording, weight_t weight);

/* Each appends a function's name. With a frame, its file and line follow if they are known. */
void wording_add_function(const struct wording *wording, struct buffer *out, uint32_t function);
void wording_add_frame(const struct wording *wording, struct buffer *out, uint32_t frame);

/* Names the finding's function. */
void wording_blame(const struct wording *wording, uint32_t function);

/* Starts a further sentence of the evidence, and returns that. */
struct buffer *wording_evidence(const struct wording *wording, const char *start);

/* Adds to the evidence `HEADING: a 60%, b 30%.` for the first few PARTS, which are functions. */
void wording_list_functions(const struct wording *wording, const char *heading,
                            const struct part *parts, size_t count, weight_t whole);

/* Adds OPTION to the next command, with a pattern for the function unless that is NO_ID. */
void wording_suggest(const struct wording *wording, const char *option, uint32_t function);

/* Completes the next command. */
void wording_end(const struct wording *wording);
