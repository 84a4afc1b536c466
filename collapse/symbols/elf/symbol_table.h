/* Symbols by address. Sizes and aliases are settled as perf settles them, so names agree. */
#pragma once

#include "collapse/symbols/elf/ranges.h"
#include "lib/base/arena.h"

enum binding { BINDING_WEAK, BINDING_LOCAL, BINDING_GLOBAL };

struct symbol_entry {
    const char *name;
    enum binding binding;
    bool is_label;
};

/* All zeros is an empty table. Add, finish once, then look up. */
struct symbol_table {
    struct ranges ranges;
    VECTOR(struct symbol_entry) entries;
    struct arena text; /* For names that nothing else holds. */
};

struct symbol {
    const char *name;
    uint64_t start;
};

void symbol_table_deinit(struct symbol_table *table);

/* Makes room for COUNT symbols, which is quicker than growing to that. */
void symbol_table_reserve(struct symbol_table *table, size_t count);

/* NAME is borrowed. A symbol of size 0 reaches to the next one. */
void symbol_table_add(struct symbol_table *table, const char *name, uint64_t start, uint64_t size,
                      enum binding binding);

/* Adds a local assembly label. It names the code after it, unless it lies inside a sized symbol. */
void symbol_table_add_label(struct symbol_table *table, const char *name, uint64_t start);

/* LONGEST_GUESS bounds how far a symbol of size 0 reaches. */
void symbol_table_finish(struct symbol_table *table, uint64_t longest_guess);

/* The name is NULL if no symbol holds the address. */
struct symbol symbol_table_find(const struct symbol_table *table, uint64_t address);

/* The last answer of one table, and the addresses that it holds for. All zeros has none. */
struct last_symbol {
    struct symbol symbol;
    uint64_t start;
    uint64_t end;
};

/* Gives what symbol_table_find does, and is quicker if the addresses come in rising order. */
struct symbol symbol_table_find_next(const struct symbol_table *table, uint64_t address,
                                     struct last_symbol *last);

/* A linear search. */
bool symbol_table_address_of(const struct symbol_table *table, const char *name, uint64_t *address);
