/* The line table of one unit: its source files, and the line of each address. */
#pragma once

#include "collapse/symbols/dwarf/unit.h"
#include "collapse/symbols/elf/ranges.h"
#include "lib/base/arena.h"

struct line_row {
    uint64_t address;
    uint32_t file;
    uint32_t line;
};

struct line_file {
    const char *name;
    uint64_t directory;
    const char *path; /* Once it has been asked for. */
};

typedef VECTOR(struct line_file) line_files;

/* All zeros is an empty table. */
struct lines {
    line_files directories;
    line_files files;
    VECTOR(struct line_row) rows;
    struct ranges sequences;      /* Runs of rows in order of address. Values count them. */
    VECTOR(size_t) sequence_ends; /* In the rows. */
};

/* Fills an empty table with that of UNIT. */
void lines_read(struct lines *lines, const struct unit *unit);
void lines_deinit(struct lines *lines);

/* Empties the table, and keeps its memory for the next one. */
void lines_clear(struct lines *lines);

/* NULL if the table does not cover the address. */
const struct line_row *lines_find(const struct lines *lines, uint64_t address);

/* The path of a file, or NULL. It lives as long as TEXT and the sections do. */
const char *lines_path(struct lines *lines, uint64_t file, struct arena *text);
