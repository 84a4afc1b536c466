/*
 * Where in a function the frame pointer points to the function's own frame record. libdw could say
 * so too, but it runs a function's rules anew for each address, for all registers.
 */
#pragma once

#include "collapse/symbols/cfi/frame_entry.h"
#include "lib/base/alloc.h"

enum frame_state { RECORD_UNKNOWN, RECORD_ABSENT, RECORD_PRESENT };

struct frame_change {
    uint32_t from; /* An offset in the function. */
    enum frame_state state;
};

typedef VECTOR(struct frame_change) frame_changes;

/* Appends the changes in order, the first at offset 0. */
void frame_states_read(frame_changes *changes, struct frame_program program, bool is_aarch64);

/* CHANGES holds COUNT, which is at least 1. */
enum frame_state frame_state_at(const struct frame_change *changes, size_t count, uint64_t offset);
