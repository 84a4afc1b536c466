#include "lib/frames/build_ids.h"

#include <stdlib.h>

void build_ids_deinit(struct build_ids *table) {
    names_deinit(&table->paths);
    names_deinit(&table->digits);
    free(table->by_path.items);
}

void build_ids_add(struct build_ids *table, struct span path, struct span digits) {
    uint32_t at = names_intern(&table->paths, path), id = names_intern(&table->digits, digits);
    if (at == table->by_path.count)
        *VECTOR_PUSH(table->by_path) = id;
    else if (table->by_path.items[at] != id)
        table->by_path.items[at] = names_intern(&table->digits, SPAN(""));
}

struct span build_ids_find(const struct build_ids *table, struct span path) {
    uint32_t at = names_find(&table->paths, path);
    return at == NO_ID ? SPAN("") : names_get(&table->digits, table->by_path.items[at]);
}
