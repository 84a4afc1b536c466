/*
 * All that a reader knows of the rest: where it hands its samples, and what it may leave out of
 * them. The collector selects samples by event, time, task and label.
 */
#pragma once

#include "collapse/core/events.h"
#include "collapse/core/sample.h"
#include "collapse/locations/locations.h"
#include "lib/folded/header.h"
#include "lib/io/input.h"
#include "lib/profile/namesakes.h"
#include "lib/profile/timestamp.h"

struct collector;

const struct sample_needs *collector_needs(const struct collector *collector);
struct messages *collector_messages(const struct collector *collector);
struct events *collector_events(struct collector *collector);
struct namesakes *collector_namesakes(struct collector *collector);

/* Where a reader gets the locations for its samples' stacks. They last for one input. */
struct locations *collector_locations(struct collector *collector);

/* The id for samples of an event whose weights are in UNIT, which is NULL if unknown. */
uint32_t collector_event(struct collector *collector, struct span name, const char *unit);

/* For a format that lists its events. PREFERRED is the position of the one to keep by default. */
void collector_declare_events(struct collector *collector, const id_list *events, size_t preferred);

/* Whether the samples of a declared event may be kept. */
bool collector_wants_event(const struct collector *collector, uint32_t event);

MUST_CHECK struct error *collector_add(struct collector *collector, const struct sample *sample);

/*
 * Weighs the sample by the microseconds from its time to END, or for an event in ns the
 * nanoseconds, as far as --time keeps them. With a slice, each slice gets its part.
 */
MUST_CHECK struct error *collector_add_interval(struct collector *collector, struct sample *sample,
                                                uint64_t end);

/*
 * These serve collapse/heap, which selects by time, task and label before it sums. The first says
 * that the input's samples are what a heap holds, or its changes. The second sees a first TIME, and
 * sets *START to the one that the input's times count from.
 */
MUST_CHECK struct error *collector_start_heap(struct collector *collector);
MUST_CHECK struct error *collector_start_time(struct collector *collector, uint64_t time,
                                              uint64_t *start);
bool collector_keeps_time(const struct collector *collector, uint64_t time);
MUST_CHECK struct error *collector_selects(struct collector *collector, const struct sample *sample,
                                           bool *is_kept);
MUST_CHECK struct error *collector_add_selected(struct collector *collector,
                                                const struct sample *sample);

/* For a sample that is not added, as --time +A,+B counts from the first of any. */
void collector_see_time(struct collector *collector, uint64_t time);

/*
 * The same for timed text, whose times count from a first sample with the timestamp START. Returns
 * what to add to them: START, or 0 if --time is in the text's own times.
 */
uint64_t collector_see_text_start(struct collector *collector, uint64_t start);

/* Ties this input's timestamps to dates, so that --time can take times of day. */
void collector_set_date(struct collector *collector, struct clock_reading reading);

void collector_add_origin(struct collector *collector, const struct origin *origin);
void collector_add_time_base(struct collector *collector, struct time_base base);

/* For this input. The context must last until the input is finished. */
void collector_end_stacks_at(struct collector *collector, struct stack_end end);

/* Once folded text has been read: gives the event and unit of its samples, and their total. */
MUST_CHECK struct error *collector_declare_folded(struct collector *collector,
                                                  const struct header *header, weight_t total,
                                                  const char *input_name);

/* For an input that holds several profiles: finishes one and starts the next with new locations. */
MUST_CHECK struct error *collector_restart_input(struct collector *collector,
                                                 const struct input *input);
