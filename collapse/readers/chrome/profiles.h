/* Joins the chunks of a trace's CPU profiles into one V8 document. */
#pragma once

#include "collapse/readers/chrome/threads.h"
#include "collapse/v8/document.h"

struct chrome_chunk {
    uint64_t time;
    size_t first; /* Positions among all samples. */
    size_t end;
};

struct chrome_profile {
    uint64_t first_time; /* Of its samples, once they are joined. */
    uint32_t thread;
    bool has_start;
    uint64_t seen; /* These two are the document's, for this profile. */
    long double start;
    VECTOR(struct chrome_chunk) chunks;
};

struct chrome_sample {
    int64_t time; /* Mostly a delta. */
    uint32_t node;
    uint32_t line;
};

/* Set the document's keeps_lines and zero the rest. */
struct chrome_profiles {
    /* It keeps the nodes of all profiles. Its samples and times are those of the open event. */
    struct v8_document document;
    struct {
        size_t nodes, children, parents, lines;
    } kept; /* Its counts before that event. */

    struct id_map keys; /* Of a process and an id. */
    VECTOR(struct chrome_profile) list;
    VECTOR(struct chrome_sample) samples;
    struct id_map nodes; /* A profile and an id of its own give an id in the document. */

    uint64_t untimed;  /* Samples with no time. */
    uint64_t repeated; /* Samples of a time that another profile of their thread has. */
    uint64_t lost_nodes;
};

void chrome_profiles_deinit(struct chrome_profiles *profiles);

/* The position of the profile with KEY. A new one belongs to THREAD. */
uint32_t chrome_profiles_find(struct chrome_profiles *profiles, uint64_t key, uint32_t thread);

/* Moves what the open event has put in the document to PROFILE. */
void chrome_profiles_add_chunk(struct chrome_profiles *profiles, uint32_t profile, uint64_t time);

/* Ends every event. It drops what no profile has taken. */
void chrome_profiles_end_event(struct chrome_profiles *profiles);

/* Makes the document ready for v8_profile_add. */
MUST_CHECK struct error *chrome_profiles_join(struct chrome_profiles *profiles,
                                              const struct chrome_threads *threads);
