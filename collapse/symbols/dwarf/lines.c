#include "collapse/symbols/dwarf/lines.h"

#include <limits.h>
#include <stdlib.h>

#include "collapse/symbols/dwarf/code_ranges.h"

/* What the header says about the program that makes the rows. */
struct line_program {
    struct encoding encoding;
    uint8_t instruction_size;
    int8_t line_base;
    uint8_t line_range;
    uint8_t opcode_base;
    struct span operand_counts;
};

/* Before DWARF 5, directory 0 is that of the compilation and there is no file 0. */
static void read_old_files(struct lines *lines, const struct unit *unit, struct cursor *header) {
    const char *name = unit_string(unit, unit->root.of[ATTRIBUTE_DIRECTORY]);
    do
        *VECTOR_PUSH(lines->directories) = (struct line_file){.name = name};
    while ((name = cursor_c_string(header)) && *name);
    *VECTOR_PUSH(lines->files) = (struct line_file){0};
    while ((name = cursor_c_string(header)) && *name) {
        *VECTOR_PUSH(lines->files) =
            (struct line_file){.name = name, .directory = cursor_uleb(header)};
        cursor_uleb(header); /* The time of its last change. */
        cursor_uleb(header); /* Its size. */
    }
}

/* A list of DWARF 5 starts with the kind and the form of each of its columns. */
static void read_files(line_files *files, const struct unit *unit, struct cursor *header,
                       struct encoding encoding) {
    uint64_t kinds[UINT8_MAX];
    uint32_t forms[UINT8_MAX];
    uint8_t columns = cursor_u8(header);
    for (unsigned i = 0; i < columns; i++) {
        kinds[i] = cursor_uleb(header);
        forms[i] = (uint32_t)cursor_uleb(header);
    }
    uint64_t count = cursor_uleb(header);
    if (count > header->rest.size)
        cursor_fail(header);
    for (; count && !header->failed && unit_spend(unit, columns); count--) {
        struct line_file file = {0};
        for (unsigned i = 0; i < columns; i++) {
            struct value value = form_read(header, forms[i], encoding);
            if (kinds[i] == DW_LNCT_path)
                file.name = unit_string(unit, value);
            else if (kinds[i] == DW_LNCT_directory_index)
                file.directory = value.number;
        }
        *VECTOR_PUSH(*files) = file;
    }
}

static bool read_header(struct lines *lines, const struct unit *unit, struct cursor *table,
                        struct line_program *program) {
    uint16_t version = program->encoding.version = cursor_u16(table);
    if (version >= 5)
        cursor_bytes(table, 2); /* The sizes of an address and of a segment selector. */
    struct cursor header =
        cursor_part(table, cursor_unsigned(table, program->encoding.offset_size));
    program->instruction_size = cursor_u8(&header);
    uint8_t operations_in_instruction = version >= 4 ? cursor_u8(&header) : 1;
    cursor_u8(&header); /* Whether a row is a statement unless it says otherwise. */
    program->line_base = (int8_t)cursor_u8(&header);
    program->line_range = cursor_u8(&header);
    program->opcode_base = cursor_u8(&header);
    program->operand_counts = cursor_bytes(&header, (uint64_t)program->opcode_base - 1);
    if (version < 2 || version > 5 || !program->line_range || operations_in_instruction > 1)
        cursor_fail(&header);
    if (version < 5) {
        read_old_files(lines, unit, &header);
    } else {
        read_files(&lines->directories, unit, &header, program->encoding);
        read_files(&lines->files, unit, &header, program->encoding);
    }
    return unit_check(unit, &header);
}

static size_t sequence_start(const struct lines *lines, size_t sequence) {
    return sequence ? lines->sequence_ends.items[sequence - 1] : 0;
}

static void end_sequence(struct lines *lines, uint64_t end, uint8_t address_size) {
    size_t sequence = lines->sequence_ends.count, first = sequence_start(lines, sequence);
    if (first == lines->rows.count ||
        code_is_discarded(lines->rows.items[first].address, address_size)) {
        lines->rows.count = first;
        return;
    }
    ranges_add(&lines->sequences, lines->rows.items[first].address, end, (uint32_t)sequence);
    *VECTOR_PUSH(lines->sequence_ends) = lines->rows.count;
}

static void run_extended(struct lines *lines, const struct line_program *program,
                         struct cursor operation, struct line_row *row) {
    uint8_t opcode = cursor_u8(&operation);
    if (opcode == DW_LNE_set_address) {
        row->address = cursor_unsigned(&operation, operation.rest.size);
    } else if (opcode == DW_LNE_end_sequence) {
        end_sequence(lines, row->address, program->encoding.address_size);
        *row = (struct line_row){.file = 1, .line = 1};
    }
}

