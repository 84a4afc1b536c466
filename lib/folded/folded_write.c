#include "lib/folded/folded_write.h"

#include <stdlib.h>

#include "lib/base/pipeline.h"
#include "lib/base/utf8.h"
#include "lib/folded/folded_line.h"
#include "lib/profile/stack_order.h"
#include "lib/profile/timestamp.h"

/*
 * The line that was written last: its offset in the output, and the end of each frame and its `;`,
 * counted from that offset.
 */
struct line {
    size_t start;
    VECTOR(size_t) ends;
    bool can_be_shared; /* False before the first line, and for a quoted one. */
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
    const struct names *names;
    struct stack_order order;
    struct log_merge *log; /* In place of the order. */
    struct output *output;
    bool differential;
    struct slicer slicer;
};

struct worker {
    struct job *job;
    struct slice slice;
    struct line line;
    struct buffer text;
    struct open_block block; /* In place of the slice. */
    id_list frames;          /* Of a log's stack. */
};

static void deinit_worker(void *context) {
    struct worker *worker = context;
    buffer_deinit(&worker->text);
    free(worker->line.ends.items);
    free(worker->block.words.items);
    free(worker->frames.items);
}

static bool take(void *context) {
    struct worker *worker = context;
    struct job *job = worker->job;
    if (!job->log)
        return slicer_next(&job->slicer, &worker->slice);
    log_merge_next(job->log, &worker->block);
    return log_merge_has_more(job->log);
}

/* The stack has SHARED frames in common with that of the line before. */
static void add_line(struct worker *worker, const struct stack *stack, uint32_t shared,
                     const weight_t weights[COLUMNS], bool has_time) {
    struct buffer *out = &worker->text;
    add_stack(out, &worker->line, worker->job->names->list.items, stack,
              worker->line.can_be_shared ? shared : 0);
    bool is_quoted = !has_time && quote_stack(out, &worker->line);
    worker->line.can_be_shared = !is_quoted;
    if (worker->job->differential) {
        weight_format(out, weights[BEFORE]);
        buffer_add_char(out, is_quoted ? '\t' : ' ');
    }
    weight_format(out, weights[AFTER]);
    buffer_add_char(out, '\n');
}

static void add_ordered_lines(struct worker *worker) {
    const struct stack_order *order = &worker->job->order;
    for (size_t i = worker->slice.first; i < worker->slice.end; i++) {
        stack_order_prefetch(order, i);
        if (order->profile->keep_time) {
            buffer_add_char(&worker->text, '@');
            timestamp_format(&worker->text, stack_order_time(order, i));
            buffer_add_char(&worker->text, ';');
        }
        add_line(worker, stack_order_stack(order, i), order->items[i].shared,
                 stack_order_weights(order, i), order->profile->keep_time);
    }
}

static void add_logged_lines(struct worker *worker) {
    struct stack_log_reader reader = {.block = open_block_take(&worker->block)};
    for (struct logged_stack logged; stack_log_next(&reader, &logged);) {
        struct stack stack = logged_stack_expand(&logged, &worker->frames);
        add_line(worker, &stack, logged.shared, stack.weights, false);
    }
}

static void process(void *context) {
    struct worker *worker = context;
    worker->text.size = worker->line.start = 0;
    worker->line.can_be_shared = false;
    if (worker->job->log)
        add_logged_lines(worker);
    else
        add_ordered_lines(worker);
    if (worker->job->output->terminal)
        make_printable(&worker->text);
}

static struct error *commit(void *context) {
    struct worker *worker = context;
    return output_write(worker->job->output, buffer_span(&worker->text));
}

static const struct pipeline_steps STEPS = {
    .worker_size = sizeof(struct worker),
    .deinit_worker = deinit_worker,
    .take = take,
    .process = process,
    .commit = commit,
};

struct error *folded_write(struct profile *profile, bool differential, struct output *output,
                           unsigned workers) {
    struct job job = {.names = &profile->names, .output = output, .differential = differential};
    stack_order_init(&job.order, profile, SORT_BY_BYTES, workers);
    size_t usual_depth =
        1 + profile->frames.total / sizeof(uint32_t) / MAX(profile->stacks.count, 1);
    job.slicer =
        (struct slicer){.count = job.order.count, .piece = 1 + FRAMES_A_BLOCK / usual_depth};
    struct error *error = pipeline_run(&STEPS, &job, workers);
    stack_order_deinit(&job.order);
    return error;
}

struct error *folded_write_log(struct log_merge *log, const struct names *names,
                               struct output *output, unsigned workers) {
    struct job job = {.names = names, .log = log, .output = output};
    return pipeline_run(&STEPS, &job, workers);
}
