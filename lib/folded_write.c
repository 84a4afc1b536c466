#include "lib/folded_write.h"

#include <stdlib.h>

#include "lib/pipeline.h"
#include "lib/rows.h"
#include "lib/utf8.h"

/* At usual name lengths this is about one block of output. */
enum { FRAMES_A_PIECE = 6 << 10 };

/* The text of the stack that was written last, with a `;` after every frame. */
struct line {
    struct buffer text;
    VECTOR(size_t) ends;
};

static void line_update(struct line *line, const struct names *names, const struct stack *stack,
                        uint32_t shared, bool terminal) {
    size_t *ends = VECTOR_RESERVE(line->ends, stack->depth);
    line->text.size = shared ? ends[shared - 1] : 0;
    for (uint32_t at = shared; at < stack->depth; at++) {
        struct span name = names_get(names, stack->frames[at]);
        if (terminal)
            utf8_add_printable(&line->text, name);
        else
            buffer_add(&line->text, name);
        buffer_add_char(&line->text, ';');
        ends[at] = line->text.size;
    }
}

struct job {
    struct rows rows;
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
    buffer_deinit(&worker->line.text);
    free(worker->line.ends.items);
}

static bool take(void *context) {
    struct worker *worker = context;
    return slicer_next(&worker->job->slicer, &worker->slice);
}

static void process(void *context) {
    struct worker *worker = context;
    const struct rows *rows = &worker->job->rows;
    struct buffer *out = &worker->text;
    out->size = 0;
    for (size_t i = worker->slice.first; i < worker->slice.end; i++) {
        rows_prefetch(rows, i);
        line_update(&worker->line, &rows->profile->names, rows_stack(rows, i),
                    i > worker->slice.first ? rows->items[i].shared : 0,
                    worker->job->output->terminal);
        buffer_add(out, buffer_span(&worker->line.text));
        out->data[out->size - 1] = ' ';
        if (worker->job->differential) {
            weight_format(out, rows_weights(rows, i)[BEFORE]);
            buffer_add_char(out, ' ');
        }
        weight_format(out, rows_weights(rows, i)[AFTER]);
        buffer_add_char(out, '\n');
    }
}

static struct error *commit(void *context) {
    struct worker *worker = context;
    return output_write(worker->job->output, buffer_span(&worker->text));
}

struct error *folded_write(struct profile *profile, bool differential, struct output *output,
                           unsigned workers) {
    static const struct pipeline_steps steps = {
        sizeof(struct worker), NULL, deinit_worker, take, process, commit};
    struct job job = {.output = output, .differential = differential};
    rows_init(&job.rows, profile, ROWS_BY_BYTES, workers);
    size_t usual_depth =
        1 + profile->frames.total / sizeof(uint32_t) / MAX(profile->stacks.count, 1);
    job.slicer = (struct slicer){job.rows.count, 1 + FRAMES_A_PIECE / usual_depth};
    struct error *error = pipeline_run(&steps, &job, workers);
    rows_deinit(&job.rows);
    return error;
}
