/* Each frame's part in a program, by the table of known code, and the function that it is of. */
#pragma once

#include "lib/explain/known_code.h"
#include "lib/profile/profile.h"

/* A walk over the stacks reads one for each frame, so it is small. */
struct frame_role {
    uint32_t function; /* The same for all its lines, tiers and inlined copies. */
    enum role role : 8;
    bool enters_kernel : 1;
    bool is_inlined : 1;
    bool has_no_name : 1;
    bool has_topic : 1;
    bool is_unknown : 1;
    bool is_main : 1;
    bool is_poor_holder : 1; /* What was inlined in it says more than it does. */
    bool ends_thread : 1; /* It marks a wait or a waker, and what follows is not this thread's. */
};

struct frame_words {
    struct span plain; /* The function as people call it, such as `write` for __GI___libc_write. */
    const char *topic; /* May be NULL. */
};

struct roles {
    struct frame_role *by_frame;
    struct frame_words *words; /* By frame. */
    id_list frames;            /* By function: one of its frames. */
    bool has_kernel;
};

void roles_init(struct roles *roles, const struct profile *profile);
void roles_deinit(struct roles *roles);

/* WORDS are separated by spaces. */
bool starts_with_any(struct span text, const char *words);

/* The file that the frame's code is in, without brackets. It is empty if that is not known. */
struct span frame_library(const struct frame *frame);
