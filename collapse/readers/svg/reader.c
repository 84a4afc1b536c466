#include "collapse/readers/svg/reader.h"

#include <inttypes.h>
#include <stdlib.h>

#include "collapse/readers/svg/branches.h"

/* A few bytes can stand for a deep stack, so the frames of all stacks have a limit too. */
enum { MOST_STACKED_FRAMES = 500000000 };

/* It holds the weight of the frames that --detail left out, which is not their caller's own. */
#define TOO_THIN SPAN("[too thin]")

/* The value of an attribute of the script element, or a span with no data if it has none. */
static struct span script_attribute(struct span svg, const char *name) {
    const char *script = span_search(svg, SPAN("<script "));
    struct span tag = span_between(script ? script : span_end(svg), span_end(svg));
    tag = span_cut(&tag, '>');
    while (tag.size) {
        struct span before = span_cut(&tag, '"'), value = span_cut(&tag, '"');
        if (span_equal(span_cut_last_word(&before), span_of(name)))
            return value;
    }
    return (struct span){0};
}

bool svg_recognise(struct span start, bool whole) {
    (void)whole;
    start = span_trim_start(start);
    return (span_starts(start, SPAN("<?xml")) || span_starts(start, SPAN("<svg"))) &&
           script_attribute(start, "data-names=").data;
}

/* A branch on the way to the current one. */
struct open_branch {
    uint32_t to;
    weight_t unplaced[SIDES]; /* What neither it nor its children so far account for. */
};

struct reader {
    struct collector *collector;
    const struct description *description;
    const struct embedded_value *value;
    struct branch_reader branches;
    VECTOR(struct open_branch) open; /* The first is the root. */
    uint32_t events[SIDES];
    id_list locations; /* By position in a path. The first is TOO_THIN's. */
    id_list stack;
    weight_t totals[SIDES];
    weight_t too_thin;
};

static uint32_t add_text(struct reader *reader, struct span name, enum raw_kind kind) {
    return locations_add_frame(collector_locations(reader->collector),
                               (struct raw_frame){.kind = kind, .function = name});
}

static struct error *add_stack(struct reader *reader, uint32_t depth, const weight_t weights[SIDES],
                               bool is_cut) {
    const struct description *description = reader->description;
    const uint32_t *path = reader->branches.path.items;
    uint32_t *stack = VECTOR_RESERVE(reader->stack, depth + 1), size = depth + is_cut;
    for (uint32_t at = 0; at < size; at++)
        stack[at] = reader->locations.items[at < depth ? path[at] : 0];
    if (description->is_reversed)
        frames_reverse(stack, size);
    struct sample sample = {.stack = stack, .depth = size};
    if (depth && !(is_cut && description->is_reversed)) {
        struct span root =
            description->names.items[path[description->is_reversed ? depth - 1 : 0] - 1];
        sample.task = task_of_root(root);
        stack[0] = add_text(reader, root, RAW_TEXT_ROOT);
    }
    for (int column = 0; column < SIDES; column++) {
        sample.event = reader->events[column];
        sample.weight = weights[column];
        TRY(weight_add(&reader->totals[column], weights[column]));
        if (weights[column])
            TRY(collector_add(reader->collector, &sample));
    }
    reader->too_thin += is_cut ? weights[AFTER] + weights[BEFORE] : 0;
    return NULL;
}

static struct error *close_branch(struct reader *reader) {
    const struct open_branch *branch = &reader->open.items[--reader->open.count];
    bool is_cut = branch->unplaced[AFTER] || branch->unplaced[BEFORE];
    return is_cut && reader->description->left_out
               ? add_stack(reader, branch->to, branch->unplaced, true)
               : NULL;
}

static struct error *add_branch(struct reader *reader, const struct embedded_branch *branch) {
    while (reader->open.count > 1 && VECTOR_LAST(reader->open).to > branch->from)
        TRY(close_branch(reader));
    struct open_branch *parent = &VECTOR_LAST(reader->open), opened = {.to = branch->to};
    if (parent->to != branch->from || !branch_reader_names(&reader->branches, branch))
        return graph_damage_error();
    for (int column = 0; reader->description->left_out && column < SIDES; column++) {
        if (branch->own[column] > branch->total[column] ||
            branch->total[column] > parent->unplaced[column])
            return graph_damage_error();
        parent->unplaced[column] -= branch->total[column];
        opened.unplaced[column] = branch->total[column] - branch->own[column];
    }
    *VECTOR_PUSH(reader->open) = opened;
    return branch->own[AFTER] || branch->own[BEFORE]
               ? add_stack(reader, branch->to, branch->own, false)
               : NULL;
}

static struct error *check_size(const struct description *description, struct span tree) {
    struct branch_reader branches;
    struct embedded_branch branch;
    uint64_t frames = 0;
    branch_reader_init(&branches, description, 0, tree);
    while (frames <= MOST_STACKED_FRAMES && branch_reader_next(&branches, &branch) &&
           branch_reader_names(&branches, &branch))
        frames += branch.to;
    branch_reader_deinit(&branches);
    if (frames > MOST_STACKED_FRAMES)
        return error_create(
            "the graph's stacks have more than the limit of 500,000,000 frames in all");
    return branches.is_damaged ? graph_damage_error() : NULL;
}

