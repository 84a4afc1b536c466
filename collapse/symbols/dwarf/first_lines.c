#include "collapse/symbols/dwarf/first_lines.h"

#include <inttypes.h>
#include <stdlib.h>

void first_lines_deinit(struct first_lines *first) {
    lines_deinit(&first->table);
    id_map_deinit(&first->ids);
    free(first->list.items);
}

static void add_line(struct first_lines *first, struct function_names *names, struct entry function,
                     struct line_row row) {
    if (!row.line || row.file >= first->table.files.count)
        return;
    uint64_t identity = function_names_identity(names, function);
    struct line_row *known = ID_MAP_ITEM(&first->ids, first->list, identity);
    if (!known->line || row.line < known->line)
        *known = row;
}

static void add_rows(struct first_lines *first, struct function_names *names,
                     const struct unit *unit, const struct function *function,
                     const struct range *code) {
    const struct line_row *row = lines_find(&first->table, code->start);
    const struct line_row *end = row ? lines_find(&first->table, code->end - 1) : NULL;
    for (; end && row <= end && unit_spend(unit, 1); row++) {
        const struct range *other,
            *call = ranges_find_latest(&function->code, row->address, &other);
        /* Of several rows at one address, only the last describes its instruction. */
        if (call && call->value && (row == end || row[1].address != row->address))
            add_line(first, names, (struct entry){unit, function->calls.items[call->value].offset},
                     *row);
    }
}

static void add_function(struct first_lines *first, struct function_names *names,
                         const struct unit *unit, const struct function *function) {
    const struct call *calls = function->calls.items;
    for (size_t i = 0; i < function->code.list.count; i++)
        if (function->code.list.items[i].value == 0)
            add_rows(first, names, unit, function, &function->code.list.items[i]);
    /* A function that only calls others has no row of its own. */
    for (size_t id = 1; id < function->calls.count; id++)
        add_line(first, names, (struct entry){unit, calls[calls[id].caller].offset},
                 (struct line_row){.file = calls[id].file, .line = calls[id].line});
}

void first_lines_read(struct first_lines *first, struct unit_functions *functions,
                      const struct function *only, const struct unit *line_unit,
                      struct function_names *names) {
    if (first->is_read && first->only == only)
        return;
    if (!first->is_read)
        lines_read(&first->table, line_unit);
    id_map_deinit(&first->ids);
    first->ids = (struct id_map){0};
    first->list.count = 0;
    first->is_read = true;
    first->only = only;
    if (only) {
        add_function(first, names, functions->unit, only);
        return;
    }
    /* A look-up reads the calls of its function. */
    for (size_t i = 0; i < functions->code.list.count; i++)
        unit_functions_find(functions, functions->code.list.items[i].start, &(uint32_t){0});
    for (size_t i = 0; i < functions->list.count; i++)
        add_function(first, names, functions->unit, &functions->list.items[i]);
}

bool first_lines_format(const struct first_lines *first, uint64_t identity, struct buffer *out) {
    uint32_t id = id_map_find(&first->ids, identity);
    const char *file =
        id == NO_ID ? NULL : first->table.files.items[first->list.items[id].file].name;
    if (file)
        buffer_printf(out, "%.*s:%" PRIu32, SPAN_ARGS(span_basename(span_of(file))),
                      first->list.items[id].line);
    return file != NULL;
}
