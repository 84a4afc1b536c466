#include "collapse/symbols/kallsyms.h"

#include <stdlib.h>

#include "lib/base/scan.h"
#include "lib/base/sort.h"
#include "lib/io/files.h"

enum {
    /* kallsyms has no sizes. A gap this large is the end of a section, not a function. */
    LONGEST_FUNCTION = 1 << 20,
    /* How far the last symbol of a section reaches. */
    LAST_FUNCTION = 4096,
    SHORT_LINE = 32,
};

void kallsyms_deinit(struct kallsyms *kallsyms) {
    for (size_t i = 0; i < kallsyms->parts.count; i++)
        free(kallsyms->parts.items[i].symbols.items);
    free(kallsyms->parts.items);
    names_deinit(&kallsyms->module_names);
    buffer_deinit(&kallsyms->text);
    *kallsyms = (struct kallsyms){0};
}

static struct kallsyms_part *intern_part(struct kallsyms *kallsyms, struct span module) {
    uint32_t id = names_intern(&kallsyms->module_names, module);
    if (id == kallsyms->parts.count)
        *VECTOR_PUSH(kallsyms->parts) = (struct kallsyms_part){0};
    return &kallsyms->parts.items[id];
}

static bool is_code(char type) {
    return (type | 0x20) == 't' || (type | 0x20) == 'w';
}

static bool is_data(char type) {
    return (type | 0x20) == 'd' || (type | 0x20) == 'b';
}

/* Takes the address and the space after it. A 64-bit kernel writes sixteen digits. */
static bool cut_address(struct span *line, uint64_t *address) {
    if (line->size > SCAN_DIGITS && line->data[SCAN_DIGITS] == ' ' &&
        scan_hex(line->data, address)) {
        *line = span_skip(*line, SCAN_DIGITS + 1);
        return true;
    }
    return span_to_hex(span_cut(line, ' '), address);
}

/* `ffffffffc0001000 t name\t[module]`. The name is ended in place. */
static void add_line(struct kallsyms *kallsyms, struct span line) {
    uint64_t address;
    if (!cut_address(&line, &address) || line.size < 3 || line.data[1] != ' ')
        return;
    char type = line.data[0];
    struct span name = span_trim(span_skip(line, 2)), module = SPAN("");
    if (span_eat_end(&name, SPAN("]"))) {
        module = name;
        name = span_cut_word(&module);
        module = span_trim(module);
        span_eat(&module, SPAN("["));
    }
    /* A module's data may lie anywhere, and would hide where its code starts. */
    if (!(is_code(type) || (is_data(type) && !module.size)) || !name.size || name.data[0] == '$')
        return;
    struct kallsyms_part *part =
        module.size ? intern_part(kallsyms, module) : kallsyms->parts.items;
    kallsyms->text.data[span_end(name) - kallsyms->text.data] = '\0';
    /* To users who may not see them, all addresses are 0. */
    if (address)
        *VECTOR_PUSH(part->symbols) = (struct kernel_symbol){.start = address, .name = name.data};
}

bool kallsyms_read(struct kallsyms *kallsyms, const char *path) {
    kallsyms_deinit(kallsyms);
    if (!path || !file_read_regular(path, &kallsyms->text))
        return false;
    buffer_add_char(&kallsyms->text, '\n');
    struct kallsyms_part *kernel = intern_part(kallsyms, SPAN(""));
    VECTOR_RESERVE(kernel->symbols, kallsyms->text.size / SHORT_LINE);
    for (struct span rest = buffer_span(&kallsyms->text); rest.size;)
        add_line(kallsyms, span_cut(&rest, '\n'));
    for (size_t i = 0; i < kallsyms->parts.count; i++) {
        struct kallsyms_part *part = &kallsyms->parts.items[i];
        sort_by_key(part->symbols.items, part->symbols.count, sizeof *part->symbols.items);
    }
    return kallsyms->parts.items[0].symbols.count > 0;
}

/* Parsing put a NUL after each name, in place of the tab before a module or of the line's end. */
void kallsyms_write(const struct kallsyms *kallsyms, struct buffer *out) {
    const char *text = kallsyms->text.data;
    size_t size = kallsyms->text.size - 1; /* The last line end was added in reading. */
    char *copy = buffer_reserve(out, size);
    for (size_t i = 0; i < size; i++)
        copy[i] = (char)(text[i] ? text[i] : text[i + 1] == '[' ? '\t' : '\n');
    out->size += size;
}

const struct kallsyms_part *kallsyms_part(const struct kallsyms *kallsyms, struct span module) {
    uint32_t id = names_find(&kallsyms->module_names, module);
    return id != NO_ID && kallsyms->parts.items[id].symbols.count ? &kallsyms->parts.items[id]
                                                                  : NULL;
}

struct symbol kallsyms_find(const struct kallsyms_part *part, uint64_t address) {
    const struct kernel_symbol *symbols = part->symbols.items;
    size_t next = 0;
    for (size_t end = part->symbols.count; next < end;) {
        size_t middle = (next + end) / 2;
        if (symbols[middle].start <= address)
            next = middle + 1;
        else
            end = middle;
    }
    if (!next)
        return (struct symbol){0};
    const struct kernel_symbol *found = &symbols[next - 1];
    bool ends_section =
        next == part->symbols.count || symbols[next].start - found->start > LONGEST_FUNCTION;
    if (ends_section && address - found->start >= LAST_FUNCTION)
        return (struct symbol){0};
    return (struct symbol){.name = found->name, .start = found->start};
}

bool kallsyms_address_of(const struct kallsyms_part *part, const char *name, uint64_t *address) {
    for (size_t i = 0; i < part->symbols.count; i++) {
        if (strcmp(part->symbols.items[i].name, name) == 0) {
            *address = part->symbols.items[i].start;
            return true;
        }
    }
    return false;
}
