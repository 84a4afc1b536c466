#include "collapse/symbols/jit_map.h"

#include <stdlib.h>

void jit_map_parse(struct jit_map *map, struct span text) {
    while (text.size) {
        struct span line = span_cut(&text, '\n');
        uint64_t start, size;
        if (!span_to_hex(span_cut_word(&line), &start) ||
            !span_to_hex(span_cut_word(&line), &size) || start + size <= start)
            continue;
        line = span_trim(line);
        ranges_add(&map->ranges, start, start + size, (uint32_t)map->lines.count);
        *VECTOR_PUSH(map->lines) =
            (struct jit_map_line){.start = start,
                                  .end = start + size,
                                  .name = arena_copy(&map->names, line.data, line.size)};
    }
    ranges_sort(&map->ranges);
}

void jit_map_deinit(struct jit_map *map) {
    free(map->lines.items);
    ranges_deinit(&map->ranges);
    arena_deinit(&map->names);
}

/* Code is freed whole, so it is gone once any later line has taken a part of its memory. */
static bool is_overwritten(const struct jit_map *map, uint32_t line, uint32_t written) {
    const struct range *list = map->ranges.list.items;
    const struct jit_map_line *code = &map->lines.items[line];
    for (size_t at = ranges_count_started(&map->ranges, code->end - 1);
         at-- && list[at].reach > code->start;)
        if (list[at].end > code->start && list[at].value > line && list[at].value < written)
            return true;
    return false;
}

struct jit_match jit_map_match(const struct jit_map *map, uint64_t address, uint32_t written) {
    const struct range *list = map->ranges.list.items;
    size_t started = ranges_count_started(&map->ranges, address);
    uint32_t last = NO_ID, next = NO_ID, count = 0;
    for (size_t at = started; at-- && list[at].reach > address;) {
        uint32_t line = list[at].value;
        if (list[at].end <= address)
            continue;
        count++;
        if (line >= written)
            next = MIN(next, line);
        else if (last == NO_ID || line > last)
            last = line;
    }
    if (next == NO_ID || count == 1)
        return (struct jit_match){.line = MIN(last, next), .rival = NO_ID, .is_alone = count == 1};
    struct jit_match match = {
        .line = last == NO_ID || is_overwritten(map, last, written) ? next : last, .rival = NO_ID};
    const char *name = map->lines.items[match.line].name;
    for (size_t at = started; at-- && list[at].reach > address;) {
        uint32_t line = list[at].value;
        if (list[at].end > address && line > match.line && line < match.rival &&
            strcmp(map->lines.items[line].name, name) != 0)
            match.rival = line;
    }
    return match;
}
