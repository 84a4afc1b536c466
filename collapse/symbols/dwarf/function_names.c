#include "collapse/symbols/dwarf/function_names.h"

#include <stdlib.h>

#include "lib/base/buffer.h"

/* Bounds on chains of references and of scopes, which damaged DWARF can make endless. */
enum { MOST_REFERENCES = 16, MOST_QUALIFIERS = 32, MOST_NESTING = 256 };

/* What the entries from a definition to its declaration say. */
struct description {
    const char *name;
    const char *linkage_name;
    struct entry declaration;
    uint16_t tag;
    bool is_incomplete; /* A reference or a string could not be read. */
    bool is_in_type_unit;
};

void function_names_clear(struct function_names *names) {
    id_map_deinit(&names->list_ids);
    free(names->lists.items);
    free(names->subtrees.items);
    *names = (struct function_names){.units = names->units, .text = names->text};
}

static uint64_t key_of(struct entry entry) {
    return (uintptr_t)entry.unit->bytes.data + entry.offset;
}

/* Keeps the first string in the chain. Returns false if that cannot be read. */
static bool take_string(const char **string, const struct unit *unit, struct value value) {
    return *string || !value.form || (*string = unit_string(unit, value));
}

static struct description describe(struct function_names *names, struct entry entry) {
    struct description found = {.declaration = entry, .is_incomplete = true};
    for (int i = 0; i < MOST_REFERENCES && entry.unit; i++) {
        struct cursor cursor = unit_cursor(entry.unit, entry.offset);
        const struct abbreviation *abbreviation = unit_next_entry(entry.unit, &cursor);
        struct attributes attributes;
        if (abbreviation)
            unit_read_attributes(entry.unit, &cursor, abbreviation, &attributes);
        if (!abbreviation || cursor.failed) {
            entry.unit->state->found_damage = true;
            break;
        }
        const struct value *values = attributes.of;
        found.declaration = entry;
        found.tag = abbreviation->tag;
        found.is_in_type_unit = values[ATTRIBUTE_SIGNATURE].form;
        if (!take_string(&found.linkage_name, entry.unit, values[ATTRIBUTE_LINKAGE_NAME]) ||
            !take_string(&found.name, entry.unit, values[ATTRIBUTE_NAME]))
            break;
        struct value next =
            values[values[ATTRIBUTE_ORIGIN].form ? ATTRIBUTE_ORIGIN : ATTRIBUTE_SPECIFICATION];
        found.is_incomplete = next.form;
        if (!next.form)
            break;
        entry = unit_cache_follow(names->units, entry.unit, next);
    }
    return found;
}

static struct child_list list_children(struct function_names *names, struct entry first_child) {
    struct child_list *list = ID_MAP_ITEM(&names->list_ids, names->lists, key_of(first_child));
    const struct unit *unit = first_child.unit;
    if (list->is_read || !unit_spend(unit, 1))
        return *list;
    struct cursor cursor = unit_cursor(unit, first_child.offset);
    list->first = names->subtrees.count;
    while (cursor.rest.size) {
        uint64_t start = unit_offset(unit, &cursor);
        const struct abbreviation *abbreviation = unit_next_entry(unit, &cursor);
        if (!abbreviation)
            break;
        unit_skip_tree(unit, &cursor, abbreviation);
        if (abbreviation->has_children)
            *VECTOR_PUSH(names->subtrees) =
                (struct subtree){.start = start, .end = unit_offset(unit, &cursor)};
    }
    unit_check(unit, &cursor);
    unit_spend(unit, unit_offset(unit, &cursor) - first_child.offset);
    list->end = names->subtrees.count;
    list->is_read = true;
    return *list;
}

/* The start of the child that has OFFSET below it, or 0. */
static uint64_t find_child(const struct function_names *names, struct child_list list,
                           uint64_t offset) {
    while (list.first < list.end) {
        size_t middle = (list.first + list.end) / 2;
        const struct subtree *child = &names->subtrees.items[middle];
        if (offset <= child->start)
            list.end = middle;
        else if (offset >= child->end)
            list.first = middle + 1;
        else
            return child->start;
    }
    return 0;
}

