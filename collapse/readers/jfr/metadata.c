#include "collapse/readers/jfr/metadata.h"

#include <stdlib.h>

#include "lib/profile/timestamp.h"

#define BAD_METADATA "a chunk's list of types is damaged"

struct meaning {
    const char *name;
    uint32_t value;
};

/* Of two fields with one role in a type, only the first has it. */
static const struct meaning roles[] = {
    {"startTime", ROLE_START_TIME},
    {"eventThread", ROLE_THREAD},
    {"sampledThread", ROLE_THREAD},
    {"thread", ROLE_SUBJECT},
    {"stackTrace", ROLE_STACK},
    {"state", ROLE_STATE},
    {"duration", ROLE_DURATION},
    {"samplingPeriod", ROLE_DURATION},
    {"weight", ROLE_AMOUNT},
    {"allocationSize", ROLE_AMOUNT},
    {"size", ROLE_AMOUNT},
    {"samples", ROLE_AMOUNT},
    {"samplesCount", ROLE_AMOUNT},
    {"allocated", ROLE_AMOUNT},
    {"lostSamples", ROLE_AMOUNT},
    {"bytesRead", ROLE_AMOUNT},
    {"bytesWritten", ROLE_AMOUNT},
    {"address", ROLE_ADDRESS},
    {"tlabSize", ROLE_TLAB_SIZE},
    {"timeSpan", ROLE_TIME_SPAN},
    {"objectClass", ROLE_CLASS},
    {"monitorClass", ROLE_CLASS},
    {"parkedClass", ROLE_CLASS},
    {"thrownClass", ROLE_CLASS},
    {"truncated", ROLE_TRUNCATED},
    {"frames", ROLE_FRAMES},
    {"method", ROLE_METHOD},
    {"lineNumber", ROLE_LINE},
    {"type", ROLE_TYPE},
    {"name", ROLE_NAME},
    {"javaName", ROLE_NAME},
    {"value", ROLE_VALUE},
    {"package", ROLE_PACKAGE},
    {"module", ROLE_MODULE},
    {"osName", ROLE_OS_NAME},
    {"osThreadId", ROLE_OS_ID},
    {"pid", ROLE_OS_ID},
    {"javaThreadId", ROLE_JAVA_ID},
    {"id", ROLE_TYPE_ID},
    {NULL, ROLE_NONE},
};

static const struct meaning forms[] = {
    {"long", FORM_LONG},     {"int", FORM_INT},
    {"short", FORM_INT},     {"char", FORM_INT},
    {"byte", FORM_BYTE},     {"boolean", FORM_BYTE},
    {"float", FORM_FLOAT},   {"java.lang.String", FORM_STRING},
    {"double", FORM_DOUBLE}, {NULL, FORM_FIELDS},
};

static const struct meaning units[] = {{"NANOSECONDS", 1},
                                       {"MICROSECONDS", MICROSECOND},
                                       {"MILLISECONDS", MILLISECOND},
                                       {"SECONDS", SECOND},
                                       {NULL, 0}};

static uint32_t meaning_of(const struct meaning *table, struct span name) {
    while (table->name && !span_equal(name, span_of(table->name)))
        table++;
    return table->value;
}

/* The metadata is a tree of elements, whose names and attributes are in a list of strings. */
struct parser {
    struct jfr_metadata *metadata;
    struct jfr_cursor cursor;
    VECTOR(size_t) text_ends;
    VECTOR(uint64_t) field_types; /* The id in the file, for each field. */
};

struct element {
    struct span kind;
    struct span name;
    struct span id; /* A type's own, or that of a field's type. */
    struct span value;
    bool is_key;
    bool is_array;
    uint32_t children_left;
};

static struct span take_text(struct parser *parser) {
    uint64_t index = jfr_number(&parser->cursor);
    if (index >= parser->text_ends.count) {
        jfr_fail(&parser->cursor);
        return SPAN("");
    }
    struct span texts = buffer_span(&parser->metadata->texts);
    return span_skip(span_head(texts, parser->text_ends.items[index]),
                     index ? parser->text_ends.items[index - 1] : 0);
}

static struct element take_element(struct parser *parser) {
    struct element element = {
        .kind = take_text(parser), .name = SPAN(""), .id = SPAN(""), .value = SPAN("")};
    for (uint32_t left = jfr_count(&parser->cursor); left; left--) {
        struct span key = take_text(parser), value = take_text(parser);
        if (span_equal(key, SPAN("name")))
            element.name = value;
        else if (span_equal(key, SPAN("id")) || span_equal(key, SPAN("class")))
            element.id = value;
        else if (span_equal(key, SPAN("value")))
            element.value = value;
        else if (span_equal(key, SPAN("constantPool")))
            element.is_key = span_equal(value, SPAN("true"));
        else if (span_equal(key, SPAN("dimension")))
            element.is_array = !span_equal(value, SPAN("0"));
    }
    element.children_left = jfr_count(&parser->cursor);
    return element;
}

