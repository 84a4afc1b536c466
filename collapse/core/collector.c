#include "collapse/core/collector.h"

#include "collapse/core/collection.h"

enum { MOST_FILLED_SLICES = 100000000 };

const struct sample_needs *collector_needs(const struct collector *collector) {
    return &collector->needs;
}

struct messages *collector_messages(const struct collector *collector) {
    return collector->options.messages;
}

struct events *collector_events(struct collector *collector) {
    return &collector->events;
}

struct namesakes *collector_namesakes(struct collector *collector) {
    return collector->options.namesakes;
}

struct locations *collector_locations(struct collector *collector) {
    return &collector->input.locations;
}

uint32_t collector_event(struct collector *collector, struct span name, const char *unit) {
    return events_intern(&collector->events, name, collector->needs.counts ? "samples" : unit,
                         false);
}

void collector_declare_events(struct collector *collector, const id_list *events,
                              size_t preferred) {
    for (size_t i = 0; i < events->count; i++)
        events_decide(&collector->events, events->items[(preferred + i) % events->count]);
}

bool collector_wants_event(const struct collector *collector, uint32_t event) {
    return collector->events.list.items[event].fate != EVENT_LEFT_OUT;
}

void collector_add_origin(struct collector *collector, const struct origin *origin) {
    origin_add(&collector->named.origin, origin);
}

void collector_add_time_base(struct collector *collector, struct time_base base) {
    time_base_add(&collector->named.time_base, base);
}

void collector_end_stacks_at(struct collector *collector, struct stack_end end) {
    collector->input.stack_end = end;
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
    collector->outside_range +=
        !inside && (sample_is_text(sample) ? sample->event == EVENT_OF_FOLDED_TEXT
                                           : collector_wants_event(collector, sample->event));
    return inside;
}

static uint32_t root_of(struct input_stacks *input, const struct task *task) {
    struct raw_frames *frames = &input->locations.frames;
    struct recent_root *root = &input->recent_roots[(uint32_t)task->tid % RECENT_ROOTS];
    if (!root->location || !raw_frames_same_task(frames, task, &root->task)) {
        root->location = locations_add_frame(&input->locations, raw_frame_of_task(task));
        root->task = raw_frames_get(frames, frame_of_location(root->location)).task;
    }
    return root->location;
}

/* The chosen labels, the roots, the task and the sample's frames. */
static const id_list *put_roots_first(struct collector *collector, const struct sample *sample) {
    struct input_stacks *input = &collector->input;
    input->rooted.count = 0;
    for (size_t i = 0; i < collector->label_choice.wanted.count; i++) {
        struct span name = label_choice_frame(&collector->label_choice, i, sample);
        if (name.size)
            *VECTOR_PUSH(input->rooted) =
                locations_add_frame(&input->locations, raw_frame_of_text(name));
    }
    for (size_t i = 0; i < sample->root_count; i++)
        *VECTOR_PUSH(input->rooted) = root_of(input, &(struct task){.comm = sample->roots[i]});
    if (sample->has_task)
        *VECTOR_PUSH(input->rooted) = root_of(input, &sample->task);
    id_list_add(&input->rooted, sample->stack, sample->depth);
    return &input->rooted;
}

static uint32_t thread_of(struct collector *collector, const struct sample *sample) {
    uint32_t first = collector->options.first_thread;
    bool is_one_thread = sample_is_text(sample) && collector->options.selection->keeps_line_order;
    collector->named.has_real_threads &= sample->task.has_tid && !is_one_thread;
    if (is_one_thread)
        return collector->needs.times ? 0 : first;
    /* Sandboxed processes, and those of macOS, repeat each other's thread ids. */
    uint64_t process = sample->task.has_pid ? (uint32_t)sample->task.pid : 0;
    return first + id_map_intern(&collector->threads, process << 32 | (uint32_t)sample->task.tid);
}

/* A stack that comes again then costs the same, however deep it is. */
static struct error *keep_keyed(struct input_stacks *input, uint32_t key, uint32_t root,
                                struct stack rest, struct run run) {
    while (input->keyed.count <= key)
        *VECTOR_PUSH(input->keyed) = (struct keyed_stack){0};
    struct keyed_stack *known = &input->keyed.items[key];
    uint32_t merges = input->unnamed.merges + 1;
    if (known->merges == merges && known->root == root) {
        run.stack = known->id;
        return profile_add_again(&input->unnamed, run);
    }
    TRY(profile_add(&input->unnamed, root, rest, &run));
    *known = (struct keyed_stack){.id = input->unnamed.last_added, .root = root, .merges = merges};
    return NULL;
}

