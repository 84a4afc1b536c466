#include "lib/formats/json_reader.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <yajl/yajl_parse.h>

#include "lib/formats/json_memory.h"

/* A call tree of 100,000 frames takes an object and an array for each. */
enum { MOST_NESTING = 200100, LONGEST_VALUE = 16 << 20, BLOCK_SIZE = 256 << 10 };

#define LARGEST_DOCUMENT (UINT64_C(2) << 30)

struct level {
    uint8_t role;
    bool is_array;
};

struct parser {
    const struct json_format *format;
    void *context;
    yajl_handle yajl;
    const struct json_rule *first_rules[JSON_MOST_ROLES + 1]; /* By the role they are within. */
    const struct json_rule *rule; /* The first for the key that was just read, or NULL. */
    VECTOR(struct level) levels;
    bool is_complete;

    uint64_t offset;     /* Of the piece that is being parsed. */
    uint64_t last_token; /* The offset at which YAJL last reported something. */
    uint64_t next_item;  /* Where an item would start, were there no blanks. */
    struct json_stop stop;
    struct error *error;
};

static const struct json_rule *find_rule(const struct parser *parser, struct span key) {
    int within = VECTOR_LAST(parser->levels).role;
    const struct json_rule *end = parser->format->rules + parser->format->rule_count;
    for (const struct json_rule *rule = parser->first_rules[within];
         rule && rule < end && rule->within == within; rule++)
        if (key.size && rule->key[0] == key.data[0] && span_equal(key, span_of(rule->key)))
            return rule;
    return NULL;
}

/* The role of the value that comes now, or -1 if it has the wrong type. */
static int find_role(const struct parser *parser, enum json_type type) {
    struct level level = VECTOR_LAST(parser->levels);
    const struct json_rule *first = level.is_array ? parser->first_rules[level.role] : parser->rule,
                           *end = parser->format->rules + parser->format->rule_count;
    if (!first || (type == JSON_NULL && !level.is_array))
        return JSON_SKIPPED;
    for (const struct json_rule *rule = first; rule < end && rule->within == level.role; rule++)
        if (rule->type == type && (rule == first || !rule->key || !strcmp(rule->key, first->key)))
            return rule->role;
    return parser->format->skips_other_types && !level.is_array ? JSON_SKIPPED : -1;
}

static void mark_token(struct parser *parser) {
    parser->last_token = parser->offset + yajl_get_bytes_consumed(parser->yajl);
}

static int take_value(struct parser *parser, enum json_type type, struct span text) {
    int role = find_role(parser, type);
    bool opens = type == JSON_OBJECT || type == JSON_ARRAY;
    mark_token(parser);
    parser->next_item = parser->last_token + !opens;
    if (role < 0) {
        parser->stop.cause = "a value has the wrong type";
        return false;
    }
    if (opens)
        *VECTOR_PUSH(parser->levels) =
            (struct level){.role = (uint8_t)role, .is_array = type == JSON_ARRAY};
    if (parser->levels.count > MOST_NESTING)
        parser->error = error_create("the JSON is nested deeper than the limit of 200,100 levels, "
                                     "which is a stack of 100,000 frames");
    else if (role != JSON_SKIPPED)
        parser->error = parser->format->take(parser->context, role, text);
    return !parser->error;
}

static int on_null(void *parser) {
    return take_value(parser, JSON_NULL, SPAN(""));
}

static int on_boolean(void *parser, int value) {
    return take_value(parser, JSON_BOOLEAN, value ? SPAN("true") : SPAN("false"));
}

static int on_number(void *parser, const char *digits, size_t size) {
    return take_value(parser, JSON_NUMBER, (struct span){digits, size});
}

static int on_string(void *parser, const unsigned char *text, size_t size) {
    return take_value(parser, JSON_STRING, (struct span){(const char *)text, size});
}

static int on_object(void *parser) {
    return take_value(parser, JSON_OBJECT, SPAN(""));
}

static int on_array(void *parser) {
    return take_value(parser, JSON_ARRAY, SPAN(""));
}

static int on_key(void *context, const unsigned char *key, size_t size) {
    struct parser *parser = context;
    mark_token(parser);
    parser->rule = find_rule(parser, (struct span){(const char *)key, size});
    return true;
}

static int on_close(void *context) {
    struct parser *parser = context;
    int role = parser->levels.items[--parser->levels.count].role;
    mark_token(parser);
    parser->next_item = parser->last_token + 1;
    parser->is_complete = parser->levels.count == 1;
    if (role != JSON_SKIPPED && parser->format->close)
        parser->format->close(parser->context, role);
    return true;
}

static void parser_init(struct parser *parser, const struct json_format *format, void *context) {
    static const yajl_callbacks callbacks = {
        .yajl_null = on_null,
        .yajl_boolean = on_boolean,
        .yajl_number = on_number,
        .yajl_string = on_string,
        .yajl_start_map = on_object,
        .yajl_map_key = on_key,
        .yajl_end_map = on_close,
        .yajl_start_array = on_array,
        .yajl_end_array = on_close,
    };
    yajl_alloc_funcs allocator = json_allocator();
    *parser = (struct parser){.format = format, .context = context, .next_item = UINT64_MAX};
    parser->yajl = yajl_alloc(&callbacks, &allocator, parser);
    /* Names are any bytes, as in every other format. */
    yajl_config(parser->yajl, yajl_dont_validate_strings, 1);
    for (size_t i = format->rule_count; i--;)
        parser->first_rules[format->rules[i].within] = &format->rules[i];
    *VECTOR_PUSH(parser->levels) = (struct level){.role = JSON_DOCUMENT, .is_array = true};
}

