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

void first_lines_read(struct first_lines *first, struct unit_functions *functions,
                      const struct unit *line_unit, struct function_names *names) {
    const struct unit *unit = functions->unit;
    first->is_read = true;
    lines_read(&first->table, line_unit);
    for (size_t i = 0; i < first->table.rows.count; i++) {
        const struct line_row *row = &first->table.rows.items[i];
        uint32_t id;
        /* Of several rows at one address, only the last describes its instruction. */
        if (lines_find(&first->table, row->address) != row)
            continue;
        const struct function *function = unit_functions_find(functions, row->address, &id);
        if (function && function->calls.items[id].caller != NO_ID)
            add_line(first, names, (struct entry){unit, function->calls.items[id].offset}, *row);
    }
    /* A function that only calls others has no row of its own. */
    for (size_t i = 0; i < functions->list.count; i++) {
        const struct call *calls = functions->list.items[i].calls.items;
        for (size_t id = 1; id < functions->list.items[i].calls.count; id++)
            add_line(first, names, (struct entry){unit, calls[calls[id].caller].offset},
                     (struct line_row){.file = calls[id].file, .line = calls[id].line});
    }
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
