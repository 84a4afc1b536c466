#include "collapse/symbols/elf/symbol_table.h"

#include <stdlib.h>

#include "collapse/symbols/elf/demangle.h"

/* How far a symbol reaches when nothing says where it ends. */
enum { PAGE = 4096 };

void symbol_table_deinit(struct symbol_table *table) {
    ranges_deinit(&table->ranges);
    free(table->entries.items);
    arena_deinit(&table->text);
    *table = (struct symbol_table){0};
}

void symbol_table_reserve(struct symbol_table *table, size_t count) {
    VECTOR_RESERVE(table->ranges.list, count);
    VECTOR_RESERVE(table->entries, count);
}

void symbol_table_add(struct symbol_table *table, const char *name, uint64_t start, uint64_t size,
                      enum binding binding) {
    ranges_add(&table->ranges, start, start + size, (uint32_t)table->entries.count);
    *VECTOR_PUSH(table->entries) = (struct symbol_entry){.name = name, .binding = binding};
}

void symbol_table_add_label(struct symbol_table *table, const char *name, uint64_t start) {
    symbol_table_add(table, name, start, 0, BINDING_LOCAL);
    table->entries.items[table->entries.count - 1].is_label = true;
}

void symbol_table_finish(struct symbol_table *table, uint64_t longest_guess) {
    ranges_sort(&table->ranges);
    struct range *list = table->ranges.list.items;
    size_t count = table->ranges.list.count;
    uint64_t sized_end = 0; /* The largest stated end of the symbols at lower addresses. */
    for (size_t i = 0; i < count; i++) {
        if (i && list[i - 1].start < list[i].start)
            sized_end = list[i - 1].reach;
        if (list[i].start < sized_end && table->entries.items[list[i].value].is_label)
            continue;
        uint64_t gap = i + 1 < count ? list[i + 1].start - list[i].start : PAGE;
        if (list[i].end == list[i].start)
            list[i].end += gap <= longest_guess ? gap : PAGE;
    }
    ranges_update(&table->ranges);
}

/* A higher rank is a better name for the same code. */
static int64_t rank_of(const struct symbol_entry *entry) {
    struct buffer name = {0};
    demangle(&name, span_of(entry->name));
    int64_t underscores = (int64_t)strspn(buffer_string(&name), "_");
    int64_t rank = ((int64_t)entry->binding << 48) - (underscores << 24) + (int64_t)name.size;
    buffer_deinit(&name);
    return rank;
}

static const struct symbol_entry *best_alias(const struct symbol_table *table,
                                             const struct range *last, uint64_t address) {
    const struct symbol_entry *best = &table->entries.items[last->value];
    for (const struct range *alias = last;
         alias-- > table->ranges.list.items && alias->start == last->start;) {
        const struct symbol_entry *entry = &table->entries.items[alias->value];
        bool same = entry->binding == best->binding && strcmp(entry->name, best->name) == 0;
        if (alias->end > address && !same && rank_of(entry) >= rank_of(best))
            best = entry;
    }
    return best;
}

struct symbol symbol_table_find(const struct symbol_table *table, uint64_t address) {
    const struct range *range = ranges_find_nearest(&table->ranges, address);
    return range ? (struct symbol){.name = best_alias(table, range, address)->name,
                                   .start = range->start}
                 : (struct symbol){0};
}

struct symbol symbol_table_find_next(const struct symbol_table *table, uint64_t address,
                                     struct last_symbol *last) {
    if (address < last->start || address >= last->end)
        *last = (struct last_symbol){.symbol = symbol_table_find(table, address),
                                     .start = address,
                                     .end = ranges_next_edge(&table->ranges, address)};
    return last->symbol;
}

bool symbol_table_address_of(const struct symbol_table *table, const char *name,
                             uint64_t *address) {
    for (size_t i = 0; i < table->ranges.list.count; i++) {
        const struct range *range = &table->ranges.list.items[i];
        if (strcmp(table->entries.items[range->value].name, name) == 0) {
            *address = range->start;
            return true;
        }
    }
    return false;
}
