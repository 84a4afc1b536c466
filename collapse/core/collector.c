#include "collapse/core/collector.h"

#include <inttypes.h>
#include <malloc.h>
#include <math.h>
#include <stdlib.h>

#include "collapse/locations/frame_finder.h"
#include "collapse/locations/resolve.h"

struct error *collector_init(struct collector *collector, const struct collector_options *options,
                             struct messages *messages) {
    const struct selection_options *selection = options->selection;
    bool is_timed = selection->keep_time || selection->slice > 0;
    *collector = (struct collector){
        .options = *options,
        .messages = messages,
        .profile = {.keep_order = selection->keep_order || is_timed,
                    .keep_time = is_timed,
                    .has_real_threads = true,
                    .slice = (uint64_t)llround(selection->slice * 1000) * MICROSECOND},
        .events.wanted = selection->events,
    };
    TRY(task_choice_init(&collector->task_choice, &selection->tasks));
    TRY(label_choice_init(&collector->label_choice, &selection->labels, selection->only_totals));
    return time_ranges_parse(&collector->ranges, &selection->times);
}

void collector_deinit(struct collector *collector) {
    profile_deinit(&collector->profile);
    named_log_deinit(&collector->log);
    missing_files_deinit(&collector->missing);
    build_ids_deinit(&collector->build_ids);
    events_deinit(&collector->events);
    header_deinit(&collector->folded_headers);
    id_map_deinit(&collector->threads);
    time_ranges_deinit(&collector->ranges);
    task_choice_deinit(&collector->task_choice);
    label_choice_deinit(&collector->label_choice);
}

void collector_start_input(struct collector *collector, const struct input *input) {
    /* The allocator does not reuse all that the last input freed, so memory would follow their
     * number. */
    if (collector->profile.frames.total >= HUGE_PAGE)
        malloc_trim(0);
    const struct naming_options *naming = collector->options.naming;
    struct frame_detail detail = {
        .addresses = naming->addrs,
        .lines = collector->options.symbols->lines,
        .libraries = naming->dso || naming->sends_facts,
        .pids = naming->pid || naming->tid,
        .tids = naming->tid,
    };
    collector->input = (struct input_stacks){
        .unnamed.profile = {.is_unnamed = true,
                            .keep_order = collector->profile.keep_order,
                            .keep_time = collector->profile.keep_time,
                            .slice = collector->profile.slice},
        .unnamed.logger.workers = collector->options.workers,
        .last_root = NO_ID,
    };
    locations_init(&collector->input.locations, collector->options.symbols, detail);
    modules_set_input(&collector->input.locations.modules, input->path, input_modified_at(input));
}

static struct error *name_unnamed(struct collector *collector, const struct naming_pass *pass) {
    struct unnamed_stacks *unnamed = &collector->input.unnamed;
    if (!unnamed->uses_log)
        return name_stacks(pass, &unnamed->profile, unnamed->groups.items, &collector->profile);
    struct stack_log log = stack_logger_take(&unnamed->logger);
    collector->profile.totals[AFTER] = unnamed->profile.totals[AFTER];
    collector->profile.samples = unnamed->profile.samples;
    return name_log(pass, &log, &collector->profile.names, &collector->log);
}

static struct error *name_input(struct collector *collector, const char *input_name) {
    struct input_stacks *input = &collector->input;
    struct symbol_problems problems;
    locations_resolve(&input->locations, collector->options.workers);
    symbol_problems_init(&problems, &input->locations);
    struct naming_pass pass = {
        .options = collector->options.naming,
        .locations = &input->locations,
        .ends_stack = input->ends_stack,
        .problems = &problems,
        .workers = collector->options.workers,
    };
    struct error *error = name_unnamed(collector, &pass);
    symbol_problems_note(&problems, input->unnamed.profile.totals[AFTER], collector->messages,
                         input_name);
    frame_finder_report(&input->locations.modules, collector->messages, input_name);
    if (collector->options.symbols->lists_missing)
        missing_files_add(&collector->missing, &problems);
    if (collector->options.naming->sends_facts)
        build_ids_add(&collector->build_ids, &input->locations.modules);
    symbol_problems_deinit(&problems);
    return error;
}

