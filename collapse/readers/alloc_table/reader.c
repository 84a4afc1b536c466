#include "collapse/readers/alloc_table/reader.h"

#include <inttypes.h>
#include <stdlib.h>

#include "collapse/heap/block_log.h"
#include "collapse/heap/sites.h"
#include "collapse/readers/alloc_table/cells.h"
#include "collapse/readers/alloc_table/heading.h"
#include "lib/io/chunks.h"
#include "lib/profile/profile.h"

enum { MOST_TITLE_LINES = 20, LONGEST_QUOTE = 40 };

/* Microseconds below this, in 2001, count from something other than 1970. */
#define EARLIEST_DATE (UINT64_C(1000000000) * SECOND)

struct table_reader {
    struct collector *collector;
    struct input *input;
    struct line_reader lines;
    struct table_heading heading;
    struct cell_clock clock;
    struct block_log log;
    struct heap_sites sites;

    /* Each distinct cell of symbols is parsed once. */
    struct names arrays;
    id_list array_sites;
    struct buffer names;
    id_list stack;

    struct names values[TABLE_COLUMNS]; /* Of the columns that a table may lack. */
    struct damage damage;
    uint64_t blockless_rows;
    uint64_t allocations;
    uint64_t stackless_allocations;
};

bool alloc_table_recognise(struct span start, bool whole) {
    (void)whole;
    struct table_heading heading;
    for (size_t titles = 0; start.size && titles <= MOST_TITLE_LINES;) {
        struct span line = span_cut(&start, '\n');
        if (table_heading_parse(line, &heading))
            return true;
        titles += span_trim(line).size > 0;
    }
    return false;
}

static struct error *add_array(struct table_reader *reader, struct span cell) {
    reader->stack.count = 0;
    for (struct span rest = buffer_span(&reader->names); rest.size;) {
        if (reader->stack.count == MAX_FRAMES)
            return profile_depth_error();
        rest.size--;
        const char *before = span_find_last(rest, '\0');
        struct span name = before ? span_between(before + 1, span_end(rest)) : rest;
        rest.size -= name.size;
        *VECTOR_PUSH(reader->stack) = locations_add_frame(collector_locations(reader->collector),
                                                          (struct raw_frame){.function = name});
    }
    struct sample sample = {.stack = reader->stack.items, .depth = (uint32_t)reader->stack.count};
    names_intern(&reader->arrays, cell);
    *VECTOR_PUSH(reader->array_sites) = heap_sites_intern(&reader->sites, &sample);
    return NULL;
}

/* Leaves *SITE alone if the cell is no array. */
static struct error *find_site(struct table_reader *reader, const struct table_row *row,
                               uint32_t *site) {
    struct span cell = row->cells[TABLE_SYMBOLS];
    bool has_stack = !span_equal(cell, SPAN("[]"));
    cell = has_stack ? cell : SPAN("['']");
    uint32_t id = names_find(&reader->arrays, cell);
    if (id == NO_ID) {
        if (!cell_to_names(cell, row->is_quoted[TABLE_SYMBOLS], &reader->names))
            return NULL;
        id = names_count(&reader->arrays);
        TRY(add_array(reader, cell));
    }
    *site = reader->array_sites.items[id];
    reader->allocations++;
    reader->stackless_allocations += !has_stack;
    return NULL;
}

static struct error *skip_row(struct table_reader *reader, const char *cause) {
    damage_add(&reader->damage, reader->lines.number, cause);
    return NULL;
}

/* A number in another spelling is an error, as the rows that remain would give a wrong heap. */
static struct error *refuse_cell(struct table_reader *reader, const struct table_row *row,
                                 enum table_column column) {
    static const char *const forms[] = {
        [TABLE_TIME] = "whole microseconds, or a time such as 2025-09-04 11:56:00.000100",
        [TABLE_SIZE] = "whole bytes in plain digits, with a minus for a free",
        [TABLE_POINTER] = "all of its digits, in decimal or hexadecimal",
    };
    struct span cell = row->cells[column];
    bool has_digit = false;
    for (size_t i = 0; i < cell.size; i++)
        has_digit |= is_digit(cell.data[i]);
    if (!has_digit || row->width < 3 || reader->lines.unfinished)
        return skip_row(reader, "the row lacks a time, a size or a pointer");
    return error_create("cannot read '%.*s' as %s; write %s",
                        SPAN_ARGS(span_head(cell, LONGEST_QUOTE)), table_column_name(column),
                        forms[column]);
}

/* The second row of TSVWithNamesAndTypes, or the heading of a table that was appended. */
static struct error *read_other_row(struct table_reader *reader, const struct table_row *row,
                                    struct span line) {
    struct table_heading heading;
    if (span_starts(row->cells[TABLE_SYMBOLS], SPAN("Array(")))
        return NULL;
    if (!table_heading_parse(line, &heading))
        return refuse_cell(reader, row, TABLE_TIME);
    reader->heading = heading;
    return table_heading_check(&heading);
}

static uint32_t see_value(struct table_reader *reader, const struct table_row *row,
                          enum table_column column) {
    return row->cells[column].size ? names_intern(&reader->values[column], row->cells[column])
                                   : NO_ID;
}

