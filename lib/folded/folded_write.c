#include "lib/folded/folded_write.h"

#include <stdlib.h>

#include "lib/base/utf8.h"
#include "lib/folded/folded_line.h"
#include "lib/folded/spreadsheet.h"
#include "lib/profile/differential.h"
#include "lib/profile/timestamp.h"
#include "lib/threads/pipeline.h"

/*
 * The line that was written last: its offset in the output, and the end of each frame and its `;`,
 * counted from that offset.
 */
struct line {
    size_t start;
    VECTOR(size_t) ends;
    bool can_be_shared; /* False before the first line, and for a quoted one. */
};

/* Appends a stack, whose shared frames are those of that line. */
static void add_stack(struct buffer *out, struct line *line, const struct span *names,
                      const struct stack_delta *stack) {
    const uint32_t *own = stack->own, shared = stack->shared, depth = stack->depth;
    size_t *ends = VECTOR_RESERVE(line->ends, depth), known = shared ? ends[shared - 1] : 0;
    /*
     * The sizes are summed first, which also starts loading the names into the cache before they
     * are copied.
     */
    for (size_t at = shared, size = known; at < depth; at++) {
        prefetch(names[own[at - shared]].data);
        ends[at] = size += names[own[at - shared]].size + 1;
    }
    char *text = buffer_reserve(out, ends[depth - 1]);
    memcpy(text, out->data + line->start, known);
    line->start = out->size;
    out->size += ends[depth - 1];
    /* The last copied byte is a blank and not a `;` if the previous line's stack ended there. */
    if (known)
        text[known - 1] = ';';
    for (size_t at = shared, start = known; at < depth; start = ends[at++]) {
        memcpy(text + start, names[own[at - shared]].data, ends[at] - start - 1);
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

/* At usual name lengths, this many make about as much text as stays in the CPU's cache. */
enum { FRAMES_A_PIECE = 6 << 10 };

struct job {
    const struct profile *profile;
    const struct stack_list *lines;
    const struct run *runs; /* By line, or NULL. */
    struct output *output;
    struct stack last; /* That of the last line that was taken. */
    size_t next;
};

struct worker {
    struct job *job;
    struct slice slice;
    struct stack stack; /* That of the line before. */
    struct line line;
};

struct piece {
    struct worker *worker;
    struct buffer text;
};

static void init_worker(void *context) {
    struct worker *worker = context;
    worker->stack = stack_create();
}

static void deinit_worker(void *context) {
    struct worker *worker = context;
    free(worker->line.ends.items);
    stack_destroy(&worker->stack);
}

static void deinit_piece(void *context) {
    struct piece *piece = context;
    buffer_deinit(&piece->text);
}

static bool take(void *context) {
    const struct piece *piece = context;
    struct worker *worker = piece->worker;
    struct job *job = worker->job;
    memcpy(worker->stack.frames, job->last.frames, job->last.depth * sizeof(uint32_t));
    worker->slice.first = job->next;
    for (size_t frames = 0; frames < FRAMES_A_PIECE && job->next < job->lines->count;
         frames += job->last.depth)
        stack_apply(&job->last, &job->lines->items[job->next++]);
    worker->slice.end = job->next;
    return job->next < job->lines->count;
}

static void add_line(struct worker *worker, struct buffer *out, struct stack_delta stack) {
    const struct profile *profile = worker->job->profile;
    const struct run *run = worker->job->runs ? &worker->job->runs[stack.id] : NULL;
    bool has_time = run && profile->runs.options.keep_time;
    if (has_time) {
        buffer_add_char(out, '@');
        timestamp_format(out, run->time);
        buffer_add_char(out, ';');
    }
    stack_apply(&worker->stack, &stack);
    if (!worker->line.can_be_shared)
        stack =
            (struct stack_delta){.own = worker->stack.frames, .depth = stack.depth, .id = stack.id};
    /* A profile that is written as text has no hidden facts, so its keys are its texts. */
    add_stack(out, &worker->line, profile->frames.keys.list.items, &stack);
    bool is_quoted = !has_time && quote_stack(out, &worker->line);
    worker->line.can_be_shared = !is_quoted;
    if (profile->is_differential) {
        weight_format(out, profile_weight(profile, BEFORE, stack.id));
        buffer_add_char(out, is_quoted ? '\t' : ' ');
    }
    weight_format(out, run ? run->value.weight : profile_weight(profile, MAIN_COLUMN, stack.id));
    buffer_add_char(out, '\n');
}

static void process(void *context) {
    struct piece *piece = context;
    struct worker *worker = piece->worker;
    piece->text.size = worker->line.start = 0;
    worker->line.can_be_shared = false;
    for (size_t i = worker->slice.first; i < worker->slice.end; i++)
        add_line(worker, &piece->text, worker->job->lines->items[i]);
    if (worker->job->output->terminal)
        make_printable(&piece->text);
}

static struct error *commit(void *context) {
    const struct piece *piece = context;
    return output_write(piece->worker->job->output, buffer_span(&piece->text));
}

/* Whether a line would read back as a row that totals those above it. */
static bool has_false_total(const struct job *job) {
    weight_t sum = 0;
    uint32_t root = 0;
    for (size_t i = 0; i < job->lines->count && !job->profile->runs.options.keep_time; i++) {
        const struct stack_delta *line = &job->lines->items[i];
        weight_t weight =
            job->runs ? job->runs[i].value.weight : profile_weight(job->profile, MAIN_COLUMN, i);
        root = line->shared ? root : line->own[0];
        if (line->depth == 1 && i > 1 && weight && weight == sum) {
            struct span name = profile_frame(job->profile, root)->text;
            folded_cut_count(&name, &(weight_t){0});
            if (spreadsheet_is_total(name))
                return true;
        }
        sum += weight;
    }
    return false;
}

static struct error *write_lines(const struct profile *profile, const struct stack_list *lines,
                                 const struct run *runs, struct output *output) {
    static const struct pipeline_steps steps = {
        .worker_size = sizeof(struct worker),
        .init_worker = init_worker,
        .deinit_worker = deinit_worker,
        .piece_size = sizeof(struct piece),
        .deinit_piece = deinit_piece,
        .take = take,
        .process = process,
        .commit = commit,
    };
    struct job job = {
        .profile = profile, .lines = lines, .runs = runs, .output = output, .last = stack_create()};
    if (!output->buffer.size && has_false_total(&job))
        buffer_add(&output->buffer, SPAN("# flamekit\n"));
    struct error *error = pipeline_run(&steps, &job, profile->workers);
    stack_destroy(&job.last);
    return error;
}

/* A long wait has a line in each slice, so only some slices are spelled out at a time. */
static struct error *write_slices(struct profile *profile, struct stack_list *lines,
                                  struct output *output) {
    struct slice_cursor cursor = {0};
    struct error *error = NULL;
    runs_sort(&profile->runs);
    const struct stack *stacks = stack_list_expand(&profile->stacks, &lines->frames);
    while (!error && slice_cursor_next(&cursor, &profile->runs)) {
        profile_list_stacks(profile, &cursor.batch, stacks, lines);
        error = write_lines(profile, lines, cursor.batch.items, output);
    }
    slice_cursor_deinit(&cursor);
    return error;
}

struct error *folded_write(struct profile *profile, struct output *output) {
    if (!profile->runs.count)
        return write_lines(profile, &profile->stacks, NULL, output);
    struct stack_list lines = {0};
    struct error *error;
    if (profile->runs.options.slice) {
        error = write_slices(profile, &lines, output);
    } else {
        profile_list_runs(profile, &lines);
        error = write_lines(profile, &lines, profile->runs.items, output);
    }
    stack_list_deinit(&lines);
    return error;
}
