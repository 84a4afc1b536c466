#include "lib/folded/folded_read.h"

#include <inttypes.h>
#include <stdlib.h>

#include "lib/base/pipeline.h"
#include "lib/folded/folded_batch.h"
#include "lib/folded/folded_line.h"
#include "lib/formats/foreign.h"
#include "lib/formats/thread_dump.h"

/* The reading of one input. */
struct job {
    struct folded_reader *reader;
    struct chunker chunker;
    uint64_t lines;
    uint64_t data_lines;
    uint64_t rounded;
    uint64_t heading_line;
    struct damage bad;
    struct damage unpaired;
    struct spreadsheet_signs signs;
    bool is_wall;
    bool lacks_last_newline;
    weight_t total;
    weight_t earlier_header_total; /* What the headers of earlier inputs add up to. */
    id_list frames;                /* The stacks that are being committed, one after the other. */
    id_list hashes;
};

struct worker {
    struct job *job;
    struct chunk chunk;
    struct folded_batch batch;
    struct name_map map;
};

static void deinit_worker(void *context) {
    struct worker *worker = context;
    buffer_deinit(&worker->chunk.text);
    folded_batch_deinit(&worker->batch);
    name_map_deinit(&worker->map);
}

static bool take(void *context) {
    struct worker *worker = context;
    return chunker_next(&worker->job->chunker, &worker->chunk);
}

static void process(void *context) {
    struct worker *worker = context;
    folded_batch_parse(&worker->batch, buffer_span(&worker->chunk.text));
}

/*
 * The first of two numbers may turn out to be part of a name, so an overflow of their sum is only
 * noted here.
 */
static weight_t first_count(struct folded_reader *reader, const struct folded_entry *entry) {
    if (reader->diff != DIFF_DETECT && reader->diff != DIFF_ALWAYS)
        return 0;
    reader->first_overflowed |= entry->first_count > WEIGHT_MAX - reader->first_total;
    if (reader->first_overflowed)
        return 0;
    reader->first_total += entry->first_count;
    return entry->first_count;
}

/* Whether the line has the name and the count of a spreadsheet's row that sums the rows above. */
static bool may_be_total_row(const struct job *job, const struct folded_entry *entry,
                             const uint32_t *frames) {
    if (entry->depth != 1 || entry->count != job->total || !job->total)
        return false;
    struct span name = names_get(&job->reader->profile->names, frames[0]);
    folded_cut_count(&name, &(weight_t){0});
    return spreadsheet_is_total(name);
}

struct error *folded_check_time(struct folded_reader *reader, bool has_time) {
    struct profile *profile = reader->profile;
    if (reader->times == TIMES_DROP)
        return NULL;
    if (!profile->stacks.count && (has_time || reader->times == TIMES_NEEDED))
        profile->keep_order = profile->keep_time = true;
    if (profile->keep_time && !has_time)
        return error_create("the stack has no time; make the text with fold --timed");
    return NULL;
}

static struct error *add_stack(struct job *job, const struct folded_entry *entry, uint32_t *frames,
                               uint32_t hash) {
    struct folded_reader *reader = job->reader;
    if (entry->depth > MAX_FRAMES)
        return profile_depth_error();
    if (may_be_total_row(job, entry, frames))
        damage_add(&job->signs.totals, job->lines + entry->line, NULL);
    job->total += entry->count;
    struct stack stack = {.frames = frames, .depth = entry->depth};
    stack.weights[BEFORE] = first_count(reader, entry);
    stack.weights[reader->column] = entry->count;
    if (reader->take_stack)
        return reader->take_stack(reader->context, &stack, entry->has_time ? &entry->time : NULL);
    TRY(folded_check_time(reader, entry->has_time));
    return profile_place(reader->profile, &stack,
                         (struct placing){.time = entry->time, .hash = hash});
}

/* Gives every entry its whole stack, in the profile's ids, and that stack's hash. */
static void spell_out_stacks(struct worker *worker) {
    struct job *job = worker->job;
    const struct folded_batch *batch = &worker->batch;
    const uint32_t *ids =
        name_map_update(&worker->map, &batch->names, &job->reader->profile->names);
    const uint32_t *next = batch->frames.items;
    uint32_t *hashes = VECTOR_RESERVE(job->hashes, batch->entries.count);
    for (size_t i = 0, start = 0, previous = 0; i < batch->entries.count; i++) {
        const struct folded_entry *entry = &batch->entries.items[i];
        uint32_t *frames = VECTOR_RESERVE(job->frames, start + entry->depth) + start;
        memcpy(frames, job->frames.items + previous, entry->shared * sizeof *frames);
        for (uint32_t at = entry->shared; at < entry->depth; at++)
            frames[at] = ids[*next++];
        hashes[i] = frames_hash(frames, entry->depth);
        index_prefetch(&job->reader->profile->index, hashes[i]);
        previous = start;
        start += entry->depth;
    }
}

