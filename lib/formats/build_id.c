#include "lib/formats/build_id.h"

#include <elf.h>
#include <stdio.h>

#include "lib/base/alloc.h"

struct build_id build_id_of(struct span bytes) {
    struct build_id id = {.size = (uint8_t)MIN(bytes.size, sizeof id.bytes)};
    if (id.size)
        memcpy(id.bytes, bytes.data, id.size);
    return id;
}

struct build_id build_id_parse(struct span text) {
    struct build_id id = {0};
    for (uint64_t byte;
         span_all(text, is_hex_digit) && id.size < MIN(text.size / 2, sizeof id.bytes);)
        if (span_to_hex((struct span){text.data + 2 * id.size, 2}, &byte))
            id.bytes[id.size++] = (uint8_t)byte;
    return id;
}

bool build_id_equal(const struct build_id *a, const struct build_id *b) {
    return a->size && b->size && memcmp(a->bytes, b->bytes, sizeof a->bytes) == 0;
}

void build_id_format(const struct build_id *id, char text[static 41]) {
    text[0] = '\0';
    for (size_t i = 0; i < id->size; i++)
        snprintf(text + 2 * i, 3, "%02x", id->bytes[i]);
}

struct build_id build_id_in_notes(struct span notes) {
    for (Elf64_Nhdr note; notes.size >= sizeof note;) {
        memcpy(&note, notes.data, sizeof note);
        size_t text = sizeof note + (note.n_namesz + 3UL) / 4 * 4,
               end = text + (note.n_descsz + 3UL) / 4 * 4;
        if (end > notes.size)
            break;
        if (note.n_type == NT_GNU_BUILD_ID &&
            span_starts(span_skip(notes, sizeof note), SPAN("GNU\0")))
            return build_id_of((struct span){notes.data + text, note.n_descsz});
        notes = span_skip(notes, end);
    }
    return (struct build_id){0};
}
