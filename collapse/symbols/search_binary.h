/* Finds the file that ran, and makes sure that it is the right one. */
#pragma once

#include "collapse/symbols/files/identity.h"
#include "collapse/symbols/files/symbol_options.h"

struct binary_request {
    const struct identity *identity;
    struct provenance provenance;
    /*
     * The build ids that perf read from this path when the recording ended. They may be those of
     * another file: the host's, if the container was gone by then.
     */
    const struct build_id *listed_ids;
    size_t listed_count;
    bool has_unlisted_files; /* More files were mapped from this path than perf listed. */
    const char *container;   /* The root of a living process that mapped the file, or NULL. */
};

struct binary_result {
    struct elf_file *file;    /* The caller closes it. */
    enum absence absence;     /* If there is no file. */
    struct build_id build_id; /* Of the file that ran, if that is known. */
};

/* Any thread may call this. */
struct binary_result search_binary(const struct symbol_options *options,
                                   const struct binary_request *request);
