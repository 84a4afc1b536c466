#include "collapse/core/collection.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "collapse/locations/frame_finder.h"
#include "collapse/naming/name_stacks.h"
#include "collapse/naming/wanted_code.h"
#include "collapse/symbols/code_units.h"

struct error *collector_init(struct collector *collector, const struct collector_options *options) {
    const struct selection_options *selection = options->selection;
    struct run_options runs = {.keep_time = selection->keep_time || selection->slice > 0,
                               .slice = (uint64_t)llround(selection->slice * 1000) * MICROSECOND};
    runs.keep_order = selection->keep_order || runs.keep_time;
    *collector = (struct collector){
        .options = *options,
        .named = {.runs.options = runs,
                  .has_real_threads = true,
                  .workers = options->result->workers},
    };
    TRY(profile_need_columns(&collector->named, FIXED_COLUMNS));
    TRY(events_init(&collector->events, &selection->events));
    TRY(task_choice_init(&collector->task_choice, &selection->tasks));
    TRY(label_choice_init(&collector->label_choice, &selection->labels, selection->only_totals));
    collector->needs = (struct sample_needs){
        .stacks = !selection->only_totals,
        .order = runs.keep_order,
        .times = runs.keep_time,
        .ranges = selection->times.count,
        .slices = runs.slice,
        .slice = runs.slice,
        .changes = selection->changes,
        .tasks = collector->task_choice.is_used,
        .labels = collector->label_choice.is_used,
        .counts = selection->count_samples,
        .as_printed = options->naming->as_printed,
        .given_labels = &selection->labels,
        .workers = options->result->workers,
    };
    if (selection->at)
        moment_parse(span_of(selection->at), &collector->needs.at);
    return time_ranges_parse(&collector->ranges, &selection->times);
}

void collector_deinit(struct collector *collector) {
    profile_deinit(&collector->named);
    events_deinit(&collector->events);
    id_map_deinit(&collector->threads);
    time_ranges_deinit(&collector->ranges);
    task_choice_deinit(&collector->task_choice);
    label_choice_deinit(&collector->label_choice);
}

void collector_start_input(struct collector *collector, const struct input *input) {
    const struct naming_options *naming = collector->options.naming;
    struct frame_detail detail = {
        .addresses = naming->addrs,
        .lines = collector->options.symbols->lines,
        .libraries = naming->dso || naming->keeps_facts,
        .scripts = naming->keeps_facts && naming->hides_lines,
        .pids = naming->pid || naming->tid,
        .tids = naming->tid,
    };
    collector->input = (struct input_stacks){
        .unnamed = {.runs.options = collector->named.runs.options,
                    .workers = collector->named.workers},
    };
    error_destroy(profile_need_columns(&collector->input.unnamed, collector->named.columns.count));
    locations_init(&collector->input.locations, collector->options.symbols, detail);
    collector->input.locations.code_units = collector->options.code_units;
    modules_set_input(&collector->input.locations.modules, input->path, input_modified_at(input));
}

static void keep_build_ids(struct profile *result, const struct modules *modules) {
    for (size_t i = 0; i < modules->list.count; i++) {
        const struct module *module = modules->list.items[i];
        char digits[2 * sizeof module->build_id.bytes + 1];
        build_id_format(module->build_id.size ? &module->build_id : &module->identity.build_id,
                        digits);
        build_ids_add(&result->build_ids, span_of(module->identity.path), span_of(digits));
    }
}

/* The locations are resolved. IS_USED is as in a naming pass. */
static struct error *name_input(struct collector *collector, const char *input_name,
                                const bool *is_used) {
    const struct collector_options *options = &collector->options;
    struct input_stacks *input = &collector->input;
    struct symbol_problems problems;
    symbol_problems_init(&problems, &input->locations);
    struct naming_pass pass = {
        .options = options->naming,
        .locations = &input->locations,
        .frames = &options->result->frames,
        .is_used = is_used,
        .stack_end = input->stack_end,
        .problems = &problems,
        .workers = collector->needs.workers,
    };
    /* Values of different kinds have no sum, so the shares of problems are then of the first. */
    pass.first_column = events_keep_apart(&collector->events) ? FIXED_COLUMNS : 0;
    pass.end_column =
        MIN(pass.first_column ? FIXED_COLUMNS + 1 : MAX_COLUMNS, input->unnamed.columns.count);
    struct error *error = name_stacks(&pass, &input->unnamed);
    symbol_problems_note(&problems, options->messages, input_name);
    frame_finder_report(&input->locations.modules, options->messages, input_name);
    if (options->missing)
        missing_files_add(options->missing, &problems);
    if (options->naming->keeps_facts)
        keep_build_ids(options->result, &input->locations.modules);
    symbol_problems_deinit(&problems);
    return error;
}