struct error *collector_finish_input(struct collector *collector, const struct input *input,
                                     struct error *error) {
    struct input_stacks *stacks = &collector->input;
    if (stacks->unnamed.profile.keep_time && stacks->has_first_time && !stacks->has_text_times)
        header_add_start(&collector->folded_headers, stacks->first_time);
    if (!error && (stacks->unnamed.profile.stacks.count || stacks->unnamed.uses_log))
        error = name_input(collector, input->name);
    locations_deinit(&stacks->locations);
    unnamed_stacks_deinit(&stacks->unnamed);
    free(stacks->rooted.items);
    return error;
}

struct error *collector_restart_input(struct collector *collector, const struct input *input) {
    struct error *error = collector_finish_input(collector, input, NULL);
    /* A log holds one recording. Those that were joined meet in the profile. */
    if (!error && log_merge_has_more(&collector->log.stacks))
        error = named_log_move(&collector->log, &collector->profile);
    collector->options.output_takes_log = false;
    collector_start_input(collector, input);
    return error;
}

uint32_t collector_event(struct collector *collector, struct span name, const char *unit) {
    return events_intern(&collector->events, name,
                         collector->options.selection->count_samples ? "samples" : unit, false);
}

void collector_declare_events(struct collector *collector, const id_list *events,
                              size_t preferred) {
    for (size_t i = 0; i < events->count; i++) {
        struct event *event =
            &collector->events.list.items[events->items[(preferred + i) % events->count]];
        if (!event->sampled)
            events_decide(&collector->events, event);
    }
}

bool collector_wants_event(const struct collector *collector, uint32_t event) {
    return collector->events.list.items[event].fate != EVENT_LEFT_OUT;
}

void collector_end_stacks_at(struct collector *collector, bool (*test)(struct span name)) {
    collector->input.ends_stack = test;
}

void collector_allow_stack_log(struct collector *collector) {
    collector->input.unnamed.may_use_log = collector->options.output_takes_log;
}

void collector_see_time(struct collector *collector, uint64_t time) {
    if (collector->input.has_first_time)
        return;
    collector->input.first_time = time;
    collector->input.has_first_time = true;
    time_ranges_anchor(&collector->ranges, time, time + collector->input.date_at_zero);
}

uint64_t collector_see_text_start(struct collector *collector, uint64_t start) {
    if (!collector->input.has_first_time)
        collector_see_time(collector,
                           time_ranges_reach_before(&collector->ranges, start) ? 0 : start);
    collector->input.has_text_times = true;
    return collector->input.first_time;
}

void collector_set_date(struct collector *collector, struct clock_reading reading) {
    collector->input.date_at_zero = reading.date - reading.time;
    collector->input.has_date = reading.date != 0;
}

static bool is_in_range(struct collector *collector, const struct sample *sample) {
    struct interval moment = {.start = sample->time, .end = sample->time}, part;
    bool inside = time_ranges_first_part(&collector->ranges, moment, &part);
    collector->outside_range += !inside && (sample->event == EVENT_OF_FOLDED_TEXT ||
                                            collector_wants_event(collector, sample->event));
    return inside;
}

static uint32_t root_of(struct input_stacks *input, const struct task *task) {
    struct frame_table *frames = &input->locations.frames;
    if (input->last_root == NO_ID || !frame_table_same_task(frames, task, &input->last_task)) {
        input->last_root = locations_add_frame(&input->locations, frame_of_task(task));
        input->last_task = frame_table_get(frames, frame_of_location(input->last_root)).task;
    }
    return input->last_root;
}

/* Replaces the stack's frames with the chosen labels, the roots, the task and those frames. */
static void put_roots_first(struct collector *collector, const struct sample *sample,
                            struct stack *stack) {
    struct input_stacks *input = &collector->input;
    input->rooted.count = 0;
    for (size_t i = 0; i < collector->label_choice.wanted.count; i++) {
        struct span name = label_choice_frame(&collector->label_choice, i, sample);
        if (name.size)
            *VECTOR_PUSH(input->rooted) =
                locations_add_frame(&input->locations, frame_of_text(name));
    }
    for (size_t i = 0; i < sample->root_count; i++)
        *VECTOR_PUSH(input->rooted) = root_of(input, &(struct task){.comm = sample->roots[i]});
    if (sample->has_task)
        *VECTOR_PUSH(input->rooted) = root_of(input, &sample->task);
    id_list_add(&input->rooted, sample->stack, sample->depth);
    stack->frames = input->rooted.items;
    stack->depth = (uint32_t)input->rooted.count;
}

