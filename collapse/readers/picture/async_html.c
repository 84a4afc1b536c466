#include "collapse/readers/picture/async_html.h"

#include <stdlib.h>

#include "collapse/readers/picture/boxes.h"
#include "lib/io/chunks.h"

/* The low bits of a key are the frame's type, which gives only its colour. */
enum { TYPE_BITS = 3, MOST_NUMBERS = 7 };

enum part { PART_PAGE, PART_NAMES, PART_BOXES, PART_END };

struct reader {
    struct picture picture;
    enum part part;
    id_list pool;       /* From version 3 on, boxes give their names as positions in this. */
    struct buffer name; /* The last one, whose start the next may share. */
    struct buffer text;
    uint64_t level, left, width; /* Those of the last box, which the next is told from. */
};

bool async_html_recognise(struct span start, bool whole) {
    (void)whole;
    return span_starts(span_trim_start(start), SPAN("<")) &&
           span_search(start, SPAN("const levels = Array(")) &&
           (span_search(start, SPAN("function f(level, left, width, type, title")) ||
            span_search(start, SPAN("function f(key, level, left, width")));
}

/* Removes a string in single quotes, and leaves what it says in TEXT. */
static bool cut_string(struct span *rest, struct buffer *text) {
    const char *last = span_find_last(*rest, '\'');
    if (!span_eat(rest, SPAN("'")) || last < rest->data)
        return false;
    text->size = 0;
    for (const char *at = rest->data; at < last; at++) {
        at += at[0] == '\\' && at + 1 < last && (at[1] == '\\' || at[1] == '\'');
        buffer_add_char(text, *at);
    }
    *rest = span_between(last + 1, span_end(*rest));
    return true;
}

/* In all names but the first, the first character says how many bytes the one before lends. */
static bool add_name(struct reader *reader, struct span line) {
    if (!cut_string(&line, &reader->text) || !reader->text.size)
        return false;
    struct span packed = buffer_span(&reader->text);
    if (reader->pool.count) {
        size_t shared = (size_t)(packed.data[0] - ' ');
        if (shared > reader->name.size)
            return false;
        reader->name.size = shared;
        packed = span_skip(packed, 1);
    }
    buffer_add(&reader->name, packed);
    *VECTOR_PUSH(reader->pool) = names_intern(&reader->picture.names, buffer_span(&reader->name));
    return true;
}

/* Removes numbers up to a string or the end, and returns how many. They wrap, as a step left does.
 */
static size_t cut_numbers(struct span *arguments, uint64_t numbers[MOST_NUMBERS]) {
    size_t count = 0;
    for (; count < MOST_NUMBERS; count++) {
        struct span rest = *arguments, word = span_cut(&rest, ',');
        bool is_negative = span_eat(&word, SPAN("-"));
        if (!span_to_decimal(word, &numbers[count]))
            break;
        numbers[count] = is_negative ? -numbers[count] : numbers[count];
        *arguments = rest;
    }
    return count;
}

/* Version 2 has `f(LEVEL,LEFT,WIDTH,TYPE,'NAME')`. Returns the name, or NO_ID. */
static uint32_t parse_named_box(struct reader *reader, char call, struct span arguments) {
    uint64_t numbers[MOST_NUMBERS];
    if (call != 'f' || cut_numbers(&arguments, numbers) != 4 ||
        !cut_string(&arguments, &reader->text))
        return NO_ID;
    reader->level = numbers[0];
    reader->left = numbers[1];
    reader->width = numbers[2];
    return names_intern(&reader->picture.names, buffer_span(&reader->text));
}

/*
 * Later ones have `f(KEY,LEVEL,STEP,WIDTH)`, `u(KEY,WIDTH)` for a box on the last, and
 * `n(KEY,WIDTH)` for one next to it. A width that is the same as the last is left out.
 */
