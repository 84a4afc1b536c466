#include "collapse/readers/massif/reader.h"

#include <inttypes.h>

#include "collapse/readers/massif/tree.h"
#include "lib/io/chunks.h"

struct snapshot {
    uint64_t number, time;
    uint64_t bytes;         /* Those that the program asked for. */
    uint64_t extra, stacks; /* Massif's peak counts these too, and no tree has them. */
    bool is_peak;
};

enum state { IN_HEADING, BETWEEN_SNAPSHOTS, IN_FIELDS, BEFORE_TREE, IN_TREE };

struct reader {
    struct collector *collector;
    struct massif_tree tree;
    struct damage damage;
    enum state state;
    enum heap_clock clock;
    struct snapshot now;
    struct snapshot last, highest;       /* Of all. */
    struct snapshot last_detailed, peak; /* Of those with a tree. */
};

static weight_t total_of(const struct snapshot *snapshot) {
    return (weight_t)snapshot->bytes + snapshot->extra + snapshot->stacks;
}

/* Massif lets its peak be 1% too low. It looks for one only at a free, so it misses a last rise. */
static bool is_clearly_above(const struct snapshot *snapshot, const struct snapshot *peak) {
    return total_of(snapshot) * 100 > total_of(peak) * 101;
}

static struct error *parse_time_unit(struct reader *reader, struct span unit) {
    reader->state = BETWEEN_SNAPSHOTS;
    if (span_equal(unit, SPAN("i")))
        reader->clock = HEAP_MILLION_INSTRUCTIONS;
    else if (span_equal(unit, SPAN("B")))
        reader->clock = HEAP_MILLION_BYTES;
    else if (!span_equal(unit, SPAN("ms")))
        return error_create("the time_unit is none of massif's i, ms and B");
    return NULL;
}

static struct error *start_tree(struct reader *reader, struct span root) {
    if (!span_starts(root, SPAN("(")))
        return error_create("this is an xtree report, whose snapshots are different quantities; "
                            "give the file of --tool=massif, or read this one with ms_print");
    if (!reader->tree.heap) {
        struct heap_source source = {
            .describe = heap_sites_describe,
            .context = &reader->tree.sites,
            .event = span_starts(root, SPAN("(page allocation")) ? "mapped" : NULL,
            .unit = "bytes",
            .clock = reader->clock,
            .has_snapshots = true,
        };
        collector_see_time(reader->collector, 0);
        TRY(heap_create(&reader->tree.heap, reader->collector, &source));
    }
    uint64_t time;
    if (__builtin_mul_overflow(reader->now.time,
                               reader->clock == HEAP_SECONDS ? MILLISECOND : MICROSECOND, &time))
        return error_create("the snapshot's time is too large");
    reader->state = IN_TREE;
    return heap_set_time(reader->tree.heap, time);
}

static struct error *end_tree(struct reader *reader) {
    const struct snapshot *now = &reader->now;
    reader->state = BETWEEN_SNAPSHOTS;
    reader->last_detailed = *now;
    TRY(massif_tree_cut(&reader->tree));
    TRY(heap_end_snapshot(reader->tree.heap, now->number));
    if (now->is_peak || (reader->peak.is_peak ? is_clearly_above(now, &reader->peak)
                                              : total_of(now) > total_of(&reader->peak))) {
        reader->peak = *now;
        heap_take_as_peak(reader->tree.heap);
    }
    return NULL;
}

static bool parse_kind(struct reader *reader, struct span kind) {
    struct snapshot *now = &reader->now;
    now->is_peak = span_equal(kind, SPAN("peak"));
    bool has_tree = now->is_peak || span_equal(kind, SPAN("detailed"));
    reader->state = has_tree ? BEFORE_TREE : BETWEEN_SNAPSHOTS;
    reader->last = *now;
    if (total_of(now) > total_of(&reader->highest))
        reader->highest = *now;
    return has_tree || span_equal(kind, SPAN("empty"));
}

static bool parse_field(struct reader *reader, struct span value) {
    struct snapshot *now = &reader->now;
    struct span key = span_cut(&value, '=');
    if (span_equal(key, SPAN("snapshot"))) {
        bool is_expected = reader->state == BETWEEN_SNAPSHOTS;
        *now = (struct snapshot){.time = now->time};
        reader->state = IN_FIELDS;
        return span_to_decimal(value, &now->number) && is_expected;
    }
    if (reader->state != IN_FIELDS)
        return false;
    if (span_equal(key, SPAN("heap_tree")))
        return parse_kind(reader, value);
    uint64_t *number = span_equal(key, SPAN("time"))               ? &now->time
                       : span_equal(key, SPAN("mem_heap_B"))       ? &now->bytes
                       : span_equal(key, SPAN("mem_heap_extra_B")) ? &now->extra
                       : span_equal(key, SPAN("mem_stacks_B"))     ? &now->stacks
                                                                   : NULL;
    return number && span_to_decimal(value, number);
}

