#include "collapse/symbols/dwarf/unit_index.h"

#include <stdlib.h>

void unit_index_deinit(struct unit_index *index) {
    unit_functions_deinit(&index->functions[FUNCTIONS_OUTER]);
    unit_functions_deinit(&index->functions[FUNCTIONS_ALL]);
    id_map_deinit(&index->copy_ids);
    free(index->copies.items);
    first_lines_deinit(&index->first_lines);
}

static struct unit_functions *functions_of(struct unit_index *index, enum function_depth depth) {
    if (!index->functions[depth].unit)
        unit_functions_init(&index->functions[depth], index->unit, depth);
    return &index->functions[depth];
}

static void list_copies(struct unit_index *index) {
    const struct unit_functions *functions = functions_of(index, FUNCTIONS_ALL);
    for (size_t i = 0; i < functions->code.list.count; i++) {
        const struct range *range = &functions->code.list.items[i];
        struct entry entry = {.unit = index->unit,
                              .offset = functions->list.items[range->value].offset};
        uint64_t identity = function_names_identity(index->names, entry);
        *ID_MAP_ITEM(&index->copy_ids, index->copies, identity) = range->start;
    }
}

/*
 * Different functions must not share a name. So `run` with no scopes becomes `{a.rs:4}::run`, and a
 * lambda, which has only the scopes around it, `main::{lambda@a.cc:8}::operator()`.
 */
static void add_first_line(struct unit_index *index, struct call *call, uint64_t identity) {
    const char *rest = call->name;
    for (const char *lambda; (lambda = strstr(rest, LAMBDA_SCOPE));)
        rest = lambda + strlen(LAMBDA_SCOPE) - 1;
    struct buffer name = {0};
    buffer_add(&name, span_between(call->name, rest));
    buffer_add_char(&name, rest == call->name ? '{' : '@');
    if (first_lines_format(&index->first_lines, identity, &name) &&
        unit_spend(index->unit, strlen(call->name))) {
        buffer_printf(&name, "%s%s", rest == call->name ? "}::" : "", rest);
        call->name = arena_copy(index->names->text, name.data, name.size);
    }
    buffer_deinit(&name);
}

static void name_call(struct unit_index *index, const struct function *function,
                      struct call *call) {
    struct entry entry = {.unit = index->unit, .offset = call->offset};
    bool lacks_scopes;
    call->is_named = true;
    call->name = function_names_find(index->names, entry, &lacks_scopes);
    /* GCC spells template arguments and lambdas in its own way, and not as the demangler does. */
    if (call->caller == NO_ID || !call->name || !(lacks_scopes || strpbrk(call->name, "<{")))
        return;
    if (!index->copies.count)
        list_copies(index);
    uint64_t identity = function_names_identity(index->names, entry);
    uint32_t id = id_map_find(&index->copy_ids, identity);
    call->copy = id == NO_ID ? 0 : index->copies.items[id];
    if (call->copy || !(lacks_scopes || strstr(call->name, LAMBDA_SCOPE)))
        return;
    /* A unit with full DWARF is too large to read for a lambda, which mostly has one user. */
    first_lines_read(&index->first_lines, functions_of(index, FUNCTIONS_ALL),
                     lacks_scopes ? NULL : function, index->line_unit, index->names);
    add_first_line(index, call, identity);
}

static struct source_frame frame_at(struct unit_index *index, uint32_t file, uint32_t line) {
    return (struct source_frame){.file = lines_path(index->lines, file, index->names->text),
                                 .line = line};
}

void unit_index_find(struct unit_index *index, uint64_t address, source_frames *frames) {
    const struct line_row *row = lines_find(index->lines, address);
    struct source_frame frame = frame_at(index, row ? row->file : NO_ID, row ? row->line : 0);
    struct function *function = NULL;
    uint32_t id = NO_ID;
    if (index->unit &&
        !(function = unit_functions_find(functions_of(index, FUNCTIONS_OUTER), address, &id)))
        function = unit_functions_find(functions_of(index, FUNCTIONS_ALL), address, &id);
    while (function) {
        struct call *call = &function->calls.items[id];
        if (!call->is_named)
            name_call(index, function, call);
        frame.name = call->name;
        frame.copy = call->copy;
        if (call->caller == NO_ID)
            break;
        /* A call whose name cannot be read is left out. Its caller keeps the line of the call. */
        if (frame.name && *frame.name)
            *VECTOR_PUSH(*frames) = frame;
        frame = frame_at(index, call->file, index->lines->files.count ? call->line : 0);
        id = call->caller;
    }
    *VECTOR_PUSH(*frames) = frame;
}
