/*
 * The look-up of a location whose frames the input gives. Its file only adds to them, and only if
 * it has the given function at the given address, so a file that was rebuilt gives no wrong names.
 */
#pragma once

#include "collapse/locations/frame_finder.h"
#include "collapse/locations/locations.h"

/*
 * The address to look up in BINARY's DWARF, or 0 if the function is not there. *BIAS starts at 0
 * for each binary, and keeps what last turned an address in memory into the file's.
 */
uint64_t given_source_address(const struct locations *locations, const struct address *address,
                              struct binary *binary, uint64_t *bias);

/* Appends the frames, leaf first. From SOURCE one alone gets its inlined calls, a group its lines.
 */
void given_add_frames(const struct locations *locations, const struct address *address,
                      struct frame_finder *finder, struct source_stack source, id_list *frames);
