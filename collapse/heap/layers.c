#include "collapse/heap/layers.h"

void layers_add(struct layers *layers, uint32_t *top, uint64_t bytes, bool is_kept) {
    struct layer *last = *top ? &layers->list.items[*top - 1] : NULL;
    if (last && last->is_kept == is_kept) {
        last->bytes += bytes;
        return;
    }
    *VECTOR_PUSH(layers->list) = (struct layer){.bytes = bytes, .below = *top, .is_kept = is_kept};
    *top = (uint32_t)layers->list.count;
}

uint64_t layers_remove(struct layers *layers, uint32_t *top, uint64_t *bytes) {
    uint64_t kept = 0;
    /* The top layer stays even if it is empty, as the next allocation is mostly of its kind. */
    for (uint32_t *link = top; *link && *bytes;) {
        struct layer *layer = &layers->list.items[*link - 1];
        uint64_t taken = MIN(*bytes, layer->bytes);
        layer->bytes -= taken;
        *bytes -= taken;
        kept += layer->is_kept ? taken : 0;
        if (link != top && !layer->bytes)
            *link = layer->below;
        else
            link = &layer->below;
    }
    return kept;
}
