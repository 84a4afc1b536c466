/*
 * Tells apart different functions of one name, with no more of their place than that takes:
 * `run`, `run app.js`, `run app.js:12` or `run app.js:12:5`. What is ambiguous within one input is
 * so in all, which keeps their names comparable.
 */
#pragma once

#include "lib/profile/profile.h"

enum { SHORT_FORMS = 3 };

/* The sizes of a full name's shorter forms, in rising order. */
struct short_forms {
    size_t sizes[SHORT_FORMS];
};

/* Set is_one_input and zero the rest. */
struct namesakes {
    bool is_one_input;
    struct names full_names;
    VECTOR(struct short_forms) forms; /* By full name. */
    struct names ambiguous;
    struct names own_full_names; /* These two are of the current input. */
    struct names own_forms;
};

void namesakes_deinit(struct namesakes *namesakes);

/* Call it before the first function of each input. */
void namesakes_start_input(struct namesakes *namesakes);
/* The same, for an input whose frames need names before all of its functions are known. */
void namesakes_start_stream(struct namesakes *namesakes);
void namesakes_add(struct namesakes *namesakes, struct span full_name, struct short_forms forms);

/*
 * The name for a frame, once all functions of its input are added. With several inputs that is the
 * full one, which namesakes_settle shortens in the merged profile.
 */
struct span namesakes_spell(const struct namesakes *namesakes, struct span full_name);
void namesakes_settle(struct namesakes *namesakes, struct profile *profile);
