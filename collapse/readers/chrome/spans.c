#include "collapse/readers/chrome/spans.h"

#include <stdlib.h>

/* A span that outlasts one around it goes on without that one, as another call. */
enum { MOST_MOVES = 10000000 };

struct open_span {
    uint64_t end;
    uint64_t first_end; /* Of it and those around it. */
    uint32_t name;
    uint32_t call;
    bool has_moved;
};

/* A stretch of time with one stack or, if order is not needed, the sum of them. */
struct piece {
    uint64_t start;
    uint64_t length;
    uint32_t call;
    uint32_t thread;
};

struct nesting {
    bool keeps_order;
    struct call_tree tree; /* Its frames are names, until they are located. */
    struct id_map calls;   /* By parent and name. */
    VECTOR(struct piece) pieces;
    uint64_t moves;
    uint64_t overlaps;

    uint32_t thread;
    uint64_t now;
    VECTOR(struct open_span) open;
};

static void push(struct nesting *nesting, struct open_span span) {
    const struct open_span *outer = nesting->open.count ? &VECTOR_LAST(nesting->open) : NULL;
    /* Threads share no calls. */
    uint64_t parent = outer ? outer->call : ~nesting->thread;
    span.first_end = outer ? MIN(outer->first_end, span.end) : span.end;
    span.call = id_map_intern(&nesting->calls, parent << 32 | span.name);
    if (span.call == nesting->tree.calls.count) {
        *VECTOR_PUSH(nesting->tree.calls) =
            (struct call){.parent = outer ? outer->call : NO_ID, .frame = span.name};
        if (!nesting->keeps_order)
            *VECTOR_PUSH(nesting->pieces) =
                (struct piece){.call = span.call, .thread = nesting->thread};
    }
    *VECTOR_PUSH(nesting->open) = span;
}

/* Gives the time up to END to the innermost open span. */
static void spend(struct nesting *nesting, uint64_t end) {
    if (nesting->open.count && end > nesting->now) {
        struct piece piece = {.start = nesting->now,
                              .length = end - nesting->now,
                              .call = VECTOR_LAST(nesting->open).call,
                              .thread = nesting->thread};
        nesting->tree.calls.items[piece.call].is_sampled = true;
        if (nesting->keeps_order)
            *VECTOR_PUSH(nesting->pieces) = piece;
        else
            nesting->pieces.items[piece.call].length += piece.length;
    }
    nesting->now = end;
}

/* Closes the spans that end first. */
static void close_next(struct nesting *nesting) {
    size_t count = nesting->open.count;
    spend(nesting, VECTOR_LAST(nesting->open).first_end);
    while (nesting->open.count && VECTOR_LAST(nesting->open).first_end == nesting->now)
        nesting->open.count--;
    for (size_t at = nesting->open.count; at < count; at++) {
        struct open_span span = nesting->open.items[at];
        if (span.end == nesting->now)
            continue;
        nesting->moves++;
        nesting->overlaps += !span.has_moved;
        span.has_moved = true;
        push(nesting, span);
    }
}

static struct error *advance(struct nesting *nesting, uint64_t time) {
    while (nesting->open.count && VECTOR_LAST(nesting->open).first_end <= time) {
        close_next(nesting);
        if (nesting->moves > MOST_MOVES)
            return error_create("the spans of a thread cross each other more than the limit of 10 "
                                "million times; give work that runs side by side a tid of its own");
    }
    spend(nesting, time);
    return nesting->tree.calls.count > MOST_CALLS ? call_tree_check_size(&nesting->tree, 0) : NULL;
}

static struct error *nest(struct nesting *nesting, const struct chrome_threads *threads) {
    for (; nesting->thread < threads->list.count; nesting->thread++) {
        const struct chrome_thread *thread = &threads->list.items[nesting->thread];
        for (size_t i = 0; i < thread->spans.count; i++) {
            struct chrome_span span = thread->spans.items[i];
            if (span.end == span.start)
                continue;
            TRY(advance(nesting, span.start));
            push(nesting, (struct open_span){.end = span.end, .name = span.name});
        }
        TRY(advance(nesting, CHROME_NO_END));
    }
    return call_tree_measure(&nesting->tree, MAX_FRAMES);
}

/* A span's name is no symbol, so it is not tidied as one. */
static uint32_t locate(struct locations *locations, struct span name) {
    if (!name.size)
        return locations_add_frame(locations, (struct raw_frame){0});
    char *text = memcpy(xcalloc(name.size, 1), name.data, name.size);
    for (size_t at = 0; at < name.size; at++)
        text[at] = (char)(text[at] == ';' ? ':' : (unsigned char)text[at] < ' ' ? ' ' : text[at]);
    uint32_t location =
        locations_add_frame(locations, raw_frame_of_text((struct span){text, name.size}));
    free(text);
    return location;
}

static void locate_calls(struct call_tree *tree, const struct names *names,
                         struct locations *locations) {
    uint32_t *known = xcalloc(names_count(names), sizeof *known);
    for (uint32_t id = 0; id < names_count(names); id++)
        known[id] = locate(locations, names_get(names, id));
    for (size_t at = 0; at < tree->calls.count; at++)
        tree->calls.items[at].frame = known[tree->calls.items[at].frame];
    free(known);
}

static struct error *add_pieces(struct nesting *nesting, const struct chrome_threads *threads,
                                struct collector *collector, uint32_t event, uint64_t zero) {
    bool splits = collector_needs(collector)->slices || collector_needs(collector)->ranges;
    for (size_t i = 0; i < nesting->pieces.count; i++) {
        struct piece piece = nesting->pieces.items[i];
        if (!piece.length)
            continue;
        const id_list *stack = call_tree_stack(&nesting->tree, piece.call);
        struct sample sample = {
            .event = event,
            .weight = (weight_t)piece.length * (WEIGHT_ONE / MICROSECOND),
            .stack = stack->items,
            .depth = (uint32_t)stack->count,
            .time = nesting->keeps_order ? piece.start - zero : 0,
            .has_time = nesting->keeps_order,
            .task = chrome_threads_task(threads, piece.thread),
            .has_task = true,
        };
        TRY(splits ? collector_add_interval(collector, &sample, sample.time + piece.length)
                   : collector_add(collector, &sample));
    }
    return NULL;
}

struct error *chrome_spans_add(const struct chrome_document *document, struct collector *collector,
                               uint32_t event, uint64_t zero, uint64_t *overlaps) {
    const struct sample_needs *needs = collector_needs(collector);
    struct nesting nesting = {.keeps_order = needs->order || needs->ranges};
    struct error *error = nest(&nesting, &document->threads);
    if (!error) {
        locate_calls(&nesting.tree, &document->names, collector_locations(collector));
        error = add_pieces(&nesting, &document->threads, collector, event, zero);
    }
    *overlaps = nesting.overlaps;
    call_tree_deinit(&nesting.tree);
    id_map_deinit(&nesting.calls);
    free(nesting.pieces.items);
    free(nesting.open.items);
    return error;
}
