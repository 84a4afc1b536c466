#include "flame/svg/timeline_data.h"

#include <stdlib.h>

#include "lib/base/sort.h"
#include "lib/formats/graph_data.h"

static void add_nodes(struct buffer *out, const struct viewer_data *data) {
    const struct tree *tree = &data->graph->tree;
    /* By depth: the deepest embedded node on the way to the branch that ends there. */
    uint32_t *nodes = xcalloc(MAX_FRAMES + 1, sizeof *nodes), count = 0, last = 0;
    for (size_t i = 0; i < tree->branches.count; i++) {
        const struct branch *branch = &tree->branches.items[i];
        uint32_t end = detail_end(&data->detail, tree, i);
        count += end - branch->from;
        uint32_t node = nodes[branch->to] = end > branch->from ? count : nodes[branch->from];
        if (!tree_ends_stack(tree, branch))
            continue;
        weight_t step = node < last ? (weight_t)(last - node) * 2 + 1 : (weight_t)(node - last) * 2;
        bool is_cold = data->timeline && timeline_is_cold(data->timeline, branch->first_stack);
        digits_add(out, (step * 2 + is_cold) * 2 + (end < branch->to));
        last = node;
    }
    free(nodes);
}

struct entry {
    uint64_t position;
    weight_t weight;
};

struct cell_writer {
    const struct viewer_data *data;

    uint32_t *entry_of; /* By stack: its entry, if that has the stack's position. */
    VECTOR(struct entry) entries;
    weight_t last_weight;
    struct buffer waits;
    uint64_t last_wait;
};

static void take_weight(struct cell_writer *writer, const struct run *run) {
    uint32_t position = run->stack, *entry = &writer->entry_of[run->stack];
    if (*entry >= writer->entries.count || writer->entries.items[*entry].position != position) {
        *entry = (uint32_t)writer->entries.count;
        *VECTOR_PUSH(writer->entries) = (struct entry){.position = position};
    }
    writer->entries.items[*entry].weight += run->value.weight;
}

static void take_run(struct cell_writer *writer, const struct run *run, struct stretch stretch) {
    if (!timeline_crosses(writer->data->timeline, stretch)) {
        take_weight(writer, run);
        return;
    }
    digits_add(&writer->waits, run->stack);
    digits_add(&writer->waits, stretch.start - writer->last_wait);
    digits_add(&writer->waits, stretch.length);
    writer->last_wait = stretch.start;
}

static void add_cell(struct buffer *out, struct cell_writer *writer) {
    digits_add(out, writer->entries.count);
    sort_by_key(VECTOR_RESERVE(writer->entries, 0), writer->entries.count, sizeof(struct entry));
    uint64_t last = 0;
    for (size_t i = 0; i < writer->entries.count; i++) {
        struct entry entry = writer->entries.items[i];
        digits_add(out, (entry.position - last) * 2 + (entry.weight != writer->last_weight));
        if (entry.weight != writer->last_weight)
            digits_add(out, entry.weight / writer->data->units[MAIN_COLUMN]);
        last = entry.position;
        writer->last_weight = entry.weight;
    }
    writer->entries.count = 0;
}

void timeline_data_add(struct buffer *out, const struct viewer_data *data) {
    const struct timeline *timeline = data->timeline;
    const struct profile *profile = &data->graph->profile;
    const struct run *run = profile->runs.items, *end = run + profile->runs.count;
    struct cell_writer writer = {.data = data,
                                 .entry_of =
                                     xcalloc(profile->stacks.count, sizeof *writer.entry_of),
                                 .last_wait = timeline->start};
    add_nodes(out, data);
    for (uint32_t cell = 0; cell < timeline->cells; cell++) {
        uint64_t start = timeline_cell_start(timeline, cell);
        for (; run < end; run++) {
            struct stretch stretch = timeline_stretch(timeline, run);
            if (stretch.start >= start + timeline->slice)
                break;
            take_run(&writer, run, stretch);
        }
        add_cell(out, &writer);
    }
    buffer_add(out, buffer_span(&writer.waits));
    buffer_deinit(&writer.waits);
    free(writer.entries.items);

    free(writer.entry_of);
}

/* Drops the entries whose changes cancel, and puts the sign of the others in their lowest bit. */
static void encode_changes(struct cell_writer *writer) {
    size_t kept = 0;
    for (size_t i = 0; i < writer->entries.count; i++) {
        struct entry entry = writer->entries.items[i];
        entry.weight = weight_abs(entry.weight) * 2 +
                       (entry.weight < 0 ? writer->data->units[MAIN_COLUMN] : 0);
        if (entry.weight)
            writer->entries.items[kept++] = entry;
    }
    writer->entries.count = kept;
}

void timeline_data_add_curve(struct buffer *out, const struct viewer_data *data) {
    const struct curve *curve = &data->graph->curve;
    const struct profile *profile = &data->graph->profile;
    struct cell_writer writer = {
        .data = data, .entry_of = xcalloc(profile->stacks.count, sizeof *writer.entry_of)};
    add_nodes(out, data);
    for (size_t point = 0, run = 0; point < curve->points.count; point++) {
        for (; run < curve->points.items[point].end; run++)
            take_weight(&writer, &profile->runs.items[run]);
        encode_changes(&writer);
        add_cell(out, &writer);
    }
    for (size_t stack = 0; stack < profile->stacks.count; stack++)
        digits_add(out, curve->band_of[stack]);
    free(writer.entries.items);
    free(writer.entry_of);
}