static struct error *add_stacks(struct reader *reader) {
    const struct description *description = reader->description;
    const weight_t *totals = reader->value->totals;
    *VECTOR_PUSH(reader->locations) = add_text(reader, TOO_THIN, RAW_TEXT);
    for (size_t i = 0; i < description->names.count; i++)
        *VECTOR_PUSH(reader->locations) = add_text(reader, description->names.items[i], RAW_TEXT);
    *VECTOR_PUSH(reader->open) = (struct open_branch){.unplaced = {totals[AFTER], totals[BEFORE]}};
    for (struct embedded_branch branch; branch_reader_next(&reader->branches, &branch);)
        TRY(add_branch(reader, &branch));
    while (reader->open.count)
        TRY(close_branch(reader));
    return memcmp(reader->totals, totals, sizeof reader->totals) != 0 ? graph_damage_error() : NULL;
}

static void report(const struct reader *reader, const struct input *input) {
    const struct description *description = reader->description;
    bool is_only_value = description->values.count == 1;
    if (reader->too_thin)
        messages_warn(
            input->messages,
            "%s: the graph left out %" PRIu64
            " thin frame%s, with %.2f%% of %s, which is now in [too thin]; "
            "for all of them draw it with a larger --detail",
            input->name, description->left_out, plural(description->left_out),
            weight_percent(reader->too_thin, reader->totals[AFTER] + reader->totals[BEFORE]),
            is_only_value ? "the weight" : reader->value->header.measure.event);
    if (description->has_timeline || description->is_chart)
        messages_note(input->messages,
                      "%s: the stacks' times and order are left out; only their profile has them",
                      input->name);
    if (description->is_first_version)
        messages_note(input->messages,
                      "%s: flamekit 0.1 did not note --reverse; if the graph was drawn so, the "
                      "stacks are upside down",
                      input->name);
}

static struct error *read_value(const struct description *description, size_t position,
                                struct span tree, struct input *input,
                                struct collector *collector) {
    const struct embedded_value *value = &description->values.items[position];
    struct reader reader = {.collector = collector,
                            .description = description,
                            .value = value,
                            .events = {EVENT_OF_FOLDED_TEXT, EVENT_OF_FOLDED_TEXT}};
    if (description->is_differential) {
        reader.events[AFTER] =
            collector_event(collector, SPAN("after"), value->header.measure.unit);
        reader.events[BEFORE] =
            collector_event(collector, SPAN("before"), value->header.measure.unit);
        collector_declare_events(collector, &(id_list){.items = reader.events, .count = SIDES},
                                 AFTER);
    }
    branch_reader_init(&reader.branches, description, position, tree);
    struct error *error = add_stacks(&reader);
    if (!error && !description->is_differential)
        error =
            collector_declare_folded(collector, &value->header, reader.totals[AFTER], input->name);
    if (!error)
        report(&reader, input);
    branch_reader_deinit(&reader.branches);
    free(reader.open.items);
    free(reader.locations.items);
    free(reader.stack.items);
    return error;
}

/* Each value that --event chooses is read as if it were an input of folded text. */
static struct error *read_several_values(const struct description *description, struct span tree,
                                         struct input *input, struct collector *collector) {
    struct events *events = collector_events(collector);
    for (size_t i = 0; i < description->values.count; i++) {
        const struct embedded_value *value = &description->values.items[i];
        const struct measure *measure = &value->header.measure;
        uint32_t id = events_intern(events, span_of(measure->event), measure->unit, true);
        if (events_decide(events, id)) {
            TRY(read_value(description, i, tree, input, collector));
            TRY(collector_restart_input(collector, input));
        } else {
            /* --list and the note on what was left out show these. */
            struct event *event = &events->list.items[id];
            event->samples +=
                (uint64_t)MIN(measure_samples(measure, value->totals[AFTER]) + 0.5, 1e19);
            event->total = MIN(event->total + value->totals[AFTER], WEIGHT_MAX);
        }
    }
    return NULL;
}

static struct error *read_tree(const struct description *description, struct span tree,
                               struct input *input, struct collector *collector) {
    TRY(check_size(description, tree));
    return description->values.count > 1 ? read_several_values(description, tree, input, collector)
                                         : read_value(description, 0, tree, input, collector);
}

static struct error *read_graph(struct span svg, struct input *input, struct collector *collector) {
    struct span names = script_attribute(svg, "data-names="),
                tree = script_attribute(svg, "data-tree=");
    if (!names.data)
        return error_create(
            "this is no graph from flame; give fold the profile that it was drawn from");
    struct description description;
    struct buffer unpacked = {0};
    struct error *error = description_init(&description, names);
    description.has_timeline |= script_attribute(svg, "data-lanes=").data != NULL;
    if (!error && description.is_first_version && !attribute_unpack(&unpacked, tree))
        error = graph_damage_error();
    if (!error)
        error =
            read_tree(&description, description.is_first_version ? buffer_span(&unpacked) : tree,
                      input, collector);
    buffer_deinit(&unpacked);
    description_deinit(&description);
    return error;
}

struct error *svg_read(struct input *input, struct collector *collector) {
    struct buffer svg = {0};
    struct error *error = input_read_all(input, &svg, LARGEST_GRAPH)
                              ? read_graph(buffer_span(&svg), input, collector)
                              : error_create("the graph is larger than the limit of 1 GiB");
    buffer_deinit(&svg);
    return error;
}
