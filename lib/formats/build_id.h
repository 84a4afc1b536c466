/* The hash that a linker gives an ELF file, to tell one build from another. */
#pragma once

#include "lib/base/span.h"

/* A size of 0 means none. perf keeps at most 20 bytes. */
struct build_id {
    uint8_t size;
    uint8_t bytes[20];
};

struct build_id build_id_of(struct span bytes);

/* From hexadecimal digits. Any other text gives none. */
struct build_id build_id_parse(struct span text);

/* Old recordings pad short ids with zeros, so the sizes need not agree. */
bool build_id_equal(const struct build_id *a, const struct build_id *b);

/* TEXT gets 2 * size digits and a NUL. */
void build_id_format(const struct build_id *id, char text[static 41]);

/* Finds the id among ELF notes in this machine's byte order. */
struct build_id build_id_in_notes(struct span notes);
