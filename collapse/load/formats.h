/* The formats that are read. A new one is a folder in collapse/readers, and a row in formats.c.
 */
#pragma once

#include "collapse/load/options.h"

/* NULL after the last. */
const char *format_name(size_t position);

/* Whether PATH is a regular file with snapshots of a heap. It may set *ORDER, to sort those by. */
bool format_is_snapshot(const struct load_options *options, const char *path, uint64_t *order);

/*
 * Reads one input, in the format that the options force or else the one that its content shows.
 * Several PATHS are a series of snapshots. *HAS_SNAPSHOTS says whether the sum has any so far.
 */
MUST_CHECK struct error *format_read(const struct load_options *options,
                                     struct collector *collector, struct pairs *pairs,
                                     string_list paths, bool *has_snapshots);

/*
 * Reads a live input, which the collector has started, as soon as its first lines show a format.
 * It reads nothing of one that has a meaning only as a whole, and else first sets *STREAMS.
 */
MUST_CHECK struct error *format_read_live(const struct load_options *options,
                                          struct collector *collector, struct pairs *pairs,
                                          struct input *input, bool *streams);