static struct error *read_row(struct table_reader *reader, struct span line) {
    struct table_row row = table_heading_cut(&reader->heading, line);
    struct block_event event = {.site = NO_ID};
    bool is_free;
    if (!row.width)
        return NULL;
    if (reader->lines.unfinished &&
        (input_is_cut(reader->input) || row.width < reader->heading.width))
        return skip_row(reader, "the row is cut off");
    if (!cell_to_time(row.cells[TABLE_TIME], &reader->clock, &event.time))
        return read_other_row(reader, &row, line);
    if (row.width > reader->heading.width)
        return skip_row(reader, "the row has more cells than the heading");
    if (!cell_to_size(row.cells[TABLE_SIZE], &event.bytes, &is_free))
        return refuse_cell(reader, &row, TABLE_SIZE);
    if (!cell_to_pointer(row.cells[TABLE_POINTER], &event.pointer))
        return refuse_cell(reader, &row, TABLE_POINTER);
    if (!event.bytes || !event.pointer) {
        reader->blockless_rows++;
        return NULL;
    }
    if (!is_free)
        TRY(find_site(reader, &row, &event.site));
    if (!is_free && event.site == NO_ID)
        return skip_row(reader, "symbols is not a whole array such as ['leaf','main']");
    event.thread = see_value(reader, &row, TABLE_THREAD);
    see_value(reader, &row, TABLE_TYPE);
    see_value(reader, &row, TABLE_HOST);
    return block_log_add(&reader->log, event);
}

static struct error *read_rows(struct table_reader *reader) {
    struct span line;
    do {
        if (!line_reader_next(&reader->lines, &line))
            return reader->lines.number
                       ? error_create("no row names the columns event_time_microseconds, size, ptr "
                                      "and symbols; export with FORMAT TSVWithNames")
                       : NULL;
    } while (!table_heading_parse(line, &reader->heading));
    TRY(table_heading_check(&reader->heading));
    while (line_reader_next(&reader->lines, &line))
        TRY(error_at_line(read_row(reader, line), reader->lines.number));
    if (reader->damage.count && !reader->allocations)
        return error_at_line(error_create("%s", reader->damage.cause), reader->damage.first);
    return NULL;
}

static void report(const struct table_reader *reader) {
    struct messages *messages = reader->input->messages;
    const char *name = reader->input->name;
    damage_report_lines(&reader->damage, messages, name);
    for (enum table_column column = TABLE_TYPE; column <= TABLE_HOST; column++)
        if (names_count(&reader->values[column]) > 1)
            messages_warn(messages,
                          "%s: rows that differ in %s were taken for one heap; export one", name,
                          table_column_name(column));
    if (reader->blockless_rows)
        messages_note(messages, "%s: left out %" PRIu64 " row%s whose size or ptr is 0", name,
                      reader->blockless_rows, plural(reader->blockless_rows));
    if (reader->stackless_allocations)
        messages_doubt(messages, name, (struct doubt){DOUBT_OTHER},
                       "%" PRIu64 " of %" PRIu64 " allocations have no symbols; ClickHouse "
                       "fills them in if trace_log's <symbolize> is true",
                       reader->stackless_allocations, reader->allocations);
}

/* A date with no zone is local, as those of --time are. */
static void set_date(const struct table_reader *reader) {
    uint64_t time = reader->log.last_time, date = time;
    if (reader->clock.lacks_zone) {
        struct tm fields;
        gmtime_r(&(time_t){(time_t)(time / SECOND)}, &fields);
        fields.tm_isdst = -1;
        date = (uint64_t)mktime(&fields) * SECOND + time % SECOND;
    }
    if (time >= EARLIEST_DATE)
        collector_set_date(reader->collector, (struct clock_reading){.time = time, .date = date});
}

static struct error *replay(struct table_reader *reader) {
    struct heap_source source = {.describe = heap_sites_describe,
                                 .context = &reader->sites,
                                 .unit = "bytes",
                                 .has_calls = true,
                                 .has_temporary = true};
    report(reader);
    set_date(reader);
    struct heap *heap;
    struct error *error = heap_create(&heap, reader->collector, &source);
    if (!error)
        error = block_log_finish(&reader->log, heap, reader->input);
    heap_destroy(heap);
    return error;
}

struct error *alloc_table_read(struct input *input, struct collector *collector) {
    struct table_reader reader = {
        .collector = collector, .input = input, .lines.chunker.input = input};
    struct error *error = read_rows(&reader), *too_long = line_reader_finish(&reader.lines);
    if (too_long) {
        error_destroy(error);
        error = too_long;
    }
    if (!error)
        error = replay(&reader);
    block_log_deinit(&reader.log);
    heap_sites_deinit(&reader.sites);
    names_deinit(&reader.arrays);
    for (enum table_column column = 0; column < TABLE_COLUMNS; column++)
        names_deinit(&reader.values[column]);
    buffer_deinit(&reader.names);
    free(reader.array_sites.items);
    free(reader.stack.items);
    return error;
}
