/*
 * A pattern as a list of steps, which are all followed at once. So a match takes at most the
 * name's length times the number of steps, and no memory but for the steps. The C library's
 * regexec can take gigabytes for a short pattern, which is too much for one that an input brings.
 */
#pragma once

#include "lib/base/names.h"

/* The characters of ASCII, and one that stands for all others. */
enum { OTHER_CHARACTER = 128, CHARACTERS };

struct character_set {
    bool has[CHARACTERS];
};

enum step_kind {
    STEP_CHARACTER, /* Takes one character of its set. */
    STEP_JUMP,
    STEP_FORK, /* Goes both to the next step and to the one that a jump would. */
    STEP_AT_START,
    STEP_AT_END,
};

struct step {
    enum step_kind kind;
    int32_t distance; /* Of a jump or fork, so that a stretch of steps can be moved and copied. */
    struct character_set set;
};

typedef VECTOR(struct step) step_list;

/* Fill in the steps and zero the rest. A name matches if it leads just past the last step. */
struct automaton {
    step_list steps;
    id_list pending;
    id_list waiting; /* The steps that want the next character. */
    VECTOR(bool) is_reached;
};

void automaton_deinit(struct automaton *automaton);

/* Whether the whole of NAME, which is UTF-8, matches. */
bool automaton_matches(struct automaton *automaton, struct span name);
