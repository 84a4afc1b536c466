#include "collapse/readers/jemalloc/dump.h"

#include <stdlib.h>

enum section { SECTION_SYMBOLS, SECTION_STACKS, SECTION_MAPS };

struct parser {
    struct heap_dump *dump;
    struct modules *modules;
    enum section section;
    struct span main_path;
};

void heap_dump_deinit(struct heap_dump *dump) {
    free(dump->records.items);
    free(dump->addresses.items);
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
        return span_to_decimal(line, &dump->interval);
    }
    if (span_starts(line, SPAN("---")) || span_starts(line, SPAN("binary=")))
        return true;
    if (!span_to_hex(span_cut_word(&line), &address))
        return false;
    dump->is_symbolized = true;
    *ID_MAP_ITEM(&dump->symbol_addresses, dump->symbols, address) = keep(dump, span_trim(line));
    return true;
}

static bool parse_addresses(struct heap_dump *dump, struct span line) {
    struct heap_record *record = VECTOR_PUSH(dump->records);
    *record = (struct heap_record){.first = dump->addresses.count};
    bool valid = true;
    for (struct span word; (word = span_cut_word(&line)).size; record->depth++)
        valid &= span_to_hex(word, VECTOR_PUSH(dump->addresses));
    /* The rows that follow a bad stack are then ignored, and not given to the one before. */
    if (!valid)
        *record = (struct heap_record){.has_total = true, .has_rows = true};
    return valid;
}

/* `t*: 13: 6688 [0: 0]`, or the same for one thread. */
static bool parse_row(struct heap_dump *dump, struct span line) {
    struct heap_record *record = dump->records.count ? &VECTOR_LAST(dump->records) : &dump->totals;
    bool is_total = span_equal(span_cut(&line, ':'), SPAN("t*"));
    uint64_t values[HEAP_VALUES];
    for (int i = 0; i < HEAP_VALUES; i++)
        if (!span_find(line, ":[:]"[i]) ||
            !span_to_decimal(span_trim(span_cut(&line, ":[:]"[i])), &values[i]))
            return false;
    for (int i = 0; i < HEAP_VALUES && !record->has_total; i++)
        record->values[i] = values[i] + (is_total ? 0 : record->values[i]);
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
    return span_eat(&line, SPAN("@")) ? parse_addresses(parser->dump, line)
                                      : parse_row(parser->dump, line);
}

/* A dump without its last section is whole if its stacks add up to its totals. */
static bool has_all_stacks(const struct heap_dump *dump) {
    uint64_t objects = 0;
    for (size_t i = 0; i < dump->records.count; i++)
        objects += dump->records.items[i].values[INUSE_OBJECTS];
    return dump->totals.has_rows && objects >= dump->totals.values[INUSE_OBJECTS] &&
           (!dump->records.count || VECTOR_LAST(dump->records).has_rows);
}

struct error *heap_dump_read(struct heap_dump *dump, struct input *input, struct modules *modules) {
    struct parser parser = {.dump = dump, .modules = modules};
    struct line_reader lines = {.chunker.input = input};
    struct damage damage = {0};
    for (struct span line; line_reader_next(&lines, &line);) {
        line = span_trim(line);
        if (line.size && lines.unfinished && !span_equal(line, SPAN("MAPPED_LIBRARIES:")) &&
            span_last(line) != ']')
            damage_add(&damage, lines.number, "the dump is cut off");
        else if (line.size && !parse_line(&parser, line))
            damage_add(&damage, lines.number, "not a line of a heap profile");
    }
    TRY(line_reader_finish(&lines));
    if (parser.section == SECTION_SYMBOLS)
        return error_create("the heap profile is cut off before its stacks, or is not of the "
                            "heap_v2 kind; dump it again");
    damage_report_lines(&damage, input->messages, input->name);
    if (!damage.count && parser.section == SECTION_STACKS && !has_all_stacks(dump))
        messages_warn(input->messages, "%s: the dump is cut off; kept the stacks before that",
                      input->name);
    return NULL;
}
