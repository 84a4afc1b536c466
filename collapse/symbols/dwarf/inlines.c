#include "collapse/symbols/dwarf/inlines.h"

#include <dwarf.h>
#include <stdlib.h>

/* Bounds on chains of references, which damaged DWARF can make into loops. */
enum { MOST_REFERENCES = 8, MOST_QUALIFIERS = 32 };

void inlines_init(struct inlines *inlines, Dwarf *dwarf) {
    *inlines = (struct inlines){.dwarf = dwarf};
    /* .debug_aranges would be quicker, but clang does not write it. */
    Dwarf_Die root;
    for (Dwarf_CU *unit = NULL;
         dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &root, NULL) == 0;) {
        if (!root.addr)
            continue;
        unit_add_ranges(&inlines->root_ranges, &root, (uint32_t)inlines->roots.count);
        *VECTOR_PUSH(inlines->roots) = root;
    }
    ranges_sort(&inlines->root_ranges);
}

void inlines_deinit(struct inlines *inlines) {
    for (size_t i = 0; i < inlines->units.count; i++) {
        unit_deinit(inlines->units.items[i]);
        free(inlines->units.items[i]);
    }
    free(inlines->units.items);
    free(inlines->roots.items);
    id_map_deinit(&inlines->unit_ids);
    ranges_deinit(&inlines->root_ranges);
    arena_deinit(&inlines->names);
}

static struct unit *unit_of(struct inlines *inlines, Dwarf_Die *die) {
    struct unit **unit = ID_MAP_ITEM(&inlines->unit_ids, inlines->units, (uintptr_t)die->cu);
    Dwarf_Die root;
    if (!*unit) {
        *unit = xcalloc(1, sizeof **unit);
        if (dwarf_diecu(die, &root, NULL, NULL))
            unit_init(*unit, &root);
    }
    return *unit;
}

/* The DIE that stands where the source declares the thing. */
static Dwarf_Die declaration_of(Dwarf_Die die) {
    Dwarf_Attribute reference;
    Dwarf_Die next;
    for (int i = 0; i < MOST_REFERENCES; i++) {
        if (!(dwarf_attr(&die, DW_AT_abstract_origin, &reference) ||
              dwarf_attr(&die, DW_AT_specification, &reference)) ||
            !dwarf_formref_die(&reference, &next))
            break;
        die = next;
    }
    return die;
}

static const char *own_name(Dwarf_Die *die) {
    const char *name = dwarf_diename(die);
    return name ? name : dwarf_tag(die) == DW_TAG_namespace ? "(anonymous namespace)" : "{lambda}";
}

/* GCC gives no linkage name to what is local to a file, so its scopes must be spelled out. */
static const char *qualified_name(struct inlines *inlines, Dwarf_Die die) {
    const char *parts[MOST_QUALIFIERS];
    size_t count = 0;
    for (uint32_t parent = 0; parent != NO_ID && count < MOST_QUALIFIERS;) {
        parts[count++] = own_name(&die);
        die = declaration_of(die);
        const struct unit *unit = unit_of(inlines, &die);
        uint32_t scope = unit_find_scope(unit, &die);
        parent = scope == NO_ID ? NO_ID : unit->scopes.items[scope].parent;
        if (parent != NO_ID)
            die = unit->scopes.items[parent].die;
    }
    if (count == 1)
        return parts[0];
    struct buffer text = {0};
    while (count--)
        buffer_printf(&text, "%s%s", parts[count], count ? "::" : "");
    const char *name = arena_copy(&inlines->names, text.data, text.size);
    buffer_deinit(&text);
    return name;
}

static const char *name_of(struct inlines *inlines, Dwarf_Die *die) {
    Dwarf_Attribute attribute;
    if (dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute) ||
        dwarf_attr_integrate(die, DW_AT_MIPS_linkage_name, &attribute))
        return dwarf_formstring(&attribute);
    return dwarf_diename(die) ? qualified_name(inlines, *die) : NULL;
}

static uint64_t find_copy(struct unit *unit, Dwarf_Die call) {
    for (size_t i = 0, count = unit->entries.count ? 0 : unit->code.list.count; i < count; i++) {
        const struct range *range = &unit->code.list.items[i];
        const struct scope *scope = &unit->scopes.items[range->value];
        if (scope->tag == DW_TAG_subprogram)
            *ID_MAP_ITEM(&unit->declarations, unit->entries,
                         (uintptr_t)declaration_of(scope->die).addr) = range->start;
    }
    uint32_t id = id_map_find(&unit->declarations, (uintptr_t)declaration_of(call).addr);
    return id == NO_ID ? 0 : unit->entries.items[id];
}

/* Where the inlined call stands in its caller. */
static void find_call_site(Dwarf_Die *root, Dwarf_Die *call, struct source_frame *frame) {
    Dwarf_Attribute attribute;
    Dwarf_Files *files;
    Dwarf_Word file, line;
    *frame = (struct source_frame){0};
    if (dwarf_formudata(dwarf_attr(call, DW_AT_call_file, &attribute), &file) != 0 ||
        dwarf_getsrcfiles(root, &files, NULL) != 0)
        return;
    frame->file = dwarf_filesrc(files, file, NULL, NULL);
    if (dwarf_formudata(dwarf_attr(call, DW_AT_call_line, &attribute), &line) == 0)
        frame->line = (int)line;
}

void inlines_find(struct inlines *inlines, uint64_t address, bool with_lines,
                  source_frames *frames) {
    const struct range *range = ranges_find_nearest(&inlines->root_ranges, address);
    if (!range)
        return;
    Dwarf_Die *root = &inlines->roots.items[range->value], split = {0};
    struct source_frame frame = {0};
    Dwarf_Line *line = with_lines ? dwarf_getsrc_die(root, address) : NULL;
    if (line && dwarf_lineno(line, &frame.line) == 0)
        frame.file = dwarf_linesrc(line, NULL, NULL);
    exit_if_allocation_failed(); /* The search for a .dwo file overwrites errno. */
    /* With -gsplit-dwarf the file holds a skeleton, and the functions are in a .dwo. */
    dwarf_cu_info(root->cu, NULL, NULL, NULL, &split, NULL, NULL, NULL);
    if (split.addr)
        dwarf_new_oom_handler(dwarf_cu_getdwarf(split.cu), out_of_memory);
    struct unit *unit = unit_of(inlines, split.addr ? &split : root);
    const struct range *outer;
    range = ranges_find_latest(&unit->code, address, &outer);
    for (uint32_t id = range ? range->value : NO_ID; id != NO_ID;
         id = unit->scopes.items[id].parent) {
        struct scope *scope = &unit->scopes.items[id];
        frame.name = name_of(inlines, &scope->die);
        if (scope->tag != DW_TAG_inlined_subroutine)
            break;
        /* GCC spells template arguments and lambdas in its own way, and not as the demangler does.
         */
        if (frame.name && strpbrk(frame.name, "<{"))
            frame.copy = find_copy(unit, scope->die);
        *VECTOR_PUSH(*frames) = frame;
        frame.name = NULL;
        frame.copy = 0;
        if (with_lines)
            find_call_site(root, &scope->die, &frame);
    }
    *VECTOR_PUSH(*frames) = frame;
}
