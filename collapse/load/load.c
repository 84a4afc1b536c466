#include "collapse/load/load.h"

#include <stdlib.h>

#include "collapse/load/columns.h"
#include "collapse/load/formats.h"
#include "collapse/load/machine_code.h"
#include "collapse/symbols/files/sources.h"
#include "lib/base/sort.h"
#include "lib/profile/differential.h"
#include "lib/profile/edit.h"

struct loader {
    const struct load_options *options;
    struct messages *messages;
    struct profile *profile;
    struct buffer *listing; /* NULL unless only a table is wanted. */
    /* These are what the options come to. */
    struct selection_options selection;
    struct naming_options naming;
    struct symbol_options symbols;

    string_list paths;  /* In the order of reading. */
    string_list series; /* The stretch of them that is snapshots, which are read as one input. */
    bool has_snapshots;

    struct pairs pairs;
    struct missing_files missing;
    struct namesakes namesakes;
    uint32_t threads; /* How many the runs so far have numbered. */
    bool has_dropped;
    uint32_t input;                   /* The position of the one that is compared now. */
    struct measure first_runs[SIDES]; /* What the first input of each side measures. */
};

static void loader_init(struct loader *loader) {
    const struct load_options *options = loader->options;
    loader->selection = options->selection;
    loader->naming = load_options_naming(options);
    loader->symbols = load_options_symbols(options);
    loader->pairs.policy = options->no_diff ? DIFF_NEVER : options->differentials;
    /* Thread 0 is left to the lines of timed text. */
    loader->threads = 1;
    loader->profile->order = options->order;
    loader->profile->workers = options->parallelism.workers;
    loader->profile->runs.options.keep_order |= options->keeps_inputs;
}

/* Puts the files of snapshots in their order, where the first of them stands. */
static void order_paths(struct loader *loader, const string_list *given) {
    struct snapshot {
        uint64_t order;
        size_t position;
    };
    VECTOR(struct snapshot) snapshots = {0};
    string_list others = {0};
    bool may_join = given->count > 1 && loader->options->inputs != INPUTS_COMPARED;
    for (size_t i = 0; i < given->count; i++) {
        uint64_t order = UINT64_MAX;
        if (may_join && format_is_snapshot(loader->options, given->items[i], &order))
            *VECTOR_PUSH(snapshots) = (struct snapshot){order, i};
        else if (snapshots.count)
            *VECTOR_PUSH(others) = given->items[i];
        else
            *VECTOR_PUSH(loader->paths) = given->items[i];
    }
    size_t first = loader->paths.count;
    if (snapshots.count)
        sort_by_key(snapshots.items, snapshots.count, sizeof *snapshots.items);
    for (size_t i = 0; i < snapshots.count; i++)
        *VECTOR_PUSH(loader->paths) = given->items[snapshots.items[i].position];
    for (size_t i = 0; i < others.count; i++)
        *VECTOR_PUSH(loader->paths) = others.items[i];
    if (snapshots.count)
        loader->series =
            (string_list){.items = &loader->paths.items[first], .count = snapshots.count};
    free(snapshots.items);
    free(others.items);
}

/* The input that starts at a position of PATHS, which is a stretch of the loader's. */
static string_list input_at(const struct loader *loader, string_list paths, size_t at) {
    return &paths.items[at] == loader->series.items
               ? loader->series
               : (string_list){.items = &paths.items[at], .count = 1};
}

/* The first input with samples decides whether time is kept, and the later ones must follow it. */
static void take_times(struct loader *loader, const struct collector *collector) {
    struct profile *profile = loader->profile;
    const struct profile *named = &collector->named;
    struct run_options kept = named->runs.options;
    for (size_t i = 0; named->has_real_threads && i < collector->threads.keys.count; i++) {
        while (profile->thread_ids.count < loader->threads)
            *VECTOR_PUSH(profile->thread_ids) = 0;
        *VECTOR_PUSH(profile->thread_ids) = (uint32_t)collector->threads.keys.items[i];
    }
    loader->threads += (uint32_t)collector->threads.keys.count + 1;
    if (kept.keep_time) {
        time_base_add(&profile->time_base, named->time_base);
        time_base_add(&profile->time_base, (struct time_base){.slice = kept.slice});
    }
    if (!named->log.id_count)
        return;
    loader->selection.keep_time = kept.keep_time;
    loader->selection.keep_order = kept.keep_order && !kept.keep_time;
    profile->has_real_threads = named->has_real_threads;
}

