/* The three ways in which perf stores records: a file, a pipe, and a directory of files. */
#pragma once

#include "collapse/readers/perf_data/file/recording.h"
#include "lib/io/input.h"

/* A run of records. */
struct extent {
    int fd; /* -1 to read on from the input. */
    uint64_t offset;
    uint64_t end;        /* UINT64_MAX if they go on to the end. */
    uint64_t mapped_end; /* 0 if none of it was mapped. */
    bool owns_fd;
};

struct container {
    VECTOR(struct extent) extents;
    bool unfinished; /* perf never wrote the header's last form. */
    bool lacks_features;
    struct file_part
        file;      /* From the recording's start to the file's end. Its fd is -1 in a stream. */
    uint64_t size; /* Up to the end of its last section, or 0 if no header tells. */
};

/*
 * Reads all that the headers say into the recording, which starts at FILE or, if that has an fd of
 * -1, is next in the input. Needs container_deinit even if it fails.
 */
MUST_CHECK struct error *container_init(struct container *container, struct input *input,
                                        struct file_part file, struct recording *recording);
void container_deinit(struct container *container);

/* Fails if a file has lost bytes that were taken from it. Mapped ones may have read as zeros. */
MUST_CHECK struct error *container_check_sizes(const struct container *container);

/* Fills TO from the extent, unless that ends first, and moves its offset on. */
size_t extent_read(struct extent *extent, struct input *input, char *to, size_t size);

/* Whether a recording starts at the start of FILE. */
bool container_starts_at(struct file_part file);
