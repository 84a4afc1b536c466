#include "collapse/symbols/dwarf/dwarf_file.h"

#include <pthread.h>
#include <stdlib.h>

#include "collapse/symbols/dwarf/numbers.h"

static const struct {
    const char *name;
    const char *split_name; /* NULL if a split unit uses that of its skeleton. */
} SECTION_NAMES[DEBUG_SECTION_COUNT] = {
    [DEBUG_INFO] = {"info", "info.dwo"},   [DEBUG_LINE] = {"line", NULL},
    [DEBUG_STR] = {"str", "str.dwo"},      [DEBUG_RNGLISTS] = {"rnglists", "rnglists.dwo"},
    [DEBUG_RANGES] = {"ranges", NULL},     [DEBUG_ABBREV] = {"abbrev", "abbrev.dwo"},
    [DEBUG_LINE_STR] = {"line_str", NULL}, [DEBUG_STR_OFFSETS] = {"str_offsets", "str_offsets.dwo"},
    [DEBUG_ADDR] = {"addr", NULL},
};

void dwarf_file_init(struct dwarf_file *file, const struct elf_file *elf, bool is_split,
                     bool with_lines) {
    *file = (struct dwarf_file){.swap = section_bytes_are_swapped(elf), .is_split = is_split};
    for (int i = 0; i < DEBUG_SECTION_COUNT; i++) {
        const char *name = is_split ? SECTION_NAMES[i].split_name : SECTION_NAMES[i].name;
        if (name && (with_lines || i != DEBUG_LINE))
            file->stored[i] = section_find(elf, name);
        file->sections[i] = SPAN("");
    }
    if (!with_lines && !is_split) {
        file->rare_lines = xcalloc(1, sizeof *file->rare_lines);
        *file->rare_lines = section_find(elf, SECTION_NAMES[DEBUG_LINE].name);
    }
}

void dwarf_file_deinit(struct dwarf_file *file) {
    for (int i = 0; i < DEBUG_SECTION_COUNT; i++)
        section_deinit(&file->stored[i]);
    if (file->rare_lines)
        section_deinit(file->rare_lines);
    free(file->rare_lines);
    free(file->unit_offsets.items);
    *file = (struct dwarf_file){0};
}

void dwarf_file_unpack(struct dwarf_file *file, enum dwarf_section section) {
    file->sections[section] = section_unpack(&file->stored[section]);
}

void dwarf_file_list_units(struct dwarf_file *file) {
    struct span info = file->sections[DEBUG_INFO];
    struct cursor cursor = {.rest = info, .swap = file->swap};
    while (cursor.rest.size) {
        uint64_t offset = info.size - cursor.rest.size;
        uint8_t offset_size;
        if (cursor_table(&cursor, &offset_size).rest.size)
            *VECTOR_PUSH(file->unit_offsets) = offset;
    }
    file->is_damaged = cursor.failed;
    for (int i = 0; i < DEBUG_SECTION_COUNT; i++)
        file->is_damaged |= file->stored[i].packing == SECTION_UNREADABLE;
}

struct span dwarf_file_lines(const struct dwarf_file *file) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    if (!file->rare_lines)
        return file->sections[DEBUG_LINE];
    pthread_mutex_lock(&lock);
    struct span lines = section_unpack(file->rare_lines);
    pthread_mutex_unlock(&lock);
    return lines;
}

uint64_t dwarf_file_size(const struct dwarf_file *file) {
    uint64_t size = file->rare_lines ? file->rare_lines->size : 0;
    for (int i = 0; i < DEBUG_SECTION_COUNT; i++)
        size += file->sections[i].size;
    return size;
}
