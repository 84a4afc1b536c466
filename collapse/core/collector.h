/* Takes the samples of every reader, applies the choice of event, time and weight, and merges. */
#pragma once

#include "collapse/core/events.h"
#include "collapse/core/time_range.h"
#include "collapse/settings.h"
#include "lib/base/id_map.h"
#include "lib/io/output.h"
#include "lib/profile/profile.h"

struct sample {
    uint32_t *frames; /* Ids in the profile's names, root first. */
    uint32_t depth;
    uint32_t event;
    uint64_t period;
    uint64_t count; /* How many samples it stands for, or 0 if the format does not tell. */
    uint64_t time;
    int32_t tid;
    bool has_time;
    bool has_tid;
    uint32_t hash; /* Of the frames, or 0 if it is not worked out. */
};

struct collector {
    const struct fold_settings *settings;
    struct messages *messages;
    struct profile profile;
    struct events events;
    struct header header; /* What folded inputs said of themselves. */
    bool has_folded;      /* Some weight came with no count of its samples. */

    struct time_range range;
    struct id_map threads;
    uint64_t first_time; /* Of the input that is being read. */
    bool has_first_time;
    uint64_t outside_range;
};

/* Needs collector_deinit even if it fails. */
MUST_CHECK struct error *collector_init(struct collector *collector,
                                        const struct fold_settings *settings,
                                        struct messages *messages);
void collector_deinit(struct collector *collector);

void collector_start_input(struct collector *collector);

/* The id for samples of an event whose periods are in UNIT. */
uint32_t collector_event(struct collector *collector, struct span name, const char *unit);

/* For a format that lists its events: makes them known, with the one to keep unless others are
 * asked for. */
void collector_declare(struct collector *collector, const id_list *events, size_t preferred);

/* PROFILE is the collector's own, or a reader's for frames that it will name later. */
MUST_CHECK struct error *collector_add(struct collector *collector, struct profile *profile,
                                       const struct sample *sample);

/* Weighs the sample by the microseconds from its time to END, as far as --time keeps them. */
MUST_CHECK struct error *collector_add_interval(struct collector *collector,
                                                struct profile *profile, struct sample *sample,
                                                uint64_t end);

/* For a sample that is not added, as --time +A,+B counts from the first of any. */
void collector_see_time(struct collector *collector, uint64_t time);

/* Tells the user what a perf recording lacks, after it has been read. */
void collector_report_recording(struct collector *collector, const char *name, bool no_stacks,
                                uint64_t lost);

/* After the last input: writes the folded text, or the list of events. */
MUST_CHECK struct error *collector_write(struct collector *collector, struct output *output);
