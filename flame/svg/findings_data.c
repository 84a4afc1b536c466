#include "flame/svg/findings_data.h"

#include <stdlib.h>

#include "lib/formats/varint.h"
#include "lib/report/json.h"

enum { MOST_FINDINGS = 32 }; /* Each has a bit. */

/* A frame to light in a stack of the graph. Stacks that were merged can bring it several. */
struct mark {
    struct stack_finding shown;
    uint32_t next; /* The position of its next mark plus one, or 0. */
};

struct marks {
    struct mark *list; /* By explained stack. */
    uint32_t *first;   /* By stack, in the same form. */
};

static void find_marks(struct marks *marks, const struct graph *graph,
                       const struct explanation *explanation) {
    const struct profile *profile = &graph->profile;
    size_t explained = MAX(profile->followed.count, profile->stacks.count);
    marks->first = xcalloc(profile->stacks.count, sizeof *marks->first);
    marks->list = xcalloc(explained, sizeof *marks->list);
    for (uint32_t id = 0; id < explained; id++) {
        struct stack_finding shown = explanation->by_stack[id];
        if (shown.finding >= MOST_FINDINGS)
            continue;
        uint32_t stack = facts_stack(graph, id);
        if (graph->options.reverse)
            shown.position = profile->stacks.items[stack].depth - 1 - shown.position;
        marks->list[id] = (struct mark){shown, marks->first[stack]};
        marks->first[stack] = id + 1;
    }
}

/* The frames that a stack adds to the tree. The first of them are embedded, as the next nodes. */
struct new_frames {
    uint32_t count;
    uint32_t embedded;
};

/* By the tree's stack. The caller frees the array. */
static struct new_frames *count_new_frames(const struct viewer_data *data) {
    const struct tree *tree = &data->graph->tree;
    struct new_frames *added = xcalloc(tree->stacks->count, sizeof *added);
    for (size_t i = 0; i < tree->branches.count; i++) {
        const struct branch *branch = &tree->branches.items[i];
        added[branch->first_stack].count += branch->to - branch->from;
        added[branch->first_stack].embedded += detail_end(&data->detail, tree, i) - branch->from;
    }
    return added;
}

struct lit_node {
    uint64_t node;
    uint32_t findings; /* A bit for each. */
};

typedef VECTOR(struct lit_node) lit_nodes;

/* Goes backwards, and carries each mark to the stack that added its frame. */
static lit_nodes light_nodes(const struct viewer_data *data, const struct marks *marks) {
    const struct graph *graph = data->graph;
    struct new_frames *added = count_new_frames(data);
    uint32_t *carried = xcalloc(MAX_FRAMES + 1, sizeof *carried); /* By position. */
    uint32_t carried_end = 0;
    uint64_t earlier_nodes = data->detail.kept;
    lit_nodes lit = {0};
    for (size_t i = graph->tree.stacks->count; i--;) {
        size_t stack = graph->options.flamechart ? graph->profile.runs.items[i].stack : i;
        for (uint32_t at = marks->first[stack]; at; at = marks->list[at - 1].next) {
            struct stack_finding shown = marks->list[at - 1].shown;
            carried[shown.position] |= 1U << shown.finding;
            carried_end = MAX(carried_end, shown.position + 1);
        }
        earlier_nodes -= added[i].embedded;
        for (uint32_t from = graph->tree.stacks->items[i].depth - added[i].count;
             carried_end > from;) {
            uint32_t at = --carried_end;
            if (carried[at] && at - from < added[i].embedded)
                *VECTOR_PUSH(lit) = (struct lit_node){earlier_nodes + 1 + at - from, carried[at]};
            carried[at] = 0;
        }
    }
    free(carried);
    free(added);
    return lit;
}

static void add_nodes(struct buffer *out, const struct viewer_data *data,
                      const struct explanation *explanation) {
    struct marks marks = {0};
    find_marks(&marks, data->graph, explanation);
    lit_nodes lit = light_nodes(data, &marks);
    for (uint64_t last = 0; lit.count; last = lit.items[--lit.count].node) {
        varint_add(out, VECTOR_LAST(lit).node - last);
        varint_add(out, VECTOR_LAST(lit).findings);
    }
    free(lit.items);
    free(marks.first);
    free(marks.list);
}

static void add_texts(struct buffer *out, const finding_list *findings) {
    struct json_writer json;
    json_init(&json, out);
    json_open_array(&json);
    for (size_t i = 0; i < findings->count; i++) {
        const struct finding *finding = &findings->items[i];
        json_open_object(&json);
        json_add_key(&json, "kind");
        json_add_string(&json, span_of(finding->kind));
        json_add_key(&json, "text");
        json_add_string(&json, buffer_span(&finding->text));
        json_add_key(&json, "evidence");
        json_add_string(&json, buffer_span(&finding->evidence));
        json_close_object(&json);
    }
    json_close_array(&json);
    json_deinit(&json);
    buffer_add_char(out, '\n');
}

void findings_data_add(struct buffer *out, const struct viewer_data *data) {
    struct facts *facts = data->options->facts;
    facts_await(facts, data->graph);
    if (!facts->explanation.findings.count)
        return;
    struct buffer bytes = {0};
    add_texts(&bytes, &facts->explanation.findings);
    add_nodes(&bytes, data, &facts->explanation);
    viewer_data_pack(out, buffer_span(&bytes));
    buffer_deinit(&bytes);
}