static void parser_deinit(struct parser *parser) {
    yajl_free(parser->yajl);
    free(parser->levels.items);
}

/* Returns whether to go on. */
static bool parse(struct parser *parser, struct span piece) {
    if (yajl_parse(parser->yajl, (const unsigned char *)piece.data, piece.size) == yajl_status_ok) {
        parser->offset += piece.size;
        return true;
    }
    parser->offset += MIN(yajl_get_bytes_consumed(parser->yajl), piece.size);
    if (!parser->stop.cause)
        parser->stop.cause =
            parser->is_complete ? "more text follows the JSON" : "the JSON is not valid";
    return false;
}

/* The start of TEXT, up to the first byte after LEAST that an item could follow. */
static struct span up_to_item(struct span text, size_t least) {
    for (size_t at = least; at < text.size; at++)
        if (text.data[at] == ',' || text.data[at] == '[')
            return span_head(text, at + 1);
    return text;
}

/*
 * YAJL gets the text in pieces, so that the fast path can be offered what follows each. YAJL is in
 * the same state before and after whole items, and does not miss them. The pieces grow while the
 * fast path takes nothing, and so they do within a long string, which YAJL scans anew each time.
 */
static bool parse_block(struct parser *parser, struct span block) {
    if (!parser->format->take_items)
        return parse(parser, block);
    for (size_t misses = 0; block.size; misses++) {
        size_t unfinished = parser->offset - parser->last_token;
        struct span piece = up_to_item(block, MAX(misses * misses / 64, unfinished));
        if (!parse(parser, piece))
            return false;
        block = span_skip(block, piece.size);
        struct level level = VECTOR_LAST(parser->levels);
        bool is_after_mark = span_last(piece) == ',' || span_last(piece) == '[';
        if (!level.is_array || parser->next_item != parser->offset || !is_after_mark)
            continue;
        size_t taken = parser->format->take_items(parser->context, level.role, block);
        block = span_skip(block, taken);
        parser->last_token = parser->offset += taken;
        misses = taken ? 0 : misses;
    }
    return true;
}

static struct error *too_large(void) {
    return error_create("the JSON is larger than the limit of 2 GiB; profile for a shorter time");
}

static struct error *parse_input(struct parser *parser, struct input *input) {
    if (input_size(input) > LARGEST_DOCUMENT)
        return too_large();
    for (;;) {
        size_t unfinished = parser->offset - parser->last_token;
        if (unfinished > LONGEST_VALUE)
            return error_create("a value in the JSON is longer than the limit of 16 MiB");
        if (parser->offset > LARGEST_DOCUMENT)
            return too_large();
        struct span block =
            input_peek(input, MAX(BLOCK_SIZE, MIN(unfinished, LONGEST_VALUE + 1 - unfinished)));
        if (!block.size || !parse_block(parser, block))
            return parser->error;
        input_skip(input, block.size);
        input_show_progress(input);
    }
}

struct error *json_read(struct input *input, const struct json_format *format, void *context,
                        struct json_stop *stop) {
    struct parser parser;
    parser_init(&parser, format, context);
    struct error *error = parse_input(&parser, input);
    *stop = (struct json_stop){.cause = parser.stop.cause, .offset = parser.offset};
    if (!stop->cause && !parser.is_complete)
        *stop = (struct json_stop){"the JSON is cut off", parser.offset, .is_cut = true};
    parser_deinit(&parser);
    return error;
}

bool json_read_text(struct span text, const struct json_format *format, void *context) {
    struct parser parser;
    parser_init(&parser, format, context);
    bool is_whole = parse(&parser, text) && parser.is_complete;
    error_destroy(parser.error);
    parser_deinit(&parser);
    return is_whole;
}

static struct error *note_role(void *roles, int role, struct span text) {
    (void)text;
    *(uint64_t *)roles |= JSON_BIT(role);
    return NULL;
}

uint64_t json_survey(struct span start, const struct json_format *format) {
    struct json_format survey = {.rules = format->rules,
                                 .rule_count = format->rule_count,
                                 .take = note_role,
                                 .skips_other_types = format->skips_other_types};
    uint64_t roles = 0;
    json_read_text(start, &survey, &roles);
    return roles;
}

long double json_number(struct span digits) {
    uint64_t whole;
    if (span_to_decimal(digits, &whole))
        return whole;
    char *text = xstrndup(digits.data, digits.size);
    long double value = strtold(text, NULL);
    free(text);
    return value;
}

uint32_t json_index(struct span digits) {
    uint64_t whole;
    if (span_to_decimal(digits, &whole))
        return (uint32_t)MIN(whole, UINT32_MAX);
    long double value = json_number(digits);
    return value >= 0 && value < UINT32_MAX && value == floorl(value) ? (uint32_t)value
                                                                      : UINT32_MAX;
}

struct error *json_report_stop(const struct json_stop *stop, bool is_usable,
                               const struct input *input) {
    if (stop->cause && !is_usable)
        return error_create("offset %" PRIu64 ": %s, and what came before gives no samples; save "
                            "or copy the profile again",
                            stop->offset, stop->cause);
    if (stop->cause)
        messages_warn(input->messages, "%s: offset %" PRIu64 ": %s; kept what came before",
                      input->name, stop->offset, stop->cause);
    return NULL;
}
