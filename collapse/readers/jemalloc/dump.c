#include "collapse/readers/jemalloc/dump.h"

#include <math.h>
#include <stdlib.h>

enum section { SECTION_SYMBOLS, SECTION_STACKS, SECTION_MAPS };

/* The rows under one `@` line, or the totals that come before the first. */
struct record {
    uint64_t values[HEAP_VALUES]; /* As sampled. */
    bool has_total;
    bool has_rows;
};

struct parser {
    struct heap_dump *dump;
    struct modules *modules;
    enum section section;
    struct span main_path;
    uint64_t interval;
    struct record totals;
    struct record record; /* The one that is being read, if has_record. */
    VECTOR(uint64_t) addresses;
    bool has_record;
    uint64_t objects; /* In use and as sampled, over the finished records. */
    bool has_overflow;
};

void heap_dump_deinit(struct heap_dump *dump) {
    names_deinit(&dump->stacks);
    free(dump->sums.items);
    free(dump->symbols.items);
    id_map_deinit(&dump->symbol_addresses);
    arena_deinit(&dump->text);
    maps_deinit(&dump->maps);
}

static struct span keep(struct heap_dump *dump, struct span text) {
    return (struct span){arena_copy(&dump->text, text.data, text.size), text.size};
}

static bool parse_symbol(struct parser *parser, struct span line) {
    struct heap_dump *dump = parser->dump;
    uint64_t address;
    if (span_eat(&line, SPAN("heap_v2/"))) {
        parser->section = SECTION_STACKS;
        return span_to_decimal(line, &parser->interval);
    }
    if (span_starts(line, SPAN("---")) || span_starts(line, SPAN("binary=")))
        return true;
    if (!span_to_hex(span_cut_word(&line), &address))
        return false;
    dump->is_symbolized = true;
    *ID_MAP_ITEM(&dump->symbol_addresses, dump->symbols, address) = keep(dump, span_trim(line));
    return true;
}

/* An allocation is sampled with a chance that grows with its size, and this undoes that. */
static uint64_t unsampled(struct parser *parser, int which) {
    const uint64_t *values = parser->record.values;
    double objects = (double)values[which & ~1], bytes = (double)values[which | 1];
    if (!parser->interval || objects == 0 || bytes == 0)
        return values[which];
    double scaled =
        (double)values[which] * (1 / (1 - exp(-(bytes / objects) / (double)parser->interval)));
    parser->has_overflow |= scaled >= 0x1p64;
    return scaled < 0x1p64 ? (uint64_t)scaled : 0;
}

static void add_to(struct parser *parser, uint64_t *sum, uint64_t value) {
    parser->has_overflow |= __builtin_add_overflow(*sum, value, sum);
}

/* Each record is unsampled by its own mean size, and only then added to others of its stack. */
static void finish_record(struct parser *parser) {
    struct heap_dump *dump = parser->dump;
    if (!parser->has_record)
        return;
    struct span bytes = {.data = (const char *)VECTOR_RESERVE(parser->addresses, 1),
                         .size = parser->addresses.count * sizeof(uint64_t)};
    uint32_t stack = names_intern(&dump->stacks, bytes);
    if (stack == dump->sums.count)
        *VECTOR_PUSH(dump->sums) = (struct heap_sums){0};
    for (int which = 0; which < HEAP_VALUES; which++)
        add_to(parser, &dump->sums.items[stack].values[which], unsampled(parser, which));
    add_to(parser, &parser->objects, parser->record.values[INUSE_OBJECTS]);
}

static bool parse_addresses(struct parser *parser, struct span line) {
    finish_record(parser);
    parser->has_record = true;
    parser->addresses.count = 0;
    bool valid = true;
    for (struct span word; valid && (word = span_cut_word(&line)).size;)
        valid = span_to_hex(word, VECTOR_PUSH(parser->addresses));
    if (!valid)
        parser->addresses.count = 0;
    /* The rows that follow a bad stack are ignored, and not given to the one before. */
    parser->record = (struct record){.has_total = !valid, .has_rows = !valid};
    return valid;
}

/* `t*: 13: 6688 [0: 0]`, or the same for one thread. */
static bool parse_row(struct parser *parser, struct span line) {
    struct record *record = parser->has_record ? &parser->record : &parser->totals;
    bool is_total = span_equal(span_cut(&line, ':'), SPAN("t*"));
    uint64_t values[HEAP_VALUES];
    for (int i = 0; i < HEAP_VALUES; i++)
        if (!span_find(line, ":[:]"[i]) ||
            !span_to_decimal(span_trim(span_cut(&line, ":[:]"[i])), &values[i]))
            return false;
    if (is_total && !record->has_total)
        *record = (struct record){0};
    for (int i = 0; i < HEAP_VALUES && !record->has_total; i++)
        add_to(parser, &record->values[i], values[i]);
    record->has_total |= is_total;
    record->has_rows = true;
    return true;
}