/* Stacks with different values of NAMED_GROUP stay apart, even once they are named. */
static struct error *merge(struct collector *collector, const struct sample *sample,
                           weight_t weight, uint32_t named_group) {
    struct input_stacks *input = &collector->input;
    struct stack stack = {.frames = (uint32_t *)sample->stack,
                          .depth = sample->depth,
                          .weights[AFTER] = weight,
                          .samples = sample->count};
    struct stack_group group = {.root = NO_ID, .named_group = named_group};
    struct placing placing = {0};
    if (sample->root_count || (sample->label_count && collector->label_choice.wanted.count)) {
        put_roots_first(collector, sample, &stack);
    } else {
        group.root = sample->has_task ? root_of(input, &sample->task) : NO_ID;
        placing.hash = sample->hash;
    }
    if (input->unnamed.profile.keep_time && sample->time > input->first_time)
        placing.time = (sample->time - input->first_time) / MICROSECOND * MICROSECOND;
    if (input->unnamed.profile.keep_order) {
        placing.thread = id_map_intern(&collector->threads, (uint32_t)sample->task.tid);
        collector->profile.has_real_threads &= sample->task.has_tid;
    }
    return unnamed_stacks_add(&input->unnamed, &stack, group, placing, (uint32_t)sample->task.tid);
}

/* Fails if the options need times that the sample lacks. */
static struct error *check_time(struct collector *collector, const struct sample *sample) {
    struct profile *profile = &collector->profile, *unnamed = &collector->input.unnamed.profile;
    bool is_folded = sample->event == EVENT_OF_FOLDED_TEXT;
    if (!sample->has_time && collector->ranges.given.count)
        return error_create(is_folded
                                ? "--time needs timestamps, and folded text has none unless it "
                                  "was made with --timed"
                                : "--time needs timestamps, and this input has none");
    if (!collector->input.has_date && time_ranges_need_date(&collector->ranges))
        return error_create(
            "--time is a time of day, and this input does not say when it was "
            "taken; %s, or give +A,+B",
            is_folded ? "use it on the profile that the text was made from"
                      : "record with perf record -k mono (for text, add --header to perf script)");
    if (sample->has_time || !profile->keep_time)
        return NULL;
    if (!collector->options.selection->keep_order || profile->runs.count || unnamed->runs.count)
        return error_create("--timed needs timestamps, and %s",
                            is_folded
                                ? "this folded text has none; give it the recording"
                                : "this input has none; for perf, record with -T and keep time "
                                  "among the fields of perf script -F");
    profile->keep_time = unnamed->keep_time = false;
    profile->slice = unnamed->slice = 0;
    return NULL;
}

struct error *collector_add(struct collector *collector, const struct sample *sample) {
    const struct selection_options *selection = collector->options.selection;
    if (selection->times.count || collector->profile.keep_time) {
        TRY(check_time(collector, sample));
        collector_see_time(collector, sample->time);
        if (selection->times.count && !is_in_range(collector, sample))
            return NULL;
    }
    if (collector->task_choice.is_used) {
        bool is_kept;
        TRY(task_choice_test(&collector->task_choice, sample, &is_kept));
        if (!is_kept)
            return NULL;
    }
    if (collector->label_choice.is_used && !label_choice_test(&collector->label_choice, sample))
        return NULL;
    if (sample->event == EVENT_OF_FOLDED_TEXT)
        return merge(collector, sample, sample->weight, 0);

    struct event *event = &collector->events.list.items[sample->event];
    weight_t weight = selection->count_samples ? weight_of(MAX(sample->count, 1)) : sample->weight;
    if (!event->sampled)
        events_decide(&collector->events, event);
    event->samples += sample->count;
    event->total = MIN(event->total + weight, WEIGHT_MAX);
    if (event->fate == EVENT_LEFT_OUT || selection->only_totals)
        return NULL;
    return merge(collector, sample, weight,
                 event->fate == EVENT_PROVISIONAL ? sample->event + 1 : 0);
}

/* Rounding each end gives what perf script's microseconds give. */
static weight_t microseconds_in(struct interval interval) {
    return weight_of(interval.end / 1000 - interval.start / 1000);
}

