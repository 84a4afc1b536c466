/* Each frame's part in a program, by the table of known code, and the function that it is of. */
#pragma once

#include "lib/explain/known_code.h"
#include "lib/profile/profile.h"

struct frame_role {
    enum role role;
    const char *topic;
    struct span plain; /* The function as people call it, such as `write` for __GI___libc_write. */
    uint32_t function; /* The same for all its lines, tiers and inlined copies. */
    bool enters_kernel;
    bool is_inlined;
    bool has_no_name;
    bool ends_thread; /* It marks a wait or a waker, and what follows is not this thread's. */
};

struct roles {
    struct frame_role *by_frame;
    id_list frames; /* By function: one of its frames. */
    bool has_kernel;
};

void roles_init(struct roles *roles, const struct profile *profile);
void roles_deinit(struct roles *roles);

/* WORDS are separated by spaces. */
bool starts_with_any(struct span text, const char *words);

/* The file that the frame's code is in, without brackets. It is empty if that is not known. */
struct span frame_library(const struct frame *frame);
