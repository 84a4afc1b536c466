/*
 * A jitdump: a runtime's log of the code that it generated, with times. Unlike a perf map, it tells
 * which function an address held at any moment.
 */
#pragma once

#include "collapse/symbols/cfi/jit_frames.h"
#include "collapse/symbols/elf/ranges.h"
#include "lib/base/names.h"

/* Code that was put at an address, newly compiled or moved. */
struct jit_load {
    uint64_t time;
    uint64_t start;
    uint32_t size;
    uint32_t name;
    uint32_t code;       /* Among the texts. NO_ID unless it is kept, and once it has been moved. */
    uint32_t eh_frame;   /* Among the texts, or NO_ID. */
    uint32_t first_line; /* Among the dump's lines, which are sorted by offset within each load. */
    uint32_t line_count;
};

/* The source of the code from an offset in its load up to the next line's. */
struct jit_line {
    uint64_t offset;
    uint32_t file;
    uint32_t line;
};

/* All zeros is an empty dump. */
struct jit_dump {
    VECTOR(struct jit_load) loads; /* In order of time. */
    VECTOR(struct jit_line) lines;
    struct ranges ranges; /* Their values are positions among the loads. */
    struct names texts;
    struct jit_frames frames;
    uint32_t machine;  /* As in ELF, or 0. */
    bool keeps_code;   /* Set this before parsing. */
    bool counts_ticks; /* Its times are the CPU's counter, and not nanoseconds. */
    bool is_damaged;   /* Some records could not be read. A last one that is cut off is usual. */
};

/* Returns false if BYTES is no jitdump. Source lines are read only WITH_LINES. */
bool jit_dump_parse(struct jit_dump *dump, struct span bytes, bool with_lines);
void jit_dump_deinit(struct jit_dump *dump);

/*
 * The load that holds ADDRESS once the first DONE loads have happened, or NO_ID. The answer stays
 * the same for as long as DONE is below *VALID_UNTIL.
 */
uint32_t jit_dump_find(const struct jit_dump *dump, uint64_t address, uint32_t done,
                       uint32_t *valid_until);

/* One number for a byte of code, whichever other code had its address before or after. */
static inline uint64_t jit_dump_offset(const struct jit_dump *dump, uint32_t load,
                                       uint64_t address) {
    return (uint64_t)load << 32 | (address - dump->loads.items[load].start);
}

/* These take such a number. The second returns NULL if the dump has no line for it. */
const char *jit_dump_name(const struct jit_dump *dump, uint64_t offset);
const char *jit_dump_source(const struct jit_dump *dump, uint64_t offset, uint32_t *line);

/* The same for jit_frames_find. Some runtimes leave the MACHINE out of their dump. */
Dwarf_Frame *jit_dump_call_frame(struct jit_dump *dump, uint64_t offset, uint16_t machine);
