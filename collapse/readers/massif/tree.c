#include "collapse/readers/massif/tree.h"

#include <stdlib.h>

/* Massif's --depth is at most 200, and inlined calls come on top of that. */
enum { MOST_DEPTH = 10000 };

bool massif_node_parse(struct span line, struct massif_node *node) {
    bool is_valid = span_eat(&line, SPAN("n")) &&
                    span_to_decimal(span_cut(&line, ':'), &node->children) &&
                    span_to_decimal(span_cut_word(&line), &node->bytes);
    node->text = span_trim(line);
    return is_valid && node->text.size;
}

void massif_tree_deinit(struct massif_tree *tree) {
    heap_sites_deinit(&tree->sites);
    names_deinit(&tree->texts);
    free(tree->calls.items);
    free(tree->path.items);
    free(tree->stack.items);
}

/* `0x10910D: NAME`, and then `(FILE:LINE)`, `(in LIBRARY)` or nothing. */
static struct raw_frame parse_frame(struct span text) {
    struct raw_frame frame = {.module = SPAN("[unknown]")};
    struct span rest = text;
    if (span_to_hex(span_cut(&rest, ':'), &frame.address))
        text = span_trim(rest);
    rest = text;
    if (span_eat_end(&rest, SPAN(")"))) {
        const char *library = span_search(rest, SPAN(" (in ")), *colon = span_find_last(rest, ':');
        const char *open = span_end(rest);
        for (size_t depth = 1; depth && open > rest.data;) {
            open--;
            depth += (size_t)((*open == ')') - (*open == '('));
        }
        uint64_t line;
        if (library) {
            frame.module = span_between(library + strlen(" (in "), span_end(rest));
            text = span_between(text.data, library);
        } else if (colon && colon > open &&
                   span_to_decimal(span_between(colon + 1, span_end(rest)), &line)) {
            frame.file = span_between(open + 1, colon);
            frame.line = (uint32_t)line;
            frame.has_line = true;
            text = span_trim(span_between(text.data, open));
        }
    }
    frame.function = span_equal(text, SPAN("???")) ? SPAN("") : text;
    return frame;
}

static uint32_t call_of(struct massif_tree *tree, struct span text, bool is_placeholder) {
    uint32_t id = names_intern(&tree->texts, text);
    if (id < tree->calls.count)
        return id;
    struct raw_frame frame = is_placeholder ? raw_frame_of_text(text) : parse_frame(text);
    struct massif_call call = {.address = frame.address,
                               .location = locations_add_frame(tree->locations, frame)};
    frame.inlined = !is_placeholder;
    call.inlined_location = locations_add_frame(tree->locations, frame);
    *VECTOR_PUSH(tree->calls) = call;
    return id;
}

/* Inlined calls repeat the address of the function that holds them. Recursion repeats its text too.
 */
static void build_stack(struct massif_tree *tree) {
    const struct massif_call *holder = NULL;
    tree->stack.count = 0;
    for (size_t at = tree->path.count; --at;) {
        const struct massif_call *call = &tree->calls.items[tree->path.items[at].call];
        if (!holder || !call->address || call->address != holder->address)
            holder = call;
        if (call == holder || locations_keep_inlined(tree->locations))
            *VECTOR_PUSH(tree->stack) = call == holder ? call->location : call->inlined_location;
    }
}

static struct error *add(struct massif_tree *tree, uint64_t children, uint64_t bytes,
                         uint32_t call) {
    if (tree->path.count) {
        VECTOR_LAST(tree->path).children--;
        VECTOR_LAST(tree->path).bytes -= bytes;
    }
    *VECTOR_PUSH(tree->path) = (struct massif_open_node){children, bytes, call};
    for (; tree->path.count && !VECTOR_LAST(tree->path).children; tree->path.count--) {
        if (!VECTOR_LAST(tree->path).bytes)
            continue;
        build_stack(tree);
        struct sample sample = {.stack = tree->stack.items, .depth = (uint32_t)tree->stack.count};
        TRY(heap_add_to_snapshot(tree->heap, heap_sites_intern(&tree->sites, &sample),
                                 VECTOR_LAST(tree->path).bytes));
    }
    return NULL;
}

bool massif_tree_fits(const struct massif_tree *tree, const struct massif_node *node) {
    return tree->path.count && node->bytes <= VECTOR_LAST(tree->path).bytes;
}

struct error *massif_tree_add(struct massif_tree *tree, const struct massif_node *node) {
    if (tree->path.count > MOST_DEPTH)
        return error_create("a stack is deeper than the limit of %d frames", MOST_DEPTH);
    bool is_rest = span_starts(node->text, SPAN("in ")) && span_search(node->text, SPAN(" below "));
    return add(tree, node->children, node->bytes,
               call_of(tree, is_rest ? SPAN("[below threshold]") : node->text, is_rest));
}

struct error *massif_tree_cut(struct massif_tree *tree) {
    while (tree->path.count) {
        VECTOR_LAST(tree->path).children = 1;
        TRY(add(tree, 0, VECTOR_LAST(tree->path).bytes, call_of(tree, SPAN("[cut off]"), true)));
    }
    return NULL;
}
