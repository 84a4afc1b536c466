#include "collapse/readers/picture/boxes.h"

#include <inttypes.h>
#include <stdlib.h>

#include "lib/formats/call_tree.h"
#include "lib/profile/unit.h"

/* Boxes of no width may touch many callers. These bound the work of choosing among them. */
enum { MOST_CANDIDATES = 256, MOST_PASSES = 4 };

/* Rounding may make neighbours overlap by this much. */
enum { MOST_OVERLAP = WEIGHT_ONE / 10 };

/* It holds the part of the root that no box stands on. */
#define NOT_DRAWN SPAN("[not drawn]")

struct place {
    weight_t room;   /* The box's count, less those of the boxes on it. */
    uint32_t caller; /* NO_ID while it is not known. */
    uint32_t callees;
};

struct stretch {
    uint32_t first, end;
};

struct builder {
    struct picture *picture;
    struct box *boxes;
    struct place *places; /* These and the tree's calls have the positions of the boxes. */
    struct call_tree tree;
    struct buffer text;
    uint64_t unplaced;
    weight_t excess; /* By how much rounded counts pass those of their callers. */
};

void picture_deinit(struct picture *picture) {
    free(picture->boxes.items);
    names_deinit(&picture->names);
}

struct error *picture_add(struct picture *picture, struct box box) {
    if (picture->boxes.count == MOST_CALLS)
        return error_create("the graph has more than the limit of 10 million frames");
    if (box.count > WEIGHT_MAX)
        return weight_limit_error();
    *VECTOR_PUSH(picture->boxes) = box;
    return NULL;
}

void picture_set_unit(struct picture *picture, struct span word) {
    const struct unit *unit = unit_with_long_name(word);
    if (unit)
        picture->unit = unit->name;
    else if (span_all(word, is_letter) && !span_equal(word, SPAN(UNKNOWN_UNIT_WORD)))
        picture->unit = names_get(&picture->names, names_intern(&picture->names, word)).data;
}

static int compare_boxes(const void *first, const void *second) {
    const struct box *a = first, *b = second;
    return a->row != b->row       ? weight_compare(a->row, b->row)
           : a->left != b->left   ? weight_compare(a->left, b->left)
           : a->right != b->right ? weight_compare(a->right, b->right)
                                  : weight_compare(a->label, b->label);
}

/* The boxes of ROW that reach the middle of BOX. There are several only if it has no width. */
static struct stretch find_candidates(const struct builder *builder, struct stretch row,
                                      const struct box *box) {
    weight_t middle = (box->left + box->right) / 2, slack = builder->picture->slack;
    uint32_t first = row.first;
    for (uint32_t end = row.end; first < end;) {
        uint32_t half = first + (end - first) / 2;
        if (builder->boxes[half].right + slack < middle)
            first = half + 1;
        else
            end = half;
    }
    struct stretch found = {first, first};
    while (found.end < row.end && builder->boxes[found.end].left - slack <= middle)
        if (++found.end - first > MOST_CANDIDATES)
            return (struct stretch){0};
    return found;
}

/*
 * Rounding keeps the order of labels. So a caller's label is not after its callee's, and no other
 * is between them. One at just the callee's place may be a later box's, if the callee is thinner
 * than the grain.
 */
static struct stretch narrow_by_labels(const struct builder *builder, struct stretch found,
                                       const struct box *box) {
    const struct box *boxes = builder->boxes;
    double width = weight_to_double(boxes[0].right - boxes[0].left) * weight_to_double(box->count) /
                   weight_to_double(MAX(boxes[0].count, 1));
    bool is_thin = width < weight_to_double(builder->picture->grain);
    while (found.end > found.first && boxes[found.end - 1].label > box->label)
        found.end--;
    if (found.end == found.first)
        return found;
    uint32_t first = found.end - 1;
    while (is_thin && first > found.first && boxes[first].label == box->label)
        first--;
    while (first > found.first && boxes[first - 1].label == boxes[first].label)
        first--;
    return (struct stretch){first, found.end};
}

