#include "collapse/readers/svg/description.h"

#include <math.h>
#include <stdlib.h>
#include <yajl/yajl_tree.h>
#define ZLIB_CONST
#include <zlib.h>

#include "collapse/symbols/dwarf/numbers.h"
#include "lib/formats/graph_data.h"

enum { LABELS_A_NAME = 3, DEEPEST_JSON = 8, UNPACK_STEP = 1 << 20, GZIP_ONLY = 16 + MAX_WBITS };

struct error *graph_damage_error(void) {
    return error_create("the data in this graph is damaged; get the file again, as flame wrote it");
}

static bool decode_base64(struct buffer *out, struct span text) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    unsigned bits = 0, count = 0;
    for (size_t i = 0; i < text.size; i++) {
        const char *digit = span_find((struct span){digits, sizeof digits - 1}, text.data[i]);
        if (!digit)
            return false;
        bits = bits << 6 | (unsigned)(digit - digits);
        if ((count += 6) >= 8)
            buffer_add_char(out, (char)(bits >> (count -= 8)));
    }
    return true;
}

bool attribute_unpack(struct buffer *out, struct span attribute) {
    struct buffer packed = {0};
    int status = decode_base64(&packed, attribute) ? Z_OK : Z_DATA_ERROR;
    z_stream stream = {.next_in = (const Bytef *)packed.data, .avail_in = (uInt)packed.size};
    if (inflateInit2(&stream, GZIP_ONLY) != Z_OK)
        out_of_memory();
    while (status == Z_OK && out->size < LARGEST_GRAPH) {
        stream.next_out = (Bytef *)buffer_reserve(out, UNPACK_STEP);
        stream.avail_out = UNPACK_STEP;
        status = MEMORY_CHECKED(inflate(&stream, Z_NO_FLUSH));
        out->size += UNPACK_STEP - stream.avail_out;
    }
    inflateEnd(&stream);
    buffer_deinit(&packed);
    return status == Z_STREAM_END;
}

void description_deinit(struct description *description) {
    for (size_t i = 0; i < description->values.count; i++)
        header_deinit(&description->values.items[i].header);
    free(description->values.items);
    free(description->names.items);
    arena_deinit(&description->text);
}

static double number_at(yajl_val object, const char *key) {
    yajl_val value = yajl_tree_get(object, (const char *[]){key, NULL}, yajl_t_number);
    return value && value->u.number.d >= 0 && value->u.number.d < 1e30 ? value->u.number.d : 0;
}

static bool is_set(yajl_val object, const char *key) {
    return number_at(object, key) > 0;
}

static struct span text_at(yajl_val object, const char *key) {
    yajl_val value = yajl_tree_get(object, (const char *[]){key, NULL}, yajl_t_string);
    return span_of(value ? value->u.string : "");
}

static struct embedded_value *add_value(struct description *description) {
    *VECTOR_PUSH(description->values) = (struct embedded_value){0};
    return &VECTOR_LAST(description->values);
}

/* It has weights only as doubles, and for a unit only the word that its titles show. */
static struct error *read_first_version(struct description *description, yajl_val json) {
    double unit = number_at(json, "unit"), after = number_at(json, "after"),
           before = number_at(json, "before");
    if (MAX(unit, MAX(after, before)) >= 0x1p53)
        return error_create("this graph of flamekit 0.1 does not hold such large counts exactly");
    description->is_first_version = true;
    struct embedded_value *value = add_value(description);
    value->unit = (weight_t)roundl((long double)unit * WEIGHT_ONE);
    if (!value->unit ||
        __builtin_mul_overflow(value->unit, (uint64_t)after, &value->totals[AFTER]) ||
        __builtin_mul_overflow(value->unit, (uint64_t)before, &value->totals[BEFORE]))
        return graph_damage_error();
    struct span name = text_at(json, "countName");
    bool is_unit = name.size && number_at(json, "factor") == 1 &&
                   !span_equal(name, SPAN("samples")) && span_all(name, is_letter);
    return is_unit ? measure_add_unit(&value->header.measure, name) : NULL;
}

static struct error *read_value(struct description *description, yajl_val json) {
    struct embedded_value *value = add_value(description);
    if (!weight_parse(text_at(json, "exactUnit"), &value->unit) || !value->unit ||
        !weight_parse(text_at(json, "exactAfter"), &value->totals[AFTER]) ||
        !weight_parse(text_at(json, "exactBefore"), &value->totals[BEFORE]))
        return graph_damage_error();
    return header_add_line(&value->header, span_trim(text_at(json, "header")));
}

