#include "lib/io/source.h"

static size_t fill(struct source *source, char *to, size_t size) {
    size_t done = 0;
    while (done < size && !source->ended && !(done && source->is_live)) {
        size_t got = source->read(source, to + done, size - done, &source->damage);
        source->ended = !got || source->damage;
        done += got;
    }
    return done;
}

static struct span waiting(const struct source *source) {
    return span_skip(buffer_span(&source->ahead), source->taken);
}

size_t source_read(struct source *source, char *to, size_t size) {
    struct span first = span_head(waiting(source), size);
    memcpy(to, first.data, first.size);
    source->taken += first.size;
    if (first.size && source->is_live)
        return first.size;
    return first.size + fill(source, to + first.size, size - first.size);
}

void source_look_further(struct source *source, size_t size) {
    struct span have = waiting(source);
    if (source->taken)
        memmove(source->ahead.data, have.data, have.size);
    source->ahead.size = have.size;
    source->taken = 0;
    char *room = buffer_reserve(&source->ahead, size);
    source->ahead.size += fill(source, room, size);
}

struct span source_peek(struct source *source, size_t size) {
    size_t have = waiting(source).size;
    if (have < size && !source->ended && !(have && source->is_live))
        source_look_further(source, size - have);
    return span_head(waiting(source), size);
}

struct span source_peek_some(struct source *source, size_t size) {
    return waiting(source).size ? waiting(source) : source_peek(source, size);
}

void source_skip(struct source *source, size_t size) {
    source->taken += size;
}

void source_unread(struct source *source, struct span bytes) {
    struct buffer ahead = {0};
    buffer_add(&ahead, bytes);
    buffer_add(&ahead, waiting(source));
    buffer_deinit(&source->ahead);
    source->ahead = ahead;
    source->taken = 0;
}

void source_destroy(struct source *source) {
    buffer_deinit(&source->ahead);
    source->destroy(source);
}