/* The only candidate, or the only one with room for BOX. NO_ID if the picture leaves it open. */
static uint32_t choose_caller(const struct builder *builder, struct stretch row,
                              const struct box *box) {
    struct stretch candidates = find_candidates(builder, row, box);
    if (candidates.end - candidates.first > 1 && builder->picture->grain)
        candidates = narrow_by_labels(builder, candidates, box);
    if (candidates.end - candidates.first == 1)
        return candidates.first;
    uint32_t chosen = NO_ID;
    for (uint32_t at = candidates.first; at < candidates.end; at++) {
        if (builder->places[at].room < box->count && builder->boxes[at].name != NO_ID)
            continue;
        if (chosen != NO_ID)
            return NO_ID;
        chosen = at;
    }
    return chosen;
}

/* Returns whether a box found its caller, which leaves less room for the others. */
static bool place_row(struct builder *builder, struct stretch callers, struct stretch row) {
    bool has_placed = false;
    for (uint32_t at = row.first; at < row.end; at++) {
        const struct box *box = &builder->boxes[at];
        if (builder->places[at].caller != NO_ID)
            continue;
        uint32_t caller = choose_caller(builder, callers, box);
        if (caller == NO_ID)
            continue;
        builder->places[at].caller = caller;
        builder->places[caller].room -= box->count;
        builder->places[caller].callees++;
        has_placed = true;
    }
    return has_placed;
}

static void place_boxes(struct builder *builder, uint32_t count) {
    for (uint32_t at = 0; at < count; at++)
        builder->places[at] = (struct place){.room = builder->boxes[at].count, .caller = NO_ID};
    for (struct stretch callers = {0, 1}, row; callers.end < count; callers = row) {
        row = (struct stretch){callers.end, callers.end};
        while (row.end < count && builder->boxes[row.end].row == builder->boxes[row.first].row)
            row.end++;
        for (int pass = 0; pass < MOST_PASSES && place_row(builder, callers, row);)
            pass++;
    }
}

/* Rounding moves each count by at most a half. */
static struct error *check_counts(const struct builder *builder, uint32_t count) {
    for (uint32_t at = 0; at < count; at++)
        if (builder->boxes[at].name != NO_ID &&
            -2 * builder->places[at].room > weight_of(builder->places[at].callees + 1))
            return error_create("the graph's counts do not add up: a frame has less than those on "
                                "it; give fold the profile that it was drawn from");
    return NULL;
}

/* A semicolon or a newline would split the name in folded text. */
static uint32_t locate(struct builder *builder, struct locations *locations, uint32_t name) {
    struct buffer *text = &builder->text;
    text->size = 0;
    buffer_add(text, names_get(&builder->picture->names, name));
    for (size_t at = 0; at < text->size; at++)
        if (text->data[at] == ';' || text->data[at] == '\n')
            text->data[at] = text->data[at] == ';' ? ':' : ' ';
    return locations_add_frame(locations, raw_frame_of_text(buffer_span(text)));
}

/* Leaves each box's own weight as its room. A box that is left out has none, nor have its callees.
 */
static void build_tree(struct builder *builder, uint32_t count, struct locations *locations) {
    struct call *calls = VECTOR_RESERVE(builder->tree.calls, count);
    builder->tree.calls.count = count;
    calls[0] = (struct call){.parent = NO_ID, .frame = NO_ID};
    builder->places[0].room = builder->boxes[0].count;
    for (uint32_t at = 1; at < count; at++) {
        const struct box *box = &builder->boxes[at];
        uint32_t caller = builder->places[at].caller;
        calls[at] = (struct call){.parent = NO_ID, .frame = NO_ID};
        builder->places[at].room = 0;
        builder->unplaced += caller == NO_ID && box->count;
        if (caller == NO_ID || box->name == NO_ID || (caller && calls[caller].frame == NO_ID))
            continue;
        weight_t weight = MIN(box->count, builder->places[caller].room);
        builder->excess += box->count - weight;
        builder->places[caller].room -= weight;
        builder->places[at].room = weight;
        calls[at].parent = caller;
        calls[at].frame = locate(builder, locations, box->name);
    }
    for (uint32_t at = 0; at < count; at++)
        calls[at].is_sampled = builder->places[at].room > 0;
}

static struct span name_of(const struct locations *locations, uint32_t location) {
    return raw_frames_get(&locations->frames, frame_of_location(location)).function;
}

/* async-profiler leaves a thread and its scheduling policy at the root of a reversed stack. */
static void turn_round(const struct locations *locations, id_list *stack) {
    size_t kept = 0;
    for (; kept < stack->count; kept++) {
        struct span name = name_of(locations, stack->items[kept]);
        if (!span_eat(&name, SPAN("[")) ||
            !(span_search(name, SPAN("tid=")) || span_starts(name, SPAN("SCHED_"))))
            break;
    }
    frames_reverse(stack->items + kept, (uint32_t)(stack->count - kept));
}

