#include "collapse/symbols/dwarf/unit_functions.h"

#include <stdlib.h>

#include "collapse/symbols/dwarf/code_ranges.h"

/* A function whose code was discarded is left out, and with it all that was inlined there. */
static void add_function(struct unit_functions *functions, struct cursor cursor, uint64_t offset,
                         const struct abbreviation *abbreviation) {
    struct attributes attributes;
    size_t before = functions->code.list.count;
    unit_read_attributes(functions->unit, &cursor, abbreviation, &attributes);
    code_ranges_add(&functions->code, functions->unit, &attributes,
                    (uint32_t)functions->list.count);
    if (functions->code.list.count > before)
        *VECTOR_PUSH(functions->list) = (struct function){.offset = offset};
}

void unit_functions_init(struct unit_functions *functions, const struct unit *unit,
                         enum function_depth depth) {
    *functions = (struct unit_functions){.unit = unit};
    struct cursor cursor = unit_cursor(unit, unit->children);
    while (cursor.rest.size) {
        uint64_t offset = unit_offset(unit, &cursor);
        const struct abbreviation *abbreviation = unit_next_entry(unit, &cursor);
        if (!abbreviation)
            continue;
        uint16_t tag = abbreviation->tag;
        if (abbreviation->has_code && tag == DW_TAG_subprogram)
            add_function(functions, cursor, offset, abbreviation);
        if (depth == FUNCTIONS_ALL || tag == DW_TAG_namespace || tag == DW_TAG_module)
            unit_skip_attributes(unit, &cursor, abbreviation);
        else
            unit_skip_tree(unit, &cursor, abbreviation);
    }
    unit_check(unit, &cursor);
    ranges_sort(&functions->code);
}

void unit_functions_deinit(struct unit_functions *functions) {
    for (size_t i = 0; i < functions->list.count; i++) {
        free(functions->list.items[i].calls.items);
        ranges_deinit(&functions->list.items[i].code);
    }
    free(functions->list.items);
    ranges_deinit(&functions->code);
}

static uint32_t add_call(struct function *function, const struct unit *unit, struct cursor *cursor,
                         const struct abbreviation *abbreviation, struct call call) {
    struct attributes attributes;
    unit_read_attributes(unit, cursor, abbreviation, &attributes);
    struct value file = attributes.of[ATTRIBUTE_CALL_FILE];
    call.file = file.form ? (uint32_t)file.number : NO_ID;
    call.line = (uint32_t)attributes.of[ATTRIBUTE_CALL_LINE].number;
    uint32_t id = (uint32_t)function->calls.count;
    *VECTOR_PUSH(function->calls) = call;
    code_ranges_add(&function->code, unit, &attributes, id);
    return id;
}

static bool is_block(uint16_t tag) {
    return tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
}

static void read_calls(struct function *function, const struct unit *unit) {
    VECTOR(uint32_t) callers = {0}; /* The call that each open list of children belongs to. */
    struct cursor cursor = unit_cursor(unit, function->offset);
    do {
        struct call call = {.offset = unit_offset(unit, &cursor),
                            .caller = callers.count ? VECTOR_LAST(callers) : NO_ID};
        const struct abbreviation *abbreviation = unit_next_entry(unit, &cursor);
        uint32_t owner = call.caller;
        if (!abbreviation) {
            callers.count -= callers.count > 0;
            continue;
        }
        if (!callers.count || abbreviation->tag == DW_TAG_inlined_subroutine) {
            owner = add_call(function, unit, &cursor, abbreviation, call);
        } else if (is_block(abbreviation->tag)) {
            unit_skip_attributes(unit, &cursor, abbreviation);
        } else {
            unit_skip_tree(unit, &cursor, abbreviation);
            continue;
        }
        if (abbreviation->has_children)
            *VECTOR_PUSH(callers) = owner;
    } while (callers.count && cursor.rest.size);
    free(callers.items);
    unit_check(unit, &cursor);
    unit_spend(unit, unit_offset(unit, &cursor) - function->offset);
    ranges_sort(&function->code);
}

struct function *unit_functions_find(struct unit_functions *functions, uint64_t address,
                                     uint32_t *innermost) {
    const struct range *other, *range = ranges_find_latest(&functions->code, address, &other);
    if (!range)
        return NULL;
    struct function *function = &functions->list.items[range->value];
    if (!function->calls.count && unit_spend(functions->unit, 1))
        read_calls(function, functions->unit);
    range = ranges_find_latest(&function->code, address, &other);
    *innermost = range ? range->value : NO_ID;
    return range ? function : NULL;
}