static uint32_t parse_keyed_box(struct reader *reader, char call, struct span arguments) {
    uint64_t numbers[MOST_NUMBERS];
    size_t count = cut_numbers(&arguments, numbers), width_at = call == 'f' ? 3 : 1;
    if (arguments.size || count < width_at || numbers[0] >> TYPE_BITS >= reader->pool.count)
        return NO_ID;
    reader->level = call == 'f' ? numbers[1] : reader->level + (call == 'u');
    reader->left += call == 'f' ? numbers[2] : call == 'n' ? reader->width : 0;
    if (count > width_at)
        reader->width = numbers[width_at];
    return reader->pool.items[numbers[0] >> TYPE_BITS];
}

static struct error *damage_error(void) {
    return error_create("the graph's data is cut off or damaged; save or copy it again");
}

static bool is_box(struct span line) {
    return line.size > 2 && span_find(SPAN("fun"), line.data[0]) && line.data[1] == '(' &&
           is_digit(line.data[2]);
}

static struct error *add_box(struct reader *reader, struct span line) {
    struct span arguments = span_skip(line, 2);
    uint64_t deepest = reader->picture.boxes.count ? reader->level + 1 : 0;
    if (!span_eat_end(&arguments, SPAN(")")))
        return damage_error();
    uint32_t name = reader->pool.count ? parse_keyed_box(reader, line.data[0], arguments)
                                       : parse_named_box(reader, line.data[0], arguments);
    if (name == NO_ID || reader->level > deepest)
        return damage_error();
    weight_t left = weight_of(reader->left), width = weight_of(reader->width);
    reader->part = PART_BOXES;
    return picture_add(&reader->picture, (struct box){.row = reader->level,
                                                      .left = left,
                                                      .right = left + width,
                                                      .count = width,
                                                      .name = name});
}

/* Older pages say "samples" of any count, and give the true unit only in the default heading. */
static void parse_page(struct reader *reader, struct span line) {
    struct picture *picture = &reader->picture;
    if (span_eat(&line, SPAN("const units = '"))) {
        struct span word = span_cut(&line, '\'');
        if (!span_equal(word, SPAN("total")))
            picture_set_unit(picture, word);
    }
    if (span_ends(line, SPAN(" profile (bytes)</h1>")))
        picture->unit = "bytes";
    if (span_ends(line, SPAN(" profile (ns)</h1>")))
        picture->unit = "ns";
    picture->is_reversed |= span_ends(line, SPAN(" reverse = true;"));
    picture->hangs |= span_ends(line, SPAN(" inverted = true;"));
    if (span_equal(line, SPAN("const cpool = [")))
        reader->part = PART_NAMES;
}

static struct error *parse_line(struct reader *reader, struct span line) {
    if (!line.size)
        return NULL;
    if (reader->part == PART_NAMES) {
        if (span_equal(line, SPAN("];")))
            reader->part = PART_PAGE;
        else if (!add_name(reader, line))
            return damage_error();
    } else if (is_box(line)) {
        return add_box(reader, line);
    } else if (span_starts(line, SPAN("d="))) {
        reader->picture.is_differential = true;
    } else if (reader->part == PART_BOXES) {
        if (!span_starts(line, SPAN("render(")) && !span_starts(line, SPAN("search(")))
            return damage_error();
        reader->part = PART_END;
    } else {
        parse_page(reader, line);
    }
    return NULL;
}

struct error *async_html_read(struct input *input, struct collector *collector) {
    struct reader reader = {0};
    struct line_reader lines = {.chunker.input = input};
    struct error *error = NULL;
    for (struct span line; !error && line_reader_next(&lines, &line);)
        error = error_at_line(parse_line(&reader, span_trim(line)), lines.number);
    struct error *too_long = line_reader_finish(&lines);
    if (error)
        error_destroy(too_long);
    else
        error = too_long                  ? too_long
                : reader.part != PART_END ? damage_error()
                                          : picture_collect(&reader.picture, input, collector);
    picture_deinit(&reader.picture);
    buffer_deinit(&reader.name);
    buffer_deinit(&reader.text);
    free(reader.pool.items);
    return error;
}
