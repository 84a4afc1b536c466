#include "lib/folded/folded_write.h"

#include <stdlib.h>

#include "lib/base/pipeline.h"
#include "lib/base/utf8.h"
#include "lib/folded/folded_line.h"
#include "lib/profile/stack_order.h"
#include "lib/profile/timestamp.h"

/* At usual name lengths this is about one block of output. */
enum { FRAMES_A_PIECE = 6 << 10 };

/*
 * The line that was written last: its offset in the output, and the end of each frame and its `;`,
 * counted from that offset.
 */
struct line {
    size_t start;
    VECTOR(size_t) ends;
};

/* Appends a stack, which has SHARED frames at its root in common with that line. */
static void add_stack(struct buffer *out, struct line *line, const struct span *names,
                      const struct stack *stack, uint32_t shared) {
    const uint32_t *frames = stack->frames, depth = stack->depth;
    size_t *ends = VECTOR_RESERVE(line->ends, depth), known = shared ? ends[shared - 1] : 0;
    /*
     * The sizes are summed first, which also starts loading the names into the cache before they
     * are copied.
     */
    for (size_t at = shared, size = known; at < depth; at++) {
        prefetch(names[frames[at]].data);
        ends[at] = size += names[frames[at]].size + 1;
    }
    char *text = buffer_reserve(out, ends[depth - 1]);
    memcpy(text, out->data + line->start, known);
    line->start = out->size;
    out->size += ends[depth - 1];
    /* The last copied byte is a blank and not a `;` if the previous line's stack ended there. */
    if (known)
        text[known - 1] = ';';
    for (size_t at = shared, start = known; at < depth; start = ends[at++]) {
        memcpy(text + start, names[frames[at]].data, ends[at] - start - 1);
        text[ends[at] - 1] = ';';
    }
    text[ends[depth - 1] - 1] = ' ';
}

/*
 * If the stack that was just added would not read back as it is, this makes it a spreadsheet's
 * quoted cell and returns true. Its counts must then follow tabs.
 */
static bool quote_stack(struct buffer *out, const struct line *line) {
    struct span stack = {.data = out->data + line->start, .size = out->size - line->start - 1};
    if (is_letter(stack.data[0]) || !folded_stack_needs_quotes(stack))
        return false;
    struct buffer cell = {0};
    buffer_add_char(&cell, '"');
    for (size_t at = 0; at < stack.size; at++) {
        buffer_add_char(&cell, stack.data[at]);
        if (stack.data[at] == '"')
            buffer_add_char(&cell, '"');
    }
    buffer_add_string(&cell, "\"\t");
    out->size = line->start;
    buffer_add(out, buffer_span(&cell));
    buffer_deinit(&cell);
    return true;
}

/* Names lose their control characters on the way to a terminal. */
static void make_printable(struct buffer *text) {
    struct buffer printable = {0};
    for (struct span rest = buffer_span(text); rest.size; buffer_add_char(&printable, '\n'))
        utf8_add_printable(&printable, span_cut(&rest, '\n'));
    buffer_deinit(text);
    *text = printable;
}

struct job {
    struct stack_order order;
    struct output *output;
    bool differential;
    struct slicer slicer;
};

struct worker {
    struct job *job;
    struct slice slice;
    struct line line;
    struct buffer text;
};

static void deinit_worker(void *context) {
    struct worker *worker = context;
    buffer_deinit(&worker->text);
    free(worker->line.ends.items);
}

static bool take(void *context) {
    struct worker *worker = context;
    return slicer_next(&worker->job->slicer, &worker->slice);
}

static void process(void *context) {
    struct worker *worker = context;
    const struct stack_order *order = &worker->job->order;
    struct buffer *out = &worker->text;
    out->size = worker->line.start = 0;
    bool is_quoted = false;
    for (size_t i = worker->slice.first; i < worker->slice.end; i++) {
        stack_order_prefetch(order, i);
        if (order->profile->keep_time) {
            buffer_add_char(out, '@');
            timestamp_format(out, stack_order_time(order, i));
            buffer_add_char(out, ';');
        }
        add_stack(out, &worker->line, order->profile->names.list.items, stack_order_stack(order, i),
                  i > worker->slice.first && !is_quoted ? order->items[i].shared : 0);
        is_quoted = !order->profile->keep_time && quote_stack(out, &worker->line);
        if (worker->job->differential) {
            weight_format(out, stack_order_weights(order, i)[BEFORE]);
            buffer_add_char(out, is_quoted ? '\t' : ' ');
        }
        weight_format(out, stack_order_weights(order, i)[AFTER]);
        buffer_add_char(out, '\n');
    }
    if (worker->job->output->terminal)
        make_printable(out);
}

static struct error *commit(void *context) {
    struct worker *worker = context;
    return output_write(worker->job->output, buffer_span(&worker->text));
}

struct error *folded_write(struct profile *profile, bool differential, struct output *output,
                           unsigned workers) {
    static const struct pipeline_steps steps = {.worker_size = sizeof(struct worker),
                                                .init_worker = NULL,
                                                .deinit_worker = deinit_worker,
                                                .take = take,
                                                .process = process,
                                                .commit = commit};
    struct job job = {.output = output, .differential = differential};
    stack_order_init(&job.order, profile, SORT_BY_BYTES, workers);
    size_t usual_depth =
        1 + profile->frames.total / sizeof(uint32_t) / MAX(profile->stacks.count, 1);
    job.slicer =
        (struct slicer){.count = job.order.count, .piece = 1 + FRAMES_A_PIECE / usual_depth};
    struct error *error = pipeline_run(&steps, &job, workers);
    stack_order_deinit(&job.order);
    return error;
}