static struct error *keep(struct collector *collector, const struct sample *sample, weight_t weight,
                          uint32_t column) {
    struct input_stacks *input = &collector->input;
    struct stack rest = {.frames = (uint32_t *)sample->stack, .depth = sample->depth};
    struct run run = {.column = column,
                      .slices = sample->slices,
                      .value = {.weight = weight, .samples = sample->count},
                      .thread = collector->needs.order ? thread_of(collector, sample)
                                                       : (uint32_t)sample->task.tid};
    if (collector->needs.times && sample->time > input->first_time)
        run.time = (sample->time - input->first_time) / MICROSECOND * MICROSECOND;
    uint32_t root = NO_ID;
    if (sample->root_count || (sample->label_count && collector->label_choice.wanted.count)) {
        const id_list *rooted = put_roots_first(collector, sample);
        rest = (struct stack){.frames = rooted->items, .depth = (uint32_t)rooted->count};
    } else if (sample->has_task) {
        root = root_of(input, &sample->task);
    }
    if (sample->stack_key && rest.frames == sample->stack)
        return keep_keyed(input, sample->stack_key, root, rest, run);
    return profile_add(&input->unnamed, root, rest, &run);
}

static struct error *give_column(struct collector *collector, struct event *event) {
    size_t count = collector->named.columns.count;
    if (event->fate == EVENT_KEPT && !events_keep_apart(&collector->events)) {
        event->column = SUM_COLUMN;
        return NULL;
    }
    event->column = (uint32_t)count;
    TRY(profile_need_columns(&collector->named, count + 1));
    return profile_need_columns(&collector->input.unnamed, count + 1);
}

/* Fails if the options need times that the sample lacks. */
static struct error *check_time(struct collector *collector, const struct sample *sample) {
    const struct selection_options *selection = collector->options.selection;
    struct runs *earlier = &collector->named.runs, *own = &collector->input.unnamed.runs;
    bool is_folded = sample_is_text(sample);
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
    if (sample->has_time || !collector->needs.times)
        return NULL;
    if (is_folded && (earlier->count || own->count || collector->options.result->runs.count))
        return error_create("the stack has no time; make the text with fold --timed");
    if (!selection->keep_order || earlier->count || own->count)
        return error_create("--timed needs timestamps, and %s",
                            is_folded
                                ? "this folded text has none; give it the recording"
                                : "this input has none; for perf, record with -T and keep time "
                                  "among the fields of perf script -F");
    earlier->options = own->options = (struct run_options){.keep_order = true};
    collector->needs.times = collector->needs.slices = false;
    return NULL;
}

struct error *collector_start_heap(struct collector *collector) {
    struct sample_needs *needs = &collector->needs;
    struct runs *earlier = &collector->named.runs, *own = &collector->input.unnamed.runs;
    if (needs->changes &&
        (collector->heaps || earlier->count || collector->options.result->runs.count))
        return error_create("a heap over time cannot be joined with another input; give it alone");
    collector->heaps++;
    collector->input.has_heap = true;
    /* The heap makes its own slices, which keep their peaks. One moment has no time. */
    if (needs->changes)
        collector_add_time_base(collector, (struct time_base){.slice = needs->slice});
    needs->times = needs->changes;
    earlier->options = own->options =
        (struct run_options){.keep_order = needs->order, .keep_time = needs->times};
    return NULL;
}

struct error *collector_start_time(struct collector *collector, uint64_t time, uint64_t *start) {
    TRY(check_time(collector, &(struct sample){.has_time = true}));
    collector_see_time(collector, time);
    *start = collector->input.first_time;
    return NULL;
}

bool collector_keeps_time(const struct collector *collector, uint64_t time) {
    struct interval part;
    return !collector->needs.ranges ||
           time_ranges_first_part(&collector->ranges, (struct interval){time, time}, &part);
}

struct error *collector_selects(struct collector *collector, const struct sample *sample,
                                bool *is_kept) {
    *is_kept = true;
    if (collector->needs.tasks)
        TRY(task_choice_test(&collector->task_choice, sample, is_kept));
    if (*is_kept && collector->needs.labels)
        *is_kept = label_choice_test(&collector->label_choice, sample);
    return NULL;
}