/* A line of /proc/PID/maps, in which the program itself is the first file. */
static bool parse_mapping(struct parser *parser, struct span line) {
    struct span range = span_cut_word(&line);
    struct mapping mapping;
    uint64_t offset;
    span_cut_word(&line);
    if (!span_to_hex(span_cut(&range, '-'), &mapping.start) || !span_to_hex(range, &mapping.end) ||
        !span_to_hex(span_cut_word(&line), &offset))
        return false;
    span_cut_word(&line);
    span_cut_word(&line);
    struct span path = span_trim(line);
    if (span_equal(path, SPAN("[vdso]")))
        parser->dump->vdso = mapping.start;
    struct module model = {.kind = span_starts(path, SPAN("/")) ? MODULE_FILE : MODULE_NAMELESS};
    if (model.kind == MODULE_FILE && !parser->main_path.size)
        parser->main_path = keep(parser->dump, path);
    model.identity.is_main = span_equal(path, parser->main_path);
    mapping.bias = mapping.start - offset;
    mapping.module = modules_intern(parser->modules, path, model);
    maps_add(&parser->dump->maps, mapping);
    return true;
}

static bool parse_line(struct parser *parser, struct span line) {
    if (span_equal(line, SPAN("MAPPED_LIBRARIES:"))) {
        parser->section = SECTION_MAPS;
        return true;
    }
    if (parser->section != SECTION_STACKS)
        return parser->section == SECTION_MAPS ? parse_mapping(parser, line)
                                               : parse_symbol(parser, line);
    return span_eat(&line, SPAN("@")) ? parse_addresses(parser, line) : parse_row(parser, line);
}

/* A dump without its last section is whole if its stacks add up to its totals. */
static bool has_all_stacks(const struct parser *parser) {
    return parser->totals.has_rows && parser->objects >= parser->totals.values[INUSE_OBJECTS] &&
           (!parser->has_record || parser->record.has_rows);
}

/* The part of a line that starts a dump. It may follow the fragment of one that was cut off. */
static struct span start_of_dump(struct span line) {
    if (span_ends(line, SPAN("--- symbol")) || span_ends(line, SPAN("--- heap")))
        return span_between(span_search(line, SPAN("--- ")), span_end(line));
    const char *slash = span_find_last(line, '/');
    if (slash && span_ends(span_between(line.data, slash), SPAN("heap_v2")) &&
        span_all(span_between(slash + 1, span_end(line)), is_digit))
        return span_between(slash - strlen("heap_v2"), span_end(line));
    return SPAN("");
}

struct error *heap_dump_read(struct heap_dump *dump, struct heap_dump_stream *stream,
                             struct modules *modules) {
    struct parser parser = {.dump = dump, .modules = modules};
    struct line_reader *lines = &stream->lines;
    const struct input *input = lines->chunker.input;
    struct damage damage = {0};
    for (struct span line = stream->next; stream->next.size || line_reader_next(lines, &line);) {
        line = span_trim(line);
        stream->next = parser.section == SECTION_SYMBOLS ? SPAN("") : start_of_dump(line);
        line.size -= stream->next.size;
        if (line.size && lines->unfinished && !span_equal(line, SPAN("MAPPED_LIBRARIES:")) &&
            span_last(line) != ']')
            damage_add(&damage, lines->number,
                       "the last line has no newline, so the dump may be cut off");
        else if (line.size && !parse_line(&parser, line))
            damage_add(&damage, lines->number,
                       "not a line of a heap profile, or a number in it is too large");
        if (stream->next.size)
            break;
    }
    finish_record(&parser);
    free(parser.addresses.items);
    if (parser.has_overflow)
        return error_create("the heap profile's values add up to more than the limit of 2^64-1");
    if (parser.section == SECTION_SYMBOLS)
        return error_create("the heap profile is cut off before its stacks, or is not of the "
                            "heap_v2 kind; dump it again");
    damage_report_lines(&damage, input->messages, input->name);
    if (!damage.count && parser.section == SECTION_STACKS && !has_all_stacks(&parser))
        messages_warn(input->messages, "%s: the dump is cut off; kept the stacks before that",
                      input->name);
    return NULL;
}