static uint64_t id_of(struct parser *parser, const struct element *element) {
    uint64_t id = 0;
    if (element->id.size > 20 || !span_to_decimal(element->id, &id))
        jfr_fail(&parser->cursor);
    return id;
}

static void add_type(struct parser *parser, const struct element *element) {
    struct jfr_metadata *metadata = parser->metadata;
    if (id_map_intern(&metadata->ids, id_of(parser, element)) != metadata->types.count)
        jfr_fail(&parser->cursor);
    *VECTOR_PUSH(metadata->types) =
        (struct jfr_type){.name = element->name, .form = meaning_of(forms, element->name)};
}

static void add_field(struct parser *parser, const struct element *element) {
    *VECTOR_PUSH(parser->field_types) = id_of(parser, element);
    *VECTOR_PUSH(parser->metadata->fields) =
        (struct jfr_field){.role = meaning_of(roles, element->name),
                           .is_key = element->is_key,
                           .is_array = element->is_array};
    VECTOR_LAST(parser->metadata->types).field_count++;
}

static const char *read_elements(struct parser *parser) {
    struct jfr_metadata *metadata = parser->metadata;
    struct element open[JFR_MOST_NESTING] = {take_element(parser)};
    for (size_t depth = 1; depth && !parser->cursor.failed;) {
        struct element *parent = &open[depth - 1];
        if (!parent->children_left--) {
            depth--;
            continue;
        }
        if (depth == JFR_MOST_NESTING)
            return "a chunk's list of types is nested over 32 deep";
        struct element *element = &open[depth++];
        *element = take_element(parser);
        if (span_equal(element->kind, SPAN("class")))
            add_type(parser, element);
        else if (span_equal(element->kind, SPAN("field")) && metadata->types.count)
            add_field(parser, element);
        else if (span_equal(parent->kind, SPAN("field")) && metadata->fields.count &&
                 meaning_of(units, element->value))
            VECTOR_LAST(metadata->fields).unit = meaning_of(units, element->value);
    }
    return parser->cursor.failed ? BAD_METADATA : NULL;
}

/* A field may come before its type. */
static const char *link_fields(const struct parser *parser) {
    struct jfr_metadata *metadata = parser->metadata;
    size_t next = 0;
    for (size_t i = 0; i < metadata->types.count; i++) {
        struct jfr_type *type = &metadata->types.items[i];
        if (type->field_count > JFR_MOST_FIELDS)
            return "a type has over 4,096 fields";
        type->fields = type->field_count ? &metadata->fields.items[next] : NULL;
        type->is_all_numbers = type->field_count && type->form == FORM_FIELDS;
        bool is_taken[ROLE_COUNT] = {0};
        for (size_t end = next + type->field_count; next < end; next++) {
            struct jfr_field *field = &metadata->fields.items[next];
            field->type = id_map_find(&metadata->ids, parser->field_types.items[next]);
            if (field->type == NO_ID)
                return BAD_METADATA;
            field->role = is_taken[field->role] ? ROLE_NONE : field->role;
            is_taken[field->role] = true;
            field->form = field->is_key ? FORM_LONG : metadata->types.items[field->type].form;
            type->is_all_numbers &= field->form <= FORM_INT && !field->is_array;
        }
    }
    return NULL;
}

const char *jfr_metadata_read(struct jfr_metadata *metadata, struct jfr_cursor body) {
    if (jfr_left(&body) > JFR_LARGEST_METADATA)
        return "a chunk's list of types is over 16 MiB";
    struct parser parser = {.metadata = metadata, .cursor = body};
    jfr_skip_numbers(&parser.cursor, 3); /* Its time, duration and id. */
    for (uint32_t left = jfr_count(&parser.cursor); left; left--) {
        jfr_string(&parser.cursor, &metadata->texts, &(uint64_t){0});
        *VECTOR_PUSH(parser.text_ends) = metadata->texts.size;
    }
    const char *problem = read_elements(&parser);
    if (!problem)
        problem = link_fields(&parser);
    free(parser.text_ends.items);
    free(parser.field_types.items);
    return problem;
}

void jfr_metadata_deinit(struct jfr_metadata *metadata) {
    id_map_deinit(&metadata->ids);
    free(metadata->types.items);
    free(metadata->fields.items);
    buffer_deinit(&metadata->texts);
    *metadata = (struct jfr_metadata){0};
}

uint32_t jfr_metadata_find(const struct jfr_metadata *metadata, const char *name) {
    for (uint32_t i = 0; i < metadata->types.count; i++)
        if (span_equal(metadata->types.items[i].name, span_of(name)))
            return i;
    return NO_ID;
}

const struct jfr_field *jfr_type_field(const struct jfr_type *type, enum jfr_role role) {
    for (uint32_t i = 0; i < type->field_count; i++)
        if (type->fields[i].role == role)
            return &type->fields[i];
    return NULL;
}

uint32_t jfr_type_pool(const struct jfr_type *type, enum jfr_role role) {
    const struct jfr_field *field = jfr_type_field(type, role);
    return field && field->is_key && !field->is_array ? field->type : NO_ID;
}