static struct error *add_stacks(struct worker *worker) {
    struct job *job = worker->job;
    const struct folded_batch *batch = &worker->batch;
    spell_out_stacks(worker);
    /* Only `fold --wall` writes this frame, so it tells the unit of text that has no header. */
    if (!job->signs.has_header && !job->is_wall &&
        names_find(&batch->names, OFF_CPU_FRAME) != NO_ID) {
        job->is_wall = true;
        header_add_event(job->reader->header, SPAN("wall"));
        TRY(header_add_unit(job->reader->header, SPAN("us")));
    }
    uint32_t *frames = job->frames.items;
    for (size_t i = 0; i < batch->entries.count; i++) {
        const struct folded_entry *entry = &batch->entries.items[i];
        TRY(error_at_line(add_stack(job, entry, frames, job->hashes.items[i]),
                          job->lines + entry->line));
        frames += entry->depth;
    }
    return NULL;
}

static struct error *commit(void *context) {
    struct worker *worker = context;
    struct job *job = worker->job;
    const struct folded_batch *batch = &worker->batch;
    for (size_t i = 0; i < batch->headers.count; i++)
        TRY(header_add_line(job->reader->header, batch->headers.items[i]));
    job->signs.has_header |= batch->headers.count != 0;
    TRY(add_stacks(worker));

    if (batch->heading_line && (job->heading_line || job->data_lines || job->bad.count))
        damage_add(&job->bad, job->lines + batch->heading_line, "no count at the end of the line");
    else if (batch->heading_line)
        job->heading_line = job->lines + batch->heading_line;
    damage_merge(&job->bad, &batch->bad, job->lines);
    damage_merge(&job->unpaired, &batch->unpaired, job->lines);
    spreadsheet_merge(&job->signs, &batch->signs, job->lines);
    job->lines += batch->lines;
    if (worker->chunk.text.size)
        job->lacks_last_newline = span_last(buffer_span(&worker->chunk.text)) != '\n';
    job->data_lines += batch->entries.count;
    job->rounded += batch->rounded;
    return chunk_check(&worker->chunk, job->lines);
}

static bool is_differential(uint64_t data_lines, uint64_t unpaired) {
    return data_lines && unpaired <= data_lines / 10;
}

/*
 * A cut may have taken digits off a last count that no newline follows. Editors save such text too,
 * so only a header whose total is not met makes that a warning.
 */
static void report_end(const struct job *job, const struct input *input) {
    weight_t promised = job->reader->header->total - job->earlier_header_total;
    job->reader->header->shortfall += promised - MIN(promised, job->total);
    if (!job->data_lines || !job->lacks_last_newline || promised == job->total)
        return;
    job->reader->header->may_end_early = true;
    (promised ? messages_warn : messages_note)(
        input->messages, "%s: line %" PRIu64 ": the last line has no newline%s", input->name,
        job->lines,
        promised ? " and the counts do not add up to the header's total, so the file may be cut off"
                 : "; if the file was cut off, that count may lack digits");
}

static struct error *conclude(struct job *job, const struct input *input) {
    struct folded_reader *reader = job->reader;
    /* With nothing below it, a row of words is not a heading. */
    if (job->heading_line && !job->data_lines)
        damage_add(&job->bad, job->heading_line, "no count at the end of the line");
    if (job->bad.count > job->data_lines)
        return error_create(
            "not folded text: %" PRIu64 " of %" PRIu64 " lines are bad (line %" PRIu64
            ": %s). `stackfold FILE` reads other formats, or says what this is",
            job->bad.count, job->bad.count + job->data_lines, job->bad.first, job->bad.cause);
    if (reader->diff == DIFF_REFUSE && is_differential(job->data_lines, job->unpaired.count))
        return error_create("this is a differential, with two counts a line, which only flame "
                            "takes, and with no option that selects or names; if its frames just "
                            "end in numbers, add --no-diff");
    damage_report_lines(&job->bad, input->messages, input->name);
    report_end(job, input);
    spreadsheet_report(&job->signs, input->messages, input->name);
    if (job->rounded)
        messages_note(input->messages, "%s: rounded %" PRIu64 " count%s to six decimals",
                      input->name, job->rounded, plural(job->rounded));
    if (job->unpaired.count && !reader->unpaired.count) {
        reader->unpaired_input = input->name;
        reader->unpaired = job->unpaired;
    } else {
        reader->unpaired.count += job->unpaired.count;
    }
    reader->data_lines += job->data_lines;
    return NULL;
}

struct error *folded_read(struct folded_reader *reader, struct input *input) {
    static const struct pipeline_steps steps = {.worker_size = sizeof(struct worker),
                                                .init_worker = NULL,
                                                .deinit_worker = deinit_worker,
                                                .take = take,
                                                .process = process,
                                                .commit = commit};
    struct job job = {
        .reader = reader,
        .earlier_header_total = reader->header->total,
        .chunker = {.input = input, .chunk_size = reader->parallelism.chunk_size},
    };
    input->is_folded_text = true;
    struct error *error = pipeline_run(&steps, &job, reader->parallelism.workers);
    chunker_deinit(&job.chunker);
    free(job.frames.items);
    free(job.hashes.items);
    return error ? error : conclude(&job, input);
}