static struct error *read_several_values(struct description *description, yajl_val json) {
    yajl_val list = yajl_tree_get(json, (const char *[]){"values", NULL}, yajl_t_array);
    if (!list || list->u.array.len < 2 || list->u.array.len > MAX_COLUMNS ||
        description->is_differential)
        return graph_damage_error();
    for (size_t i = 0; i < list->u.array.len; i++) {
        TRY(read_value(description, list->u.array.values[i]));
        /* Stacks of no event would be added to those of whichever is chosen. */
        struct measure *measure = &VECTOR_LAST(description->values).header.measure;
        if (!measure->event)
            measure_add_event(measure, SPAN(UNNAMED_VALUE));
    }
    return NULL;
}

static struct error *read_settings(struct description *description, yajl_val json) {
    description->is_differential = is_set(json, "differential");
    description->is_reversed = is_set(json, "reverse");
    description->is_chart = is_set(json, "chart");
    description->has_timeline = yajl_tree_get(json, (const char *[]){"timeline", NULL}, yajl_t_any);
    description->left_out = (uint64_t)MIN(number_at(json, "leftOut"), 1e18);
    if (number_at(json, "version") > GRAPH_VERSION_OF_SEVERAL_VALUES)
        return error_create("this graph is from a newer flamekit; fold it with that one");
    if (!is_set(json, "version"))
        return read_first_version(description, json);
    return number_at(json, "version") > GRAPH_VERSION_OF_ONE_VALUE
               ? read_several_values(description, json)
               : read_value(description, json);
}

/* The lines of all names come first, and then each one's tag and colours. */
static bool read_names(struct description *description, yajl_val json, struct span rest) {
    size_t count = (size_t)MIN(number_at(json, "names"), LARGEST_GRAPH);
    bool has_places = is_set(json, "hasPlaces");
    bool has_two_colors = is_set(json, "showsWakers") || is_set(json, "showsWaits");
    struct span lines = rest;
    for (size_t i = 0; i < count * (LABELS_A_NAME + 2U * has_places); i++, span_cut(&rest, '\n'))
        if (!rest.size)
            return false;
    struct cursor numbers = {.rest = rest};
    struct buffer name = {0};
    for (size_t id = 0; id < count && !numbers.failed; id++, name.size = 0) {
        struct span function = span_cut(&lines, '\n');
        for (int label = 1; label < LABELS_A_NAME; label++)
            span_cut(&lines, '\n');
        buffer_add(&name, has_places ? span_cut(&lines, '\n') : SPAN(""));
        buffer_add(&name, function);
        buffer_add(&name, has_places ? span_cut(&lines, '\n') : SPAN(""));
        uint64_t tag = cursor_uleb(&numbers);
        for (int color = 0; color <= has_two_colors; color++)
            cursor_uleb(&numbers);
        if (tag)
            buffer_printf(&name, "_[%c]", (char)tag);
        numbers.failed |=
            (tag && !is_letter((char)tag) && tag != '.') || span_find(buffer_span(&name), ';');
        *VECTOR_PUSH(description->names) =
            (struct span){arena_copy(&description->text, name.data, name.size), name.size};
    }
    buffer_deinit(&name);
    return !numbers.failed;
}

/* YAJL frees a tree by recursion. */
static bool is_shallow(struct span json) {
    long depth = 0;
    bool is_quoted = false;
    for (size_t at = 0; at < json.size && depth <= DEEPEST_JSON; at++) {
        char c = json.data[at];
        is_quoted ^= c == '"';
        at += c == '\\';
        depth += is_quoted ? 0 : (c == '[' || c == '{') - (c == ']' || c == '}');
    }
    return depth <= DEEPEST_JSON;
}

struct error *description_init(struct description *description, struct span attribute) {
    *description = (struct description){0};
    struct buffer bytes = {0};
    bool is_whole = attribute_unpack(&bytes, attribute);
    struct span rest = buffer_span(&bytes), line = span_cut(&rest, '\n');
    char *text = xstrndup(line.data, line.size);
    yajl_val json =
        is_whole && is_shallow(line) ? MEMORY_CHECKED(yajl_tree_parse(text, NULL, 0)) : NULL;
    struct error *error = json ? read_settings(description, json) : graph_damage_error();
    if (!error && !read_names(description, json, rest))
        error = graph_damage_error();
    yajl_tree_free(json);
    free(text);
    buffer_deinit(&bytes);
    return error;
}