/* The first piece of REST that --time keeps and that lies in one slice, if there is one. */
static bool find_piece(const struct collector *collector, struct interval rest,
                       struct interval *piece) {
    uint64_t slice = collector->profile.slice, first = collector->input.first_time;
    *piece = rest;
    if (collector->ranges.given.count && !time_ranges_first_part(&collector->ranges, rest, piece))
        return false;
    /* A range includes its last nanosecond. */
    piece->end += piece->end < rest.end;
    uint64_t left = slice ? slice - (MAX(piece->start, first) - first) % slice : UINT64_MAX;
    if (left < piece->end - piece->start)
        piece->end = piece->start + left;
    return true;
}

struct error *collector_add_interval(struct collector *collector, struct sample *sample,
                                     uint64_t end) {
    struct interval rest = {.start = sample->time, .end = end}, piece;
    collector_see_time(collector, sample->time);
    if (!find_piece(collector, rest, &piece))
        return collector_add(collector, sample);
    bool is_counted_once =
        collector->options.selection->count_samples && sample->event != EVENT_OF_FOLDED_TEXT;
    for (bool is_first = true;; is_first = false) {
        sample->time = piece.start;
        sample->weight = microseconds_in(piece);
        if (is_first || sample->weight)
            TRY(collector_add(collector, sample));
        sample->count = 0;
        rest.start = piece.end;
        if (is_counted_once || piece.end == rest.end || !find_piece(collector, rest, &piece))
            return NULL;
    }
}

struct error *collector_declare_folded(struct collector *collector, const struct header *header,
                                       weight_t total, const char *input_name) {
    const struct selection_options *selection = collector->options.selection;
    struct span name = span_of(header->event ? header->event : "");
    uint32_t id = events_intern(&collector->events, name, header->unit, true);
    struct event *event = &collector->events.list.items[id];
    event->samples += (uint64_t)(header_samples(header, total) + 0.5);
    event->total += total;
    if (selection->events.count && name.size) {
        events_decide(&collector->events, event);
        if (event->fate == EVENT_LEFT_OUT)
            return error_create(
                "its header says %s, which --event does not ask for; leave the file out",
                header->event);
    }
    if (selection->times.count && header->slice)
        messages_note(collector->messages,
                      "%s: the text is in slices of %g ms, and --time keeps each one that starts "
                      "in the range or at its end",
                      input_name, (double)header->slice / MILLISECOND);
    event->sampled = collector->has_folded = true;
    event->fate = EVENT_KEPT;
    if (selection->count_samples && header->unit && strcmp(header->unit, "samples") != 0)
        messages_warn(collector->messages,
                      "%s: --samples cannot undo folding; the counts stay in %s", input_name,
                      header->unit);
    return header_add(&collector->folded_headers, header);
}

/* The stacks of a provisional event are in a group of their own: the event's id plus one. */
static bool keep_chosen(struct stack *stack, void *context) {
    const struct events *events = context;
    uint32_t group = stack->group;
    stack->group = 0;
    return !group || events->list.items[group - 1].fate == EVENT_KEPT;
}

static void explain_emptiness(struct collector *collector) {
    const string_list *times = &collector->options.selection->times;
    uint64_t first = collector->input.first_time;
    if (collector->label_choice.left_out)
        messages_warn(collector->messages, "no samples are left; check --label");
    else if (collector->task_choice.left_out)
        messages_warn(collector->messages, "no samples are left; check --pids, --cpus and --comms");
    else if (collector->outside_range)
        messages_warn(collector->messages,
                      "all %" PRIu64 " samples are outside --time %s%s; the first is at %" PRIu64
                      ".%06" PRIu64 ", and +A,+B counts from there",
                      collector->outside_range, times->items[0],
                      times->count > 1 ? " and the other ranges" : "", first / 1000000000,
                      first / 1000 % 1000000);
    else
        messages_warn(collector->messages,
                      "no samples in the input; check the step that recorded it");
}

struct error *collector_finish(struct collector *collector) {
    bool any_sample = false;
    for (size_t i = 0; i < collector->events.list.count; i++)
        any_sample |= collector->events.list.items[i].sampled;
    if (any_sample)
        TRY(events_settle(&collector->events, collector->messages));
    if (collector->events.wanted.count)
        profile_edit(&collector->profile, keep_chosen, &collector->events);
    task_choice_report(&collector->task_choice, collector->messages);
    label_choice_report(&collector->label_choice, collector->messages);
    if (!collector->profile.stacks.count && !log_merge_has_more(&collector->log.stacks))
        explain_emptiness(collector);
    return NULL;
}
