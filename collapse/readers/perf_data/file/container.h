/* The three ways in which perf stores records: a file, a pipe, and a directory of files. */
#pragma once

#include "collapse/readers/perf_data/file/recording.h"
#include "lib/io/input.h"

/* A run of records. */
struct extent {
    int fd; /* -1 to read on from the input. */
    uint64_t offset;
    uint64_t end; /* UINT64_MAX if they go on to the end. */
    bool owns_fd;
};

struct container {
    VECTOR(struct extent) extents;
    bool unfinished; /* perf never wrote the header's last form. */
    bool lacks_features;
};

/* Reads all that the headers say into the recording. Needs container_deinit even if it fails. */
MUST_CHECK struct error *container_init(struct container *container, struct input *input,
                                        struct recording *recording);
void container_deinit(struct container *container);

/* Fills TO from the extent, unless that ends first, and moves its offset on. */
size_t extent_read(struct extent *extent, struct input *input, char *to, size_t size);
