#include "collapse/core/build_ids.h"

#include <stdlib.h>

void build_ids_deinit(struct build_ids *table) {
    names_deinit(&table->paths);
    free(table->ids.items);
}

void build_ids_add(struct build_ids *table, const struct modules *modules) {
    for (size_t i = 0; i < modules->list.count; i++) {
        const struct module *module = modules->list.items[i];
        struct build_id id = module->build_id.size ? module->build_id : module->identity.build_id;
        uint32_t path = names_intern(&table->paths, span_of(module->identity.path));
        if (path == table->ids.count)
            *VECTOR_PUSH(table->ids) = id;
        else if (!build_id_equal(&table->ids.items[path], &id))
            table->ids.items[path] = (struct build_id){0};
    }
}

struct build_id build_ids_find(const struct build_ids *table, struct span path) {
    uint32_t position = names_find(&table->paths, path);
    return position == NO_ID ? (struct build_id){0} : table->ids.items[position];
}
