/*
 * Checks call frame information before libdw runs it. libdw makes room for any register number that
 * it meets, and copies all of that for each saved state, so a few damaged bytes can cost gigabytes.
 */
#pragma once

#include "collapse/symbols/cfi/frame_entry.h"

/* Whether the description of a function at OFFSET, with its common entry, needs little memory. */
bool frame_check_function(const struct frame_section *section, uint64_t offset);

/* The same for every function in the section. */
bool frame_check_all(const struct frame_section *section);