struct error *collector_add(struct collector *collector, const struct sample *sample) {
    const struct sample_needs *needs = &collector->needs;
    if (needs->ranges || needs->times) {
        TRY(check_time(collector, sample));
        collector_see_time(collector, sample->time);
        if (needs->ranges && !is_in_range(collector, sample))
            return NULL;
    }
    bool is_kept = true;
    if (needs->tasks || needs->labels)
        TRY(collector_selects(collector, sample, &is_kept));
    return is_kept ? collector_add_selected(collector, sample) : NULL;
}

struct error *collector_add_selected(struct collector *collector, const struct sample *sample) {
    const struct sample_needs *needs = &collector->needs;
    if (sample_is_text(sample))
        return keep(collector, sample, sample->weight,
                    sample->event == EVENT_OF_FOLDED_TEXT ? SUM_COLUMN : FIRST_COUNT_COLUMN);
    struct event *event = &collector->events.list.items[sample->event];
    weight_t weight = needs->counts ? weight_of(MAX(sample->count, 1)) : sample->weight;
    if (event->fate == EVENT_UNDECIDED)
        events_decide(&collector->events, sample->event);
    events_count(&collector->events, sample->event, weight, sample->count);
    if (event->fate == EVENT_LEFT_OUT || !needs->stacks)
        return NULL;
    if (event->column == NO_ID)
        TRY(give_column(collector, event));
    return keep(collector, sample, weight, event->column);
}

/* Rounding each end gives what perf script's microseconds give. */
static weight_t length_of(const struct collector *collector, const struct sample *sample,
                          struct interval interval) {
    const char *unit =
        sample_is_text(sample) ? NULL : collector->events.list.items[sample->event].unit;
    uint64_t step = unit && strcmp(unit, "ns") == 0 ? 1 : MICROSECOND;
    return weight_of(interval.end / step - interval.start / step);
}

/* The first piece of REST that --time keeps, if there is one: a part of a slice, or whole ones. */
static bool find_piece(const struct collector *collector, struct interval rest,
                       struct interval *piece) {
    uint64_t slice = collector->named.runs.options.slice, first = collector->input.first_time;
    *piece = rest;
    if (collector->ranges.given.count && !time_ranges_first_part(&collector->ranges, rest, piece))
        return false;
    /* A range includes its last nanosecond. */
    piece->end += piece->end < rest.end;
    uint64_t left = slice ? slice - (MAX(piece->start, first) - first) % slice : UINT64_MAX;
    uint64_t length = piece->end - piece->start;
    if (left < length)
        piece->end = piece->start +
                     (left == slice && piece->start >= first ? length - length % slice : left);
    return true;
}

struct error *collector_add_interval(struct collector *collector, struct sample *sample,
                                     uint64_t end) {
    struct interval rest = {.start = sample->time, .end = end}, piece;
    collector_see_time(collector, sample->time);
    if (!find_piece(collector, rest, &piece))
        return collector_add(collector, sample);
    bool is_counted_once = collector->needs.counts && !sample_is_text(sample);
    for (bool is_first = true;; is_first = false) {
        uint64_t slice = collector->named.runs.options.slice;
        uint64_t slices = slice && !is_counted_once ? (piece.end - piece.start) / slice : 0;
        if ((collector->filled_slices += slices) > MOST_FILLED_SLICES)
            return error_create("the waits fill more than the limit of 100 million slices; give a "
                                "longer --slice, or a part with --time");
        sample->slices = (uint32_t)slices;
        sample->time = piece.start;
        sample->weight = length_of(collector, sample, piece);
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
    const struct measure *measure = &header->measure;
    struct messages *messages = collector->options.messages;
    struct event *event;
    TRY(events_add_folded(&collector->events, measure, total, &event));
    if (collector->needs.ranges && header->time_base.slice)
        messages_note(messages,
                      "%s: the text is in slices of %g ms, and --time keeps each one that starts "
                      "in the range or at its end",
                      input_name, (double)header->time_base.slice / MILLISECOND);
    if (collector->needs.counts && measure->unit && !measure_counts_samples(measure))
        messages_warn(messages, "%s: --samples cannot undo folding; the counts stay in %s",
                      input_name, measure->unit);
    if (event->column == NO_ID)
        TRY(give_column(collector, event));
    collector->input.text_column = event->column;
    origin_add(&collector->named.origin, &header->origin);
    time_base_add(&collector->named.time_base, header->time_base);
    struct measure *sum = &collector->named.columns.items[event->column].measure;
    sum->is_from_text = true;
    return measure_add(sum, measure);
}

struct error *collector_restart_input(struct collector *collector, const struct input *input) {
    struct error *error = collector_finish_input(collector, input, NULL);
    collector_start_input(collector, input);
    return error;
}