static void keep_as_runs(struct profile *named, uint32_t input) {
    const struct column *sums = named->columns.items;
    named->runs.options.keep_order = true;
    for (uint32_t column = 0; column < named->columns.count; column++, sums++)
        for (uint32_t stack = 0; stack < sums->values.count; stack++)
            if (sums->values.items[stack].weight)
                runs_add(&named->runs, (struct run){.stack = stack,
                                                    .thread = input,
                                                    .column = column,
                                                    .value = sums->values.items[stack]});
}

static struct error *take_samples(struct loader *loader, struct collector *collector,
                                  uint32_t column, bool has_only_text) {
    const struct load_options *options = loader->options;
    /* A program that draws or ranks has its own words for text with no lines. */
    TRY(collector_finish(collector, has_only_text && options->inputs != INPUTS_JOINED));
    if (loader->listing)
        return NULL;
    if (!trace_is_wanted(&options->trace))
        trace_note_unused_switches(&collector->events, loader->messages);
    struct column_plan plan = {.column = column, .first_count = NO_ID};
    plan.one_value_for = options->one_value_for;
    if (!events_keep_apart(&collector->events) || plan.one_value_for)
        TRY(profile_need_columns(loader->profile, column + 1));
    if (pairs_are_wanted(&loader->pairs)) {
        plan.first_count = BEFORE;
        TRY(profile_need_columns(loader->profile, SIDES));
    }
    if (options->describe)
        origin_add(&loader->profile->origin, &collector->named.origin);
    take_times(loader, collector);
    if (options->keeps_inputs)
        keep_as_runs(&collector->named, loader->input);
    return columns_fill(collector, plan, &loader->has_dropped);
}

/* Reads inputs that share one choice of events. A single value goes to COLUMN. */
static struct error *read_together(struct loader *loader, string_list paths, uint32_t column) {
    struct collector collector;
    struct collector_options options = {
        .selection = &loader->selection,
        .naming = &loader->naming,
        .symbols = &loader->symbols,
        .result = loader->profile,
        .missing = loader->symbols.lists_missing ? &loader->missing : NULL,
        .code_units = loader->options->code ? &loader->options->code->units : NULL,
        .namesakes = &loader->namesakes,
        .first_thread = loader->threads,
        .messages = loader->messages,
    };
    struct error *error = collector_init(&collector, &options);
    if (events_keep_apart(&collector.events) && pairs_are_wanted(&loader->pairs))
        loader->pairs.policy = DIFF_REFUSE;
    const char *earlier_plain_input = loader->pairs.plain_input;
    for (size_t i = 0; !error && i < paths.count; i += input_at(loader, paths, i).count) {
        loader->has_snapshots &= loader->options->inputs != INPUTS_COMPARED;
        error = format_read(loader->options, &collector, &loader->pairs, input_at(loader, paths, i),
                            &loader->has_snapshots);
    }
    if (!error && loader->selection.only_totals) {
        events_list(&collector.events, loader->listing);
        label_choice_list(&collector.label_choice, loader->messages);
    } else if (!error) {
        error = take_samples(loader, &collector, column,
                             loader->pairs.plain_input == earlier_plain_input);
        if (loader->options->inputs != INPUTS_JOINED && paths.count == 1 &&
            strcmp(paths.items[0], "-") != 0)
            error = error_prefix(error, paths.items[0]);
    }
    collector_deinit(&collector);
    return error;
}

/* Each run is read with an empty measure, so that its own can be held against the others'. */
static struct error *read_run(struct loader *loader, enum side side) {
    struct profile *profile = loader->profile;
    string_list input = input_at(loader, loader->paths, loader->input);
    TRY(profile_need_columns(profile, SIDES));
    struct measure sum = *profile_measure(profile, side);
    weight_t total = profile_total(profile, side);
    profile->columns.items[side].measure = (struct measure){0};
    struct error *error = read_together(loader, input, side);
    struct measure *own = &profile->columns.items[side].measure;
    if (!error && loader->paths.count > SIDES)
        error = error_prefix(
            profile_total(profile, side) == total
                ? error_create("this run has no samples; check the step that made it, or remove it")
                : columns_check_run(own, loader->first_runs, side),
            input.items[0]);
    if (!error)
        error = measure_add(&sum, own);
    measure_deinit(own);
    *own = sum;
    return error;
}