/* A last line with no newline may have lost a part of a name. */
static bool is_whole_node(struct span line) {
    if (span_ends(line, SPAN("etc.")) || span_ends(line, SPAN(": ???")))
        return true;
    return span_eat_end(&line, SPAN(")")) && (is_digit(span_last(line)) || span_last(line) == '%' ||
                                              span_search(line, SPAN(" (in ")));
}

static struct error *read_line(struct reader *reader, struct span line,
                               const struct line_reader *lines) {
    if (reader->state == IN_HEADING)
        return span_eat(&line, SPAN("time_unit:")) ? parse_time_unit(reader, span_trim(line))
                                                   : NULL;
    if (span_starts(line, SPAN("desc:")))
        return error_create("a second file of massif starts here; give each as an argument");
    struct massif_node node;
    if (massif_node_parse(line, &node) && (!lines->unfinished || is_whole_node(line)) &&
        (reader->state == BEFORE_TREE || massif_tree_fits(&reader->tree, &node))) {
        if (reader->state == BEFORE_TREE)
            TRY(start_tree(reader, node.text));
        TRY(massif_tree_add(&reader->tree, &node));
        return reader->tree.path.count ? NULL : end_tree(reader);
    }
    bool is_in_tree = reader->state == IN_TREE;
    if (is_in_tree)
        TRY(end_tree(reader));
    if (!parse_field(reader, line) || is_in_tree)
        damage_add(&reader->damage, lines->number,
                   lines->unfinished ? "the file is cut off"
                                     : "not the line that a file of massif has here");
    return NULL;
}

/* Only some snapshots have stacks, so the one that is shown may not be the one that was meant. */
static void tell_of_missed_moments(const struct reader *reader, const struct input *input) {
    const struct sample_needs *needs = collector_needs(reader->collector);
    bool wants_end = needs->at.kind == MOMENT_END;
    if ((wants_end || needs->changes) && reader->last.number != reader->last_detailed.number)
        (wants_end ? messages_warn : messages_note)(
            input->messages,
            "%s: the last snapshot with stacks is %" PRIu64 " (%" PRIu64
            " bytes), but the run ends "
            "with %" PRIu64 " (%" PRIu64 " bytes); run massif with --detailed-freq=1",
            input->name, reader->last_detailed.number, reader->last_detailed.bytes,
            reader->last.number, reader->last.bytes);
    if (needs->at.kind <= MOMENT_PEAK && is_clearly_above(&reader->highest, &reader->peak) &&
        reader->highest.bytes > reader->peak.bytes)
        messages_warn(input->messages,
                      "%s: the highest snapshot with stacks is %" PRIu64 " (%" PRIu64
                      " bytes), but "
                      "%" PRIu64 " holds %" PRIu64 " bytes; run massif with --detailed-freq=1",
                      input->name, reader->peak.number, reader->peak.bytes, reader->highest.number,
                      reader->highest.bytes);
}

static struct error *finish(struct reader *reader, const struct input *input) {
    damage_report_lines(&reader->damage, input->messages, input->name);
    if (reader->state > BETWEEN_SNAPSHOTS && !reader->damage.count)
        messages_warn(input->messages, "%s: the file is cut off; kept what comes before that",
                      input->name);
    if (reader->state == IN_TREE)
        TRY(end_tree(reader));
    if (!reader->tree.heap)
        return error_create("no snapshot has stacks; the file is cut off, or massif needs "
                            "--heap=yes and --detailed-freq=1");
    tell_of_missed_moments(reader, input);
    return heap_finish(reader->tree.heap, input);
}

struct error *massif_read(struct input *input, struct collector *collector) {
    struct reader reader = {.collector = collector,
                            .tree.locations = collector_locations(collector)};
    struct line_reader lines = {.chunker.input = input};
    struct error *error = NULL;
    for (struct span line; !error && line_reader_next(&lines, &line);) {
        line = span_trim(line);
        if (line.size && line.data[0] != '#')
            error = error_at_line(read_line(&reader, line, &lines), lines.number);
    }
    struct error *too_long = line_reader_finish(&lines);
    if (error)
        error_destroy(too_long);
    else
        error = too_long ? too_long : finish(&reader, input);
    heap_destroy(reader.tree.heap);
    massif_tree_deinit(&reader.tree);
    return error;
}

/* The command may fill many lines. Cachegrind's files start alike, and go on with `events:`. */
bool massif_recognise(struct span start, bool whole) {
    (void)whole;
    bool has_description = false, has_command = false;
    while (start.size) {
        struct span line = span_trim(span_cut(&start, '\n'));
        if (has_command && span_starts(line, SPAN("time_unit: ")))
            return true;
        if (span_starts(line, SPAN("events: ")))
            return false;
        has_description |= span_starts(line, SPAN("desc: "));
        has_command |= has_description && span_starts(line, SPAN("cmd: "));
    }
    return has_command;
}
