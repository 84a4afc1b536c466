#include "collapse/symbols/dwarf/unit.h"

#include <dwarf.h>
#include <stdlib.h>

void unit_add_ranges(struct ranges *ranges, Dwarf_Die *die, uint32_t value) {
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
        if (start > 1 && start < end) /* Linkers move discarded code to 0 or 1. */
            ranges_add(ranges, start, end, value);
}

static bool is_function(int tag) {
    return tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
}

static bool is_scope(int tag) {
    return is_function(tag) || tag == DW_TAG_namespace || tag == DW_TAG_module ||
           tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type ||
           tag == DW_TAG_enumeration_type;
}

static bool is_block(int tag) {
    return tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
}

void unit_init(struct unit *unit, Dwarf_Die *root) {
    *unit = (struct unit){0};
    /* The next DIE to visit at each level, with the scope that it is in. */
    VECTOR(struct scope) pending = {0};
    struct scope next = {.parent = NO_ID};
    if (dwarf_child(root, &next.die) == 0)
        *VECTOR_PUSH(pending) = next;
    while (pending.count) {
        struct scope scope = VECTOR_LAST(pending);
        pending.count -= dwarf_siblingof(&scope.die, &VECTOR_LAST(pending).die) != 0;
        scope.tag = dwarf_tag(&scope.die);
        next.parent = scope.parent;
        if (is_scope(scope.tag)) {
            next.parent = (uint32_t)unit->scopes.count;
            *VECTOR_PUSH(unit->scopes) = scope;
        }
        if (is_function(scope.tag))
            unit_add_ranges(&unit->code, &scope.die, next.parent);
        if ((is_scope(scope.tag) || is_block(scope.tag)) && dwarf_child(&scope.die, &next.die) == 0)
            *VECTOR_PUSH(pending) = next;
    }
    free(pending.items);
    ranges_sort(&unit->code);
}

void unit_deinit(struct unit *unit) {
    free(unit->scopes.items);
    ranges_deinit(&unit->code);
    id_map_deinit(&unit->declarations);
    free(unit->entries.items);
}

static int compare_place(const void *die, const void *scope) {
    uintptr_t a = (uintptr_t)((const Dwarf_Die *)die)->addr;
    uintptr_t b = (uintptr_t)((const struct scope *)scope)->die.addr;
    return (a > b) - (a < b);
}

uint32_t unit_find_scope(const struct unit *unit, const Dwarf_Die *die) {
    const struct scope *scopes = unit->scopes.items;
    const struct scope *found =
        scopes ? bsearch(die, scopes, unit->scopes.count, sizeof *scopes, compare_place) : NULL;
    return found ? (uint32_t)(found - scopes) : NO_ID;
}
