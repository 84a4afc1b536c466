#include "flame/browse/save.h"

#include <stdlib.h>
#include <unistd.h>

#include "flame/browse/words.h"
#include "flame/model/doubts.h"

enum { MOST_FILES = 10000 };

/* The profile of the zoom's stacks, as it is being made. */
struct excerpt {
    const struct view *view;
    struct profile *profile;
    uint32_t *ids; /* By the view's frame: the new id plus one, or 0. */
    struct stack stack;
};

/* Around one function, frames go by their functions, as they do on the screen. */
static uint32_t copy_frame(struct excerpt *excerpt, uint32_t id) {
    if (!excerpt->ids[id]) {
        const struct frame_table *frames = &excerpt->view->graph.profile.frames;
        const struct frame *frame = frame_at(frames, id);
        struct buffer key = {0};
        buffer_add(&key, excerpt->view->pane->kind >= PANE_CALLERS && frame->has_tier
                             ? frame->untiered
                             : frame->text);
        frame_key_copy_facts(&key, frames, id);
        excerpt->ids[id] = frame_table_intern(&excerpt->profile->frames, buffer_span(&key)) + 1;
        buffer_deinit(&key);
    }
    return excerpt->ids[id] - 1;
}

/* Makes the stack that leads from TOP, or from the root if that is 0, to NODE. */
static void trace(struct excerpt *excerpt, uint32_t node, uint32_t top) {
    const struct node *list = excerpt->view->nodes.list.items;
    struct stack *stack = &excerpt->stack;
    for (stack->depth = 0; node && node >= top; node = list[node].parent)
        stack->frames[stack->depth++] = copy_frame(excerpt, list[node].frame);
    frames_reverse(stack->frames, stack->depth);
}

static struct error *add_stack(struct excerpt *excerpt, uint32_t id) {
    const struct profile *value = &excerpt->view->value;
    struct stack rest = {.frames = excerpt->stack.frames + 1, .depth = excerpt->stack.depth - 1};
    for (uint32_t column = 0; column < value->columns.count; column++) {
        struct run run = {.column = column, .value = value->columns.items[column].values.items[id]};
        if (run.value.weight)
            TRY(profile_add(excerpt->profile, excerpt->stack.frames[0], rest, &run));
    }
    return NULL;
}

/* A stack starts at the zoom. In a pane that climbs it ends where the pane starts. */
static struct error *add_stacks(struct excerpt *excerpt) {
    const struct view *view = excerpt->view;
    const struct merged *zoom = view->pane->zoom;
    for (const struct strand *at = zoom->strands; at < zoom->strands + zoom->strand_count; at++) {
        for (uint32_t id = at->first_stack; id < at->end_stack; id++) {
            struct sides weight = {0};
            offsets_add(&weight, &view->nodes.offsets, id, id + 1);
            if (!weight.after && !weight.before)
                continue;
            trace(excerpt, view->pane->kind == PANE_CALLERS ? at->start : view->nodes.leaves[id],
                  pane_climbs(view->pane) ? 0 : at->node);
            TRY(add_stack(excerpt, id));
        }
    }
    return NULL;
}

static struct error *make_profile(struct profile *profile, const struct view *view) {
    const struct profile *value = &view->value;
    TRY(profile_need_columns(profile, value->columns.count));
    for (size_t i = 0; i < value->columns.count; i++)
        TRY(measure_add(&profile->columns.items[i].measure, profile_measure(value, i)));
    profile->is_differential = value->is_differential;
    origin_add(&profile->origin, &value->origin);
    struct excerpt excerpt = {view, profile, xcalloc(view->nodes.frame_count, sizeof(uint32_t)),
                              stack_create()};
    struct error *error = add_stacks(&excerpt);
    profile_merge(profile);
    stack_destroy(&excerpt.stack);
    free(excerpt.ids);
    return error;
}

static void add_subtitle(struct buffer *out, const struct view *view, const struct state *state) {
    const struct pane *pane = view->pane;
    if (pane->zoom->parent) {
        buffer_add_string(out, "Zoomed to ");
        buffer_add(out, profile_frame(&view->value, pane_node(pane, pane->zoom)->frame)->name);
        buffer_printf(out, ", %.2f%% of all. ",
                      weight_percent(pane->zoom->total.after, view_whole(view).after));
    }
    words_add_notes(out, view, state);
}

static struct error *draw(struct buffer *out, struct graph *graph, const struct view *view,
                          const struct state *state) {
    struct facts facts = {0};
    facts_separate(&facts, graph);
    struct error *error = graph_build(graph);
    struct buffer title = {0}, subtitle = {0}, doubts = {0};
    doubts_describe(&doubts, view->options->messages, 0, view->options->inputs->count > 1);
    buffer_add_string(&title, view->options->title ? view->options->title : "Flame Graph");
    add_subtitle(&subtitle, view, state);
    struct svg_options svg = *view->options->svg;
    svg.layout.inverted = !state->is_flame;
    svg.layout.has_subtitle = subtitle.size;
    svg.viewer.title = buffer_string(&title);
    svg.viewer.subtitle = subtitle.size ? buffer_string(&subtitle) : NULL;
    svg.viewer.origin = "";
    svg.viewer.doubts = buffer_span(&doubts);
    svg.viewer.facts = &facts;
    static const struct nameattr none;
    const struct frame_style style = {.colors = &view->colors, .nameattr = &none};
    if (!error)
        svg_add_graph(out, &svg, graph, &style, NULL);
    buffer_deinit(&title);
    buffer_deinit(&subtitle);
    buffer_deinit(&doubts);
    facts_deinit(&facts);
    return error;
}

/* The name is the first of flame-1.svg, flame-2.svg and so on that nothing has. */
static struct error *write_new_file(struct span bytes, struct buffer *name) {
    FILE *file = NULL;
    errno = EEXIST;
    for (int number = 1; !file && errno == EEXIST && number <= MOST_FILES; number++) {
        name->size = 0;
        buffer_printf(name, "flame-%d.svg", number);
        file = fopen(buffer_string(name), "wxe");
    }
    if (!file)
        return error_create("%s: %s", buffer_string(name), strerror(errno));
    bool is_whole = fwrite(bytes.data, 1, bytes.size, file) == bytes.size;
    if (fclose(file) == 0 && is_whole)
        return NULL;
    struct error *error = error_create("%s: %s", buffer_string(name), strerror(errno));
    unlink(buffer_string(name));
    return error;
}

void save_view(const struct view *view, const struct state *state, struct buffer *message) {
    struct graph graph;
    struct buffer svg = {0}, name = {0};
    graph_init(&graph, &view->graph.options);
    graph.options.reverse = pane_climbs(view->pane);
    graph.options.sorts_by_total = state->sorts_by_total;
    graph.options.diff_width = state->diff_width;
    graph.options.total = view_is_zoomed(view) ? 0 : graph.options.total;
    struct error *error = make_profile(&graph.profile, view);
    error = error ? error : draw(&svg, &graph, view, state);
    error = error ? error : write_new_file(buffer_span(&svg), &name);
    buffer_printf(message, error ? "Not saved: %s" : "Saved %s",
                  error ? error->message : buffer_string(&name));
    error_destroy(error);
    buffer_deinit(&svg);
    buffer_deinit(&name);
    graph_deinit(&graph);
}