static bool is_named_scope(uint16_t tag) {
    return tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine ||
           tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_class_type ||
           tag == DW_TAG_structure_type || tag == DW_TAG_union_type ||
           tag == DW_TAG_enumeration_type;
}

/* An entry does not point to its parent, so this goes down to it from the root. */
static struct entry enclosing_scope(struct function_names *names, struct entry entry) {
    const struct unit *unit = entry.unit;
    struct entry scope = {0}, first_child = {.unit = unit, .offset = unit->children};
    for (int depth = 0; depth < MOST_NESTING; depth++) {
        uint64_t child = find_child(names, list_children(names, first_child), entry.offset);
        struct cursor cursor = unit_cursor(unit, child);
        const struct abbreviation *abbreviation = child ? unit_next_entry(unit, &cursor) : NULL;
        if (!abbreviation)
            break;
        if (is_named_scope(abbreviation->tag))
            scope = (struct entry){.unit = unit, .offset = child};
        unit_skip_attributes(unit, &cursor, abbreviation);
        first_child.offset = unit_offset(unit, &cursor);
    }
    return scope;
}

static const char *join_parts(struct function_names *names, const struct unit *unit,
                              const char **parts, size_t count) {
    struct buffer text = {0};
    bool is_allowed = true;
    while (count-- && (is_allowed = unit_spend(unit, strlen(parts[count])))) {
        buffer_add_string(&text, parts[count]);
        buffer_add_string(&text, count ? "::" : "");
    }
    const char *name = is_allowed ? arena_copy(names->text, text.data, text.size) : NULL;
    buffer_deinit(&text);
    return name;
}

/* GCC gives no linkage name to what is local to a file, so its scopes must be spelled out. */
static const char *qualify(struct function_names *names, struct description part) {
    const char *parts[MOST_QUALIFIERS] = {part.name};
    size_t count = 1;
    while (count < MOST_QUALIFIERS) {
        struct entry scope = enclosing_scope(names, part.declaration);
        if (!scope.unit)
            break;
        part = describe(names, scope);
        if (part.is_incomplete)
            return NULL;
        if (!part.name && part.is_in_type_unit)
            break;
        parts[count++] = part.name                      ? part.name
                         : part.tag == DW_TAG_namespace ? "(anonymous namespace)"
                                                        : LAMBDA_SCOPE;
    }
    return count == 1 ? parts[0] : join_parts(names, part.declaration.unit, parts, count);
}

/* As from -g1, -gline-tables-only, or Cargo's debug = "line-tables-only". */
static bool leaves_out_scopes(const struct unit *unit) {
    uint64_t language = unit->root.of[ATTRIBUTE_LANGUAGE].number;
    if (language != DW_LANG_C_plus_plus && language != DW_LANG_C_plus_plus_03 &&
        language != DW_LANG_C_plus_plus_11 && language != DW_LANG_C_plus_plus_14 &&
        language != DW_LANG_Rust)
        return false;
    for (size_t i = 0; i < unit->abbreviations->list.count; i++) {
        uint16_t tag = unit->abbreviations->list.items[i].tag;
        if (tag == DW_TAG_formal_parameter || tag == DW_TAG_base_type || tag == DW_TAG_namespace)
            return false;
    }
    return unit_spend(unit, unit->abbreviations->list.count);
}

const char *function_names_find(struct function_names *names, struct entry function,
                                bool *lacks_scopes) {
    struct description found = describe(names, function);
    *lacks_scopes = false;
    if (found.linkage_name || !found.name || found.is_incomplete)
        return found.linkage_name;
    *lacks_scopes = leaves_out_scopes(found.declaration.unit);
    return qualify(names, found);
}

uint64_t function_names_identity(struct function_names *names, struct entry function) {
    return key_of(describe(names, function).declaration);
}