static void run_standard(struct lines *lines, const struct line_program *program,
                         struct cursor *cursor, uint8_t opcode, struct line_row *row) {
    switch (opcode) {
    case 0:
        run_extended(lines, program, cursor_part(cursor, cursor_uleb(cursor)), row);
        break;
    case DW_LNS_copy:
        *VECTOR_PUSH(lines->rows) = *row;
        break;
    case DW_LNS_advance_pc:
        row->address += cursor_uleb(cursor) * program->instruction_size;
        break;
    case DW_LNS_advance_line:
        row->line += (uint32_t)cursor_sleb(cursor);
        break;
    case DW_LNS_set_file:
        row->file = (uint32_t)cursor_uleb(cursor);
        break;
    case DW_LNS_const_add_pc:
        row->address += (uint64_t)((UINT8_MAX - program->opcode_base) / program->line_range) *
                        program->instruction_size;
        break;
    case DW_LNS_fixed_advance_pc:
        row->address += cursor_u16(cursor);
        break;
    default:
        for (uint8_t count = (uint8_t)program->operand_counts.data[opcode - 1]; count; count--)
            cursor_uleb(cursor);
    }
}

static struct cursor run(struct lines *lines, const struct line_program *program,
                         struct cursor cursor) {
    struct line_row row = {.file = 1, .line = 1};
    while (cursor.rest.size) {
        uint8_t opcode = cursor_u8(&cursor);
        if (opcode < program->opcode_base) {
            run_standard(lines, program, &cursor, opcode, &row);
            continue;
        }
        /* A special opcode moves both the address and the line, and makes a row. */
        uint8_t step = opcode - program->opcode_base;
        row.address += (uint64_t)(step / program->line_range) * program->instruction_size;
        row.line += (uint32_t)(program->line_base + step % program->line_range);
        *VECTOR_PUSH(lines->rows) = row;
    }
    return cursor;
}

void lines_clear(struct lines *lines) {
    lines->directories.count = lines->files.count = lines->rows.count = 0;
    lines->sequences.list.count = lines->sequence_ends.count = 0;
}

void lines_read(struct lines *lines, const struct unit *unit) {
    struct value offset = unit->root.of[ATTRIBUTE_LINE_TABLE];
    if (!offset.form)
        return;
    struct line_program program = {.encoding = unit->encoding};
    struct cursor section =
        cursor_at(dwarf_file_lines(unit->file), offset.number, unit->file->swap);
    struct cursor table = cursor_table(&section, &program.encoding.offset_size);
    if (!unit_spend(unit, table.rest.size * sizeof(struct line_row)) ||
        !read_header(lines, unit, &table, &program)) {
        lines->files.count = 0;
        return;
    }
    table = run(lines, &program, table);
    unit_check(unit, &table);
    ranges_sort(&lines->sequences);
}

void lines_deinit(struct lines *lines) {
    free(lines->directories.items);
    free(lines->files.items);
    free(lines->rows.items);
    free(lines->sequence_ends.items);
    ranges_deinit(&lines->sequences);
}

const struct line_row *lines_find(const struct lines *lines, uint64_t address) {
    const struct range *sequence = ranges_find_nearest(&lines->sequences, address);
    if (!sequence)
        return NULL;
    size_t low = sequence_start(lines, sequence->value);
    for (size_t high = lines->sequence_ends.items[sequence->value]; high - low > 1;) {
        size_t middle = (low + high) / 2;
        if (lines->rows.items[middle].address <= address)
            low = middle;
        else
            high = middle;
    }
    return &lines->rows.items[low];
}

/* NAME as seen from DIRECTORY, which may be NULL. */
static const char *join(const char *directory, const char *name, struct arena *text) {
    if (!directory || !*directory || name[0] == '/')
        return name;
    size_t head = strnlen(directory, PATH_MAX), tail = strnlen(name, PATH_MAX);
    if (head + tail >= PATH_MAX)
        return name;
    char *path = memcpy(arena_alloc(text, head + tail + 2), directory, head);
    path[head] = '/';
    memcpy(path + head + 1, name, tail + 1);
    return path;
}

const char *lines_path(struct lines *lines, uint64_t file, struct arena *text) {
    struct line_file *found = file < lines->files.count ? &lines->files.items[file] : NULL;
    if (!found || !found->name || found->path)
        return found ? found->path : NULL;
    if (found->directory >= lines->directories.count)
        return found->name;
    found->path = join(lines->directories.items[found->directory].name, found->name, text);
    /* The first directory is that of the compilation, and the others may be relative to it. */
    if (found->directory)
        found->path = join(lines->directories.items[0].name, found->path, text);
    return found->path;
}
