#include "collapse/fold.h"

#include <stdlib.h>

#include "collapse/formats.h"
#include "collapse/symbols/places/sources.h"
#include "collapse/writers/pprof.h"
#include "collapse/writers/speedscope.h"
#include "lib/folded/folded_write.h"
#include "lib/folded/packed.h"
#include "lib/formats/pprof_schema.h"

/* Adds the events that were kept to what folded inputs said. */
static struct error *add_events(struct header *header, const struct events *events,
                                const struct fold_settings *settings) {
    for (size_t i = 0; i < events->list.count; i++) {
        const struct event *event = &events->list.items[i];
        if (event->fate != EVENT_KEPT || event->folded)
            continue;
        header_add_event(header, span_of(event->family));
        /* Summing events of different units is the user's choice, until a header must name one. */
        if (event->unit && (settings->header || !settings->selection.events.count))
            TRY(header_add_unit(header, span_of(event->unit)));
        TRY(weight_add(&header->samples, weight_of(event->samples)));
        TRY(weight_add(&header->total, event->total));
    }
    return NULL;
}

/* A tracer's counts may be of anything, so a sum that holds them has no unit and no sample count.
 */
static struct error *withhold_unit(struct header *header, const struct events *events,
                                   const struct fold_settings *settings) {
    bool unknown = false;
    for (size_t i = 0; i < events->list.count; i++) {
        const struct event *event = &events->list.items[i];
        unknown |= event->fate == EVENT_KEPT && !event->folded && !event->unit;
    }
    if (!unknown)
        return NULL;
    if (header->unit && strcmp(header->unit, "samples") != 0)
        return error_create("cannot mix %s with a tracer's counts of unknown unit; fold each "
                            "input by itself",
                            header->unit);
    free(header->unit);
    /* In pprof every number has a unit. */
    header->unit = settings->to == TO_PPROF ? xasprintf("%s", PPROF_UNKNOWN_UNIT) : NULL;
    header->samples = 0;
    return NULL;
}

/* With a stack log the profile has no stacks, so only_writes_text must know each step here. */
static struct error *write_result(struct collector *collector, const struct fold_settings *settings,
                                  struct output *output) {
    struct profile *profile = &collector->profile;
    struct header *header = &collector->folded_headers;
    if (settings->selection.only_totals) {
        events_list(&collector->events, &output->buffer);
        label_choice_list(&collector->label_choice, collector->messages);
        return messages_check_strict(collector->messages);
    }
    TRY(collector_finish(collector));
    if (settings->symbols.lists_missing) {
        missing_files_write(&collector->missing, &output->buffer, collector->messages);
        return messages_check_strict(collector->messages);
    }
    if (!trace_is_wanted(&settings->trace))
        trace_note_unused_switches(&collector->events, collector->messages);
    if (settings->naming.no_kernel && collector->has_folded)
        filters_remove_tagged_kernel(profile, collector->messages);
    if (settings->trace.wakeup)
        waits_turn_wakers(profile);
    TRY(add_events(header, &collector->events, settings));
    TRY(filters_apply(&settings->filters, profile, collector->messages));
    /* Folded input keeps the totals that it came with, so its sample count shows as an estimate. */
    if (!collector->has_folded) {
        header->samples = weight_of(profile->samples);
        header->total = profile->totals[AFTER];
    }
    TRY(withhold_unit(header, &collector->events, settings));
    header->has_start &= profile->keep_time;
    header->slice = profile->keep_time ? MAX(header->slice, profile->slice) : 0;
    TRY(messages_check_strict(collector->messages));
    if (settings->is_child)
        return packed_write(profile, header, output);
    if (settings->to == TO_PPROF)
        return pprof_write(profile, header, &collector->build_ids,
                           !collector->has_folded && header->samples, output);
    if (settings->to == TO_SPEEDSCOPE) {
        speedscope_write(profile, header, output);
        return NULL;
    }
    /* Without the header, merged waits would read back as single ones that outlast their slice. */
    if (settings->header || (header->slice && header_is_wall(header)))
        header_format(header, &output->buffer);
    if (log_merge_has_more(&collector->log.stacks))
        return folded_write_log(&collector->log.stacks, &profile->names, output,
                                settings->parallelism.workers);
    return folded_write(profile, false, output, settings->parallelism.workers);
}

/* Whether write_result only sorts the stacks and writes them as text. */
static bool only_writes_text(const struct fold_settings *settings) {
    const struct selection_options *selection = &settings->selection;
    return settings->to == TO_FOLDED && !settings->is_child && !selection->keep_order &&
           !selection->keep_time && selection->slice == 0 && !selection->events.count &&
           !settings->naming.no_kernel && !settings->trace.wakeup &&
           !filters_are_used(&settings->filters);
}

struct error *fold_run(const struct fold_settings *settings, const string_list *paths,
                       struct output *output, struct messages *messages) {
    if (settings->describe && !settings->header)
        return error_create("--describe adds to the header line; give --header too");
    struct symbol_options symbols = fold_symbol_options(settings);
    struct naming_options naming = settings->naming;
    naming.hides_lines = !settings->context && !settings->srcline;
    naming.sends_facts |= fold_needs_places(settings);
    struct selection_options selection = settings->selection;
    if (settings->to == TO_SPEEDSCOPE) {
        /* The times of each input count from 0, so several inputs are put one after the other. */
        selection.keep_order = true;
        selection.keep_time |= paths->count == 1;
    }
    struct collector_options options = {
        .selection = &selection,
        .naming = &naming,
        .symbols = &symbols,
        .workers = settings->parallelism.workers,
        .output_takes_log = paths->count == 1 && only_writes_text(settings),
    };
    struct collector collector;
    struct error *error = collector_init(&collector, &options, messages);
    if (!error)
        error = symbol_sources_open(&symbols, messages);
    for (size_t i = 0; !error && i < paths->count; i++)
        error = format_read(settings, &collector, paths->items[i]);
    if (!settings->describe || paths->count > 1)
        origin_deinit(&collector.folded_headers.origin);
    if (!error)
        error = symbol_sources_finish(&symbols, messages);
    if (!error)
        error = write_result(&collector, settings, output);
    collector_deinit(&collector);
    symbol_sources_close(&symbols);
    return error;
}