static struct error *add_stacks(struct builder *builder, struct collector *collector) {
    struct locations *locations = collector_locations(collector);
    struct error *error = NULL;
    id_list stack = {0};
    for (uint32_t at = 0; at < builder->tree.calls.count && !error; at++) {
        if (!builder->tree.calls.items[at].is_sampled)
            continue;
        const id_list *drawn = call_tree_stack(&builder->tree, at);
        stack.count = 0;
        id_list_add(&stack, drawn->items, drawn->count);
        if (builder->picture->is_reversed)
            turn_round(locations, &stack);
        struct span root = at ? name_of(locations, stack.items[0]) : NOT_DRAWN;
        stack.items[0] = locations_add_frame(
            locations, (struct raw_frame){.kind = RAW_TEXT_ROOT, .function = root});
        error = collector_add(collector, &(struct sample){.event = EVENT_OF_FOLDED_TEXT,
                                                          .weight = builder->places[at].room,
                                                          .stack = stack.items,
                                                          .depth = MAX((uint32_t)stack.count, 1),
                                                          .task = task_of_root(root)});
    }
    free(stack.items);
    return error;
}

/* If a box of one count was wide enough to draw, all were. */
static bool may_lack_boxes(const struct picture *picture) {
    for (size_t at = 0; at < picture->boxes.count; at++)
        if (picture->boxes.items[at].count == WEIGHT_ONE)
            return false;
    return true;
}

static void report(const struct builder *builder, const struct input *input) {
    const struct picture *picture = builder->picture;
    if (builder->unplaced)
        messages_warn(input->messages,
                      "%s: the graph does not show which frame called %" PRIu64
                      " thin frame%s, whose weight stays with the caller; draw it wider",
                      input->name, builder->unplaced, plural(builder->unplaced));
    if (may_lack_boxes(picture))
        messages_note(
            input->messages,
            "%s: any frames that were too thin to draw count as their caller's own weight",
            input->name);
    if (builder->excess)
        messages_note(input->messages,
                      "%s: the graph's counts are rounded; frames were cut by %g in all to fit "
                      "their callers",
                      input->name, weight_to_double(builder->excess));
    if (picture->is_differential)
        messages_note(input->messages,
                      "%s: read the widths of a differential, which are its second profile; it "
                      "does not hold all of the first",
                      input->name);
    if (picture->hangs)
        messages_note(input->messages,
                      "%s: the graph is drawn from the top down; if its stacks were reversed too, "
                      "they still are",
                      input->name);
}

static struct error *collect(struct builder *builder, struct input *input,
                             struct collector *collector) {
    uint32_t count = (uint32_t)builder->picture->boxes.count;
    place_boxes(builder, count);
    TRY(check_counts(builder, count));
    build_tree(builder, count, collector_locations(collector));
    TRY(call_tree_measure(&builder->tree, MAX_FRAMES));
    TRY(add_stacks(builder, collector));
    report(builder, input);
    struct header header = {.measure.unit = (char *)builder->picture->unit};
    return collector_declare_folded(collector, &header, builder->boxes[0].count, input->name);
}

struct error *picture_collect(struct picture *picture, struct input *input,
                              struct collector *collector) {
    struct box *boxes = picture->boxes.items;
    size_t count = picture->boxes.count;
    if (!count)
        return error_create(
            "the graph has no frames; give fold the profile that it was drawn from");
    qsort(boxes, count, sizeof *boxes, compare_boxes);
    if (count > 1 && boxes[1].row == boxes[0].row)
        return error_create("the picture is several graphs side by side; give fold the profile "
                            "that it was drawn from");
    for (size_t at = 1; at < count; at++)
        if (boxes[at].row == boxes[at - 1].row &&
            boxes[at - 1].right - boxes[at].left > MOST_OVERLAP)
            return error_create(
                "the graph's frames overlap, as when it is saved while zoomed; give "
                "it as its tool wrote it");
    struct builder builder = {
        .picture = picture, .boxes = boxes, .places = xcalloc(count, sizeof *builder.places)};
    struct error *error = collect(&builder, input, collector);
    call_tree_deinit(&builder.tree);
    buffer_deinit(&builder.text);
    free(builder.places);
    return error;
}
