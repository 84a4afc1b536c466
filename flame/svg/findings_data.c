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

/* By the viewer's node: the bits of the findings that light it. The caller frees the array. */
static uint32_t *light_nodes(const struct viewer_data *data, const struct marks *marks) {
    const struct graph *graph = data->graph;
    const struct tree *tree = &graph->tree;
    uint32_t *bits = xcalloc(data->detail.kept + 1, sizeof *bits);
    /* The nodes of the current stack. A frame that is not embedded has 0, which is not written. */
    uint32_t *path = xcalloc(MAX_FRAMES + 1, sizeof *path), nodes = 0;
    for (size_t i = 0, next = 0; i < tree->stacks->count; i++) {
        for (; next < tree->branches.count && tree->branches.items[next].first_stack == i; next++) {
            const struct branch *branch = &tree->branches.items[next];
            uint32_t end = detail_end(&data->detail, tree, next);
            for (uint32_t at = branch->from; at < branch->to; at++)
                path[at] = at < end ? ++nodes : 0;
        }
        size_t stack = graph->options.flamechart ? graph->profile.runs.items[i].stack : i;
        for (uint32_t at = marks->first[stack]; at; at = marks->list[at - 1].next) {
            struct stack_finding shown = marks->list[at - 1].shown;
            bits[path[shown.position]] |= 1U << shown.finding;
        }
    }
    free(path);
    return bits;
}

static void add_nodes(struct buffer *out, const struct viewer_data *data,
                      const struct explanation *explanation) {
    struct marks marks = {0};
    find_marks(&marks, data->graph, explanation);
    uint32_t *bits = light_nodes(data, &marks);
    for (uint64_t node = 1, last = 0; node <= data->detail.kept; node++) {
        if (!bits[node])
            continue;
        varint_add(out, node - last);
        varint_add(out, bits[node]);
        last = node;
    }
    free(bits);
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
