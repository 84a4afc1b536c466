#include "collapse/readers/alloc_table/heading.h"

#include "collapse/readers/alloc_table/cells.h"

enum { LONGEST_HEADING = 4096 };

const char *table_column_name(enum table_column column) {
    static const char *const names[TABLE_COLUMNS] = {
        "event_time_microseconds", "size", "ptr", "symbols", "thread_id", "trace_type", "hostname"};
    return names[column];
}

/* In any letter case, and with blanks for underscores. */
static bool is_named(struct span cell, const char *name) {
    if (cell.size != strlen(name))
        return false;
    for (size_t i = 0; i < cell.size; i++) {
        char c = cell.data[i];
        if ((c == ' ' ? '_' : is_letter(c) ? c | 0x20 : c) != name[i])
            return false;
    }
    return true;
}

static bool parse_with(struct span line, char separator, struct table_heading *heading) {
    *heading = (struct table_heading){.separator = separator};
    size_t needed = 0;
    for (bool is_quoted; line.size;) {
        struct span cell = cell_cut(&line, separator, &is_quoted);
        heading->width++;
        for (enum table_column column = 0; column < TABLE_COLUMNS; column++) {
            if (!is_named(cell, table_column_name(column)))
                continue;
            if (!heading->positions[column])
                needed += column <= TABLE_SYMBOLS;
            else if (column <= TABLE_SYMBOLS)
                heading->repeated = table_column_name(column);
            heading->positions[column] = heading->width;
        }
    }
    /* The other names are common words, so it takes all three of them. */
    return needed >= (heading->positions[TABLE_TIME] ? 2 : 3);
}

bool table_heading_parse(struct span line, struct table_heading *heading) {
    struct span stack = line, count = span_cut_last_word(&stack);
    /* A line of folded text could have frames of these names. */
    if (line.size > LONGEST_HEADING || !count.size || is_digit(count.data[0]) ||
        count.data[0] == '-')
        return false;
    for (const char *separator = "\t,;|"; *separator; separator++)
        if (parse_with(line, *separator, heading))
            return true;
    return false;
}

struct error *table_heading_check(const struct table_heading *heading) {
    for (enum table_column column = 0; column <= TABLE_SYMBOLS; column++)
        if (!heading->positions[column])
            return error_create("the table of allocations has no column %s; export "
                                "event_time_microseconds, size, ptr and symbols",
                                table_column_name(column));
    return heading->repeated
               ? error_create("the table has two columns named %s; keep one", heading->repeated)
               : NULL;
}

struct table_row table_heading_cut(const struct table_heading *heading, struct span line) {
    struct table_row row = {0};
    for (enum table_column column = 0; column < TABLE_COLUMNS; column++)
        row.cells[column] = SPAN("");
    for (size_t position = 1; line.size; position++) {
        bool is_quoted;
        struct span cell = cell_cut(&line, heading->separator, &is_quoted);
        row.width = cell.size ? position : row.width;
        for (enum table_column column = 0; column < TABLE_COLUMNS; column++) {
            if (heading->positions[column] != position)
                continue;
            row.cells[column] = cell;
            row.is_quoted[column] = is_quoted;
        }
    }
    return row;
}