static struct error *read_inputs(struct loader *loader, const string_list *given) {
    const string_list *events = &loader->options->selection.events;
    enum input_use use = loader->options->inputs;
    /* With --event A,B, one input may have A and another B. */
    if (loader->listing || (use == INPUTS_SUMMED && events->count && strchr(events->items[0], ',')))
        use = INPUTS_JOINED;
    loader_init(loader);
    order_paths(loader, given);
    string_list paths = loader->paths;
    loader->namesakes.is_one_input = paths.count == 1;
    TRY(symbol_sources_open(&loader->symbols, loader->messages));
    if (use == INPUTS_JOINED)
        TRY(read_together(loader, paths, MAIN_COLUMN));
    for (size_t i = 0; use == INPUTS_SUMMED && i < paths.count;
         i += input_at(loader, paths, i).count)
        TRY(read_together(loader, input_at(loader, paths, i), MAIN_COLUMN));
    for (; use == INPUTS_COMPARED && loader->input < paths.count; loader->input++)
        TRY(read_run(loader, loader->input < loader->options->inputs_before ? BEFORE : AFTER));
    return symbol_sources_finish(&loader->symbols, loader->messages);
}

static bool has_value(struct stack *stack, void *context) {
    const struct profile *profile = context;
    for (size_t i = 0; i < profile->columns.count; i++) {
        struct value value = profile->columns.items[i].values.items[stack->id];
        if (value.weight || value.samples)
            return true;
    }
    return false;
}

static struct error *finish_profile(struct loader *loader) {
    struct profile *profile = loader->profile;
    TRY(profile_need_columns(profile, 1));
    TRY(columns_settle_units(profile));
    profile->is_differential = loader->options->inputs == INPUTS_COMPARED;
    profile_merge(profile);
    if (loader->has_dropped)
        profile_edit(profile, has_value, profile);
    if (pairs_are_wanted(&loader->pairs))
        TRY(pairs_settle(&loader->pairs, profile, loader->messages));
    namesakes_settle(&loader->namesakes, profile);
    profile_renumber_frames(profile);
    bool has_text = false;
    for (size_t i = 0; i < profile->columns.count; i++)
        has_text |= profile_measure(profile, i)->is_from_text;
    if (loader->naming.no_kernel && has_text)
        filters_remove_kernel(profile, loader->messages);
    if (loader->options->trace.wakeup)
        waits_turn_wakers(profile);
    return NULL;
}

struct error *profile_load(struct profile *profile, const struct load_options *options,
                           const string_list *paths, struct messages *messages) {
    struct loader loader = {.options = options, .messages = messages, .profile = profile};
    struct error *error = read_inputs(&loader, paths);
    if (options->code)
        machine_code_take_options(options->code, &loader.symbols, &loader.naming);
    else
        symbol_sources_close(&loader.symbols);
    if (paths->count > 1)
        origin_deinit(&profile->origin);
    if (!error)
        error = finish_profile(&loader);
    namesakes_deinit(&loader.namesakes);
    measure_deinit(&loader.first_runs[BEFORE]);
    measure_deinit(&loader.first_runs[AFTER]);
    free(loader.paths.items);
    return error;
}

struct error *profile_list(struct buffer *out, const struct load_options *options,
                           const string_list *paths, struct messages *messages) {
    struct profile profile = {0};
    struct loader loader = {
        .options = options, .messages = messages, .profile = &profile, .listing = out};
    struct error *error = read_inputs(&loader, paths);
    if (!error && loader.symbols.lists_missing)
        missing_files_write(&loader.missing, out, messages);
    symbol_sources_close(&loader.symbols);
    namesakes_deinit(&loader.namesakes);
    free(loader.paths.items);
    missing_files_deinit(&loader.missing);
    profile_deinit(&profile);
    return error ? error : messages_check_strict(messages);
}