/* Each line was read as plain, so the first count of a differential is still in the leaf's name. */
static bool remove_first_count(struct stack *stack, void *context) {
    struct names *names = context;
    uint32_t *leaf = &stack->frames[stack->depth - 1];
    struct span name = names_get(names, *leaf);
    weight_t ignored;
    if (!folded_cut_count(&name, &ignored))
        return false;
    if (name.size)
        *leaf = names_intern(names, name);
    else
        stack->depth--;
    return true;
}

struct error *folded_finish(struct folded_reader *reader, struct messages *messages,
                            bool *differential) {
    *differential = reader->diff == DIFF_ALWAYS ||
                    (reader->diff == DIFF_DETECT &&
                     is_differential(reader->data_lines, reader->unpaired.count));
    if (!*differential)
        return NULL;
    if (reader->first_overflowed)
        return weight_add(&reader->first_total, WEIGHT_MAX + 1);
    if (reader->unpaired.count > reader->data_lines / 2)
        return error_create("%s: not a differential: most lines have one count; leave out --diff",
                            reader->unpaired_input);
    damage_report_lines(&reader->unpaired, messages, reader->unpaired_input);
    profile_edit(reader->profile, remove_first_count, &reader->profile->names);
    return NULL;
}

/* The lines at the start of an input, by what they say of its format. */
struct evidence {
    uint64_t data;     /* All lines that end in a count. The next three are among them. */
    uint64_t stacks;   /* With several frames. */
    uint64_t words;    /* With one frame that is one word. */
    uint64_t indented; /* With one frame, as tools print it that give each frame a line. */
    struct damage bad;
    bool has_heading;
    bool has_header;
    bool has_long_line; /* One line fills most of what was looked at, and goes on. */
};

static void weigh_data_line(struct evidence *evidence, const struct folded_line *line) {
    struct span stack = line->text;
    if (line->has_pair)
        folded_cut_count(&stack, &(weight_t){0});
    evidence->data++;
    if (span_find(stack, ';'))
        evidence->stacks++;
    else if (is_blank(line->text.data[0]))
        evidence->indented++;
    else
        evidence->words += !span_find(stack, ' ') && !span_find(stack, '\t');
}

static struct evidence gather_evidence(struct span start, bool whole) {
    struct evidence evidence = {0};
    struct buffer scratch = {0};
    size_t size = start.size;
    for (uint64_t number = 1; start.size; number++) {
        bool complete = whole || span_find(start, '\n');
        struct span text = span_cut(&start, '\n');
        struct folded_line line = {.cause = "a count with no stack"};
        enum folded_kind kind =
            complete ? folded_line_parse(text, &line, &scratch) : FOLDED_NOTHING;
        evidence.has_long_line = !complete && text.size >= size / 2 && !span_find(text, '\0');
        evidence.has_header |= kind == FOLDED_HEADER;
        if (kind == FOLDED_DATA && line.text.size)
            weigh_data_line(&evidence, &line);
        else if (kind == FOLDED_HEADING && !evidence.has_heading && !evidence.data &&
                 !evidence.bad.count)
            evidence.has_heading = true;
        else if (kind != FOLDED_NOTHING && kind != FOLDED_HEADER)
            damage_add(&evidence.bad, number, line.cause);
    }
    buffer_deinit(&scratch);
    return evidence;
}

bool folded_recognise(struct span start, bool whole, struct damage *why_not) {
    enum { LINES_TO_OUTWEIGH_A_BAD_ONE = 10 };
    struct evidence seen = gather_evidence(start, whole);
    if (why_not)
        *why_not = seen.bad;
    if (foreign_identify(start, FOREIGN_CERTAIN) || thread_dump_is_jstack(start) ||
        thread_dump_is_gdb(start))
        return false;
    /* An input may be empty, and one line may be longer than all that was looked at. */
    if (!seen.data)
        return !seen.bad.count &&
               (whole ? !seen.has_heading
                      : seen.has_long_line && !foreign_identify(start, FOREIGN_LIKELY));
    if (seen.data < seen.bad.count)
        return false;
    if (seen.has_header || (!seen.bad.count && !seen.has_heading) ||
        (seen.stacks && seen.stacks >= seen.bad.count))
        return true;
    /* Many other texts have some lines that end in a number. */
    uint64_t against = seen.bad.count + seen.indented;
    return (seen.stacks + seen.words >= against ||
            seen.data >= against * LINES_TO_OUTWEIGH_A_BAD_ONE) &&
           !foreign_identify(start, FOREIGN_LIKELY);
}