static struct error *move_stacks(struct collector *collector) {
    uint32_t columns[MAX_COLUMNS];
    for (uint32_t i = 0; i < collector->input.unnamed.columns.count; i++)
        columns[i] = i == SUM_COLUMN ? collector->input.text_column : i;
    return profile_move_stacks(&collector->named, &collector->input.unnamed, columns);
}

struct error *collector_name_recent(struct collector *collector, const struct input *input) {
    struct input_stacks *stacks = &collector->input;
    bool *is_used = recent_resolve(&stacks->locations, &stacks->growing_maps, &stacks->unnamed.log);
    struct error *error = name_input(collector, input->name, is_used);
    free(is_used);
    TRY(error);
    stacks->keyed.count = 0;
    return move_stacks(collector);
}

struct error *collector_finish_input(struct collector *collector, const struct input *input,
                                     struct error *error) {
    struct input_stacks *stacks = &collector->input;
    if (!error && collector->needs.at.kind && !stacks->has_heap && stacks->unnamed.log.id_count)
        error = error_create("--at needs a heap over time: a log of allocations and frees, "
                             "snapshots, or text that fold --timed made of those");
    if (collector->needs.times && stacks->has_first_time && !stacks->has_text_times)
        time_base_add(&collector->named.time_base,
                      (struct time_base){.start = stacks->first_time, .has_start = true});
    if (!error && stacks->unnamed.log.id_count) {
        wanted_code_resolve(&stacks->locations, collector->options.naming,
                            collector->needs.workers);
        error = name_input(collector, input->name, NULL);
    }
    if (collector->options.code_units)
        code_units_keep(collector->options.code_units, &stacks->locations.modules);
    locations_deinit(&stacks->locations);
    if (!error && stacks->unnamed.log.id_count)
        error = move_stacks(collector);

    profile_deinit(&stacks->unnamed);
    free(stacks->rooted.items);
    free(stacks->keyed.items);
    growing_maps_deinit(&stacks->growing_maps);

    return error;
}

static void explain_emptiness(const struct collector *collector, bool may_be_empty) {
    struct messages *messages = collector->options.messages;
    const string_list *times = &collector->options.selection->times;
    uint64_t first = collector->input.first_time;
    if (collector->label_choice.left_out)
        messages_warn(messages, "no samples are left; check --label");
    else if (collector->task_choice.left_out)
        messages_warn(messages, "no samples are left; check --pids, --cpus and --comms");
    else if (collector->outside_range)
        messages_warn(messages,
                      "all %" PRIu64 " samples are outside --time %s%s; the first is at %" PRIu64
                      ".%06" PRIu64 ", and +A,+B counts from there",
                      collector->outside_range, times->items[0],
                      times->count > 1 ? " and the other ranges" : "", first / 1000000000,
                      first / 1000 % 1000000);
    else if (collector->heaps)
        messages_note(messages, "nothing is held at that moment%s",
                      times->count ? " of what was allocated within --time" : "");
    else if (!may_be_empty)
        messages_warn(messages, "no samples in the input; check the step that recorded it");
}

struct error *collector_finish(struct collector *collector, bool may_be_empty) {
    TRY(events_settle(&collector->events, collector->options.messages));
    task_choice_report(&collector->task_choice, collector->options.messages);
    label_choice_report(&collector->label_choice, collector->options.messages);
    if (!collector->named.log.id_count)
        explain_emptiness(collector, may_be_empty);
    return NULL;
}
