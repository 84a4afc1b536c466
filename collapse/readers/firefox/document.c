#include "collapse/readers/firefox/document.h"

#include <stdlib.h>

#include "lib/formats/call_tree.h"

enum {
    OLDEST_GECKO = 5, /* Before it, libraries and processes were JSON inside strings. */
    NEWEST_GECKO = 36,
    FIRST_WITHOUT_RETURN_ADDRESSES = 38,
    NEWEST_PROCESSED = 70,
    MOST_PARTS = 100000,
};

/* clang-format off */
enum role {
    PART = JSON_FIRST_ROLE, PARTS, SAME_PART, NAME, PROCESS_NAME, PID, TID, STRINGS, STRING,
    META, GECKO_VERSION, PROCESSED_VERSION, START_TIME, INTERVAL, UNITS, TIME_UNIT, CPU_UNIT,
    LIBRARIES, LIBRARY, PATH, DEBUG_NAME, BREAKPAD_ID, CODE_ID, START, END, OFFSET,
    SAMPLES, STACKS, FRAMES, FUNCTIONS, RESOURCES, SOURCES, WEIGHT_TYPE, SCHEMA, ROWS, ROW, CELL,
    IGNORED, FIRST_COLUMN,
};

_Static_assert(FIRST_COLUMN + FIREFOX_COLUMNS <= JSON_MOST_ROLES, "there are too many roles");

#define ROLE(column) (FIRST_COLUMN + COLUMN_##column)

#define PART_RULES(role) \
    {role, "meta", JSON_OBJECT, META}, {role, "libs", JSON_ARRAY, LIBRARIES}, \
    {role, "libs", JSON_STRING, IGNORED}, \
    {role, "threads", JSON_ARRAY, PARTS}, {role, "processes", JSON_ARRAY, PARTS}, \
    {role, "shared", JSON_OBJECT, SAME_PART}, {role, "profile", JSON_OBJECT, SAME_PART}, \
    {role, "name", JSON_STRING, NAME}, {role, "processName", JSON_STRING, PROCESS_NAME}, \
    {role, "pid", JSON_NUMBER, PID}, {role, "pid", JSON_STRING, PID}, \
    {role, "tid", JSON_NUMBER, TID}, {role, "tid", JSON_STRING, TID}, \
    {role, "stringTable", JSON_ARRAY, STRINGS}, {role, "stringArray", JSON_ARRAY, STRINGS}, \
    {role, "samples", JSON_OBJECT, SAMPLES}, {role, "stackTable", JSON_OBJECT, STACKS}, \
    {role, "frameTable", JSON_OBJECT, FRAMES}, {role, "funcTable", JSON_OBJECT, FUNCTIONS}, \
    {role, "resourceTable", JSON_OBJECT, RESOURCES}, {role, "sources", JSON_OBJECT, SOURCES}

#define ROW_RULES(table) {table, "schema", JSON_OBJECT, SCHEMA}, {table, "data", JSON_ARRAY, ROWS}
#define CELL_RULES(role) {role, NULL, JSON_NUMBER, CELL}, {role, NULL, JSON_NULL, CELL}

static const struct json_rule rules[] = {
    {JSON_DOCUMENT, NULL, JSON_OBJECT, PART},
    PART_RULES(PART),
    PART_RULES(SAME_PART),
    {PARTS, NULL, JSON_OBJECT, PART}, {PARTS, NULL, JSON_STRING, IGNORED},
    {STRINGS, NULL, JSON_STRING, STRING}, {STRINGS, NULL, JSON_NULL, STRING},

    {META, "version", JSON_NUMBER, GECKO_VERSION},
    {META, "preprocessedProfileVersion", JSON_NUMBER, PROCESSED_VERSION},
    {META, "startTime", JSON_NUMBER, START_TIME},
    {META, "interval", JSON_NUMBER, INTERVAL},
    {META, "sampleUnits", JSON_OBJECT, UNITS},
    {UNITS, "time", JSON_STRING, TIME_UNIT},
    {UNITS, "threadCPUDelta", JSON_STRING, CPU_UNIT},

    {LIBRARIES, NULL, JSON_OBJECT, LIBRARY},
    {LIBRARY, "path", JSON_STRING, PATH},
    {LIBRARY, "name", JSON_STRING, PATH}, /* The longer is kept: the first versions have only this. */
    {LIBRARY, "debugName", JSON_STRING, DEBUG_NAME},
    {LIBRARY, "breakpadId", JSON_STRING, BREAKPAD_ID},
    {LIBRARY, "codeId", JSON_STRING, CODE_ID},
    {LIBRARY, "start", JSON_NUMBER, START},
    {LIBRARY, "end", JSON_NUMBER, END},
    {LIBRARY, "offset", JSON_NUMBER, OFFSET},

    ROW_RULES(SAMPLES),
    {SAMPLES, "stack", JSON_ARRAY, ROLE(SAMPLE_STACK)},
    {SAMPLES, "time", JSON_ARRAY, ROLE(SAMPLE_TIME)},
    {SAMPLES, "timeDeltas", JSON_ARRAY, ROLE(SAMPLE_TIME_DELTA)},
    {SAMPLES, "weight", JSON_ARRAY, ROLE(SAMPLE_WEIGHT)},
    {SAMPLES, "duration", JSON_ARRAY, ROLE(SAMPLE_WEIGHT)},
    {SAMPLES, "weightType", JSON_STRING, WEIGHT_TYPE},
    {SAMPLES, "threadCPUDelta", JSON_ARRAY, ROLE(SAMPLE_CPU)},
    ROW_RULES(STACKS),
    {STACKS, "frame", JSON_ARRAY, ROLE(STACK_FRAME)},
    {STACKS, "prefix", JSON_ARRAY, ROLE(STACK_PREFIX)},
    {STACKS, "prefixOffset", JSON_ARRAY, ROLE(STACK_PREFIX_OFFSET)},
    ROW_RULES(FRAMES),
    {FRAMES, "func", JSON_ARRAY, ROLE(FRAME_FUNCTION)},
    {FRAMES, "address", JSON_ARRAY, ROLE(FRAME_ADDRESS)},
    {FRAMES, "lib", JSON_ARRAY, ROLE(FRAME_LIBRARY)},
    {FRAMES, "inlineDepth", JSON_ARRAY, ROLE(FRAME_INLINE_DEPTH)},
    {FRAMES, "line", JSON_ARRAY, ROLE(FRAME_LINE)},
    {FUNCTIONS, "name", JSON_ARRAY, ROLE(FUNCTION_NAME)},
    {FUNCTIONS, "isJS", JSON_ARRAY, ROLE(FUNCTION_IS_SCRIPT)},
    {FUNCTIONS, "resource", JSON_ARRAY, ROLE(FUNCTION_RESOURCE)},
    {FUNCTIONS, "fileName", JSON_ARRAY, ROLE(FUNCTION_FILE)},
    {FUNCTIONS, "source", JSON_ARRAY, ROLE(FUNCTION_SOURCE)},
    {FUNCTIONS, "lineNumber", JSON_ARRAY, ROLE(FUNCTION_LINE)},
    {FUNCTIONS, "columnNumber", JSON_ARRAY, ROLE(FUNCTION_COLUMN)},
    {RESOURCES, "lib", JSON_ARRAY, ROLE(RESOURCE_LIBRARY)},
    {SOURCES, "filename", JSON_ARRAY, ROLE(SOURCE_FILE)},

    {SCHEMA, "stack", JSON_NUMBER, ROLE(SAMPLE_STACK)},
    {SCHEMA, "time", JSON_NUMBER, ROLE(SAMPLE_TIME)},
    {SCHEMA, "threadCPUDelta", JSON_NUMBER, ROLE(SAMPLE_CPU)},
    {SCHEMA, "frame", JSON_NUMBER, ROLE(STACK_FRAME)},
    {SCHEMA, "prefix", JSON_NUMBER, ROLE(STACK_PREFIX)},
    {SCHEMA, "location", JSON_NUMBER, ROLE(FRAME_LOCATION)},
    {SCHEMA, "line", JSON_NUMBER, ROLE(FRAME_LINE)},
    {ROWS, NULL, JSON_ARRAY, ROW},
    CELL_RULES(ROW), {ROW, NULL, JSON_BOOLEAN, CELL}, {ROW, NULL, JSON_STRING, IGNORED},
    {ROW, NULL, JSON_OBJECT, IGNORED}, {ROW, NULL, JSON_ARRAY, IGNORED},

    CELL_RULES(ROLE(SAMPLE_STACK)), CELL_RULES(ROLE(SAMPLE_TIME)),
    CELL_RULES(ROLE(SAMPLE_TIME_DELTA)), CELL_RULES(ROLE(SAMPLE_WEIGHT)),
    CELL_RULES(ROLE(SAMPLE_CPU)), CELL_RULES(ROLE(STACK_FRAME)), CELL_RULES(ROLE(STACK_PREFIX)),
    CELL_RULES(ROLE(STACK_PREFIX_OFFSET)), CELL_RULES(ROLE(FRAME_FUNCTION)),
    CELL_RULES(ROLE(FRAME_ADDRESS)), CELL_RULES(ROLE(FRAME_LIBRARY)),
    CELL_RULES(ROLE(FRAME_INLINE_DEPTH)), CELL_RULES(ROLE(FRAME_LINE)),
    CELL_RULES(ROLE(FUNCTION_NAME)), CELL_RULES(ROLE(FUNCTION_RESOURCE)),
    CELL_RULES(ROLE(FUNCTION_FILE)), CELL_RULES(ROLE(FUNCTION_SOURCE)),
    CELL_RULES(ROLE(FUNCTION_LINE)), CELL_RULES(ROLE(FUNCTION_COLUMN)),
    CELL_RULES(ROLE(RESOURCE_LIBRARY)), CELL_RULES(ROLE(SOURCE_FILE)),
    CELL_RULES(ROLE(FUNCTION_IS_SCRIPT)), {ROLE(FUNCTION_IS_SCRIPT), NULL, JSON_BOOLEAN, CELL},
};
/* clang-format on */

struct parser {
    struct firefox_document *document;
    uint32_t part;
    firefox_cells *list; /* The column or the rows that cells now go to, or NULL. */

    /* Of a table in Gecko's form. Its schema may come after its rows. */
    firefox_cells cells;
    VECTOR(size_t) row_ends;
    uint32_t places[FIREFOX_COLUMNS]; /* In a row, from 1. */
};

static struct span kept(struct firefox_document *document, struct span text) {
    return names_get(&document->texts, names_intern(&document->texts, text));
}

static double cell_of(struct span text) {
    if (!text.size)
        return NAN;
    return is_letter(text.data[0]) ? text.data[0] == 't' : (double)json_number(text);
}

static uint64_t address_of(struct span digits) {
    return (uint64_t)fminl(fmaxl(json_number(digits), 0), UINT64_MAX - 4096.0L);
}

static void take_library(struct firefox_document *document, struct firefox_library *library,
                         int role, struct span text) {
    struct span *texts[] = {&library->path, &library->debug_name, &library->breakpad_id,
                            &library->code_id};
    uint64_t *numbers[] = {&library->start, &library->end, &library->offset};
    if (role >= START)
        *numbers[role - START] = address_of(text);
    else if (text.size > texts[role - PATH]->size)
        *texts[role - PATH] = kept(document, text);
}

/* Where a text of that role is kept, or NULL. */
static struct span *text_for(struct parser *parser, struct firefox_part *part, int role) {
    struct firefox_document *document = parser->document;
    struct span *of_part[JSON_MOST_ROLES] = {[NAME] = &part->name,
                                             [PROCESS_NAME] = &part->process_name,
                                             [PID] = &part->pid,
                                             [TID] = &part->tid,
                                             [WEIGHT_TYPE] = &part->weight_type};
    struct span *of_profile[JSON_MOST_ROLES] = {[GECKO_VERSION] = &document->gecko_version,
                                                [PROCESSED_VERSION] = &document->processed_version,
                                                [TIME_UNIT] = &document->time_unit,
                                                [CPU_UNIT] = &document->cpu_unit};
    return of_part[role] || parser->part ? of_part[role] : of_profile[role];
}

static struct error *start_part(struct parser *parser) {
    struct firefox_document *document = parser->document;
    if (document->parts.count == MOST_PARTS)
        return error_create("the profile has more than the limit of 100,000 threads and processes");
    *VECTOR_PUSH(document->parts) =
        (struct firefox_part){.parent = parser->part, .start_time = NAN};
    parser->part = (uint32_t)document->parts.count - 1;
    return NULL;
}

static struct error *take(void *context, int role, struct span text) {
    struct parser *parser = context;
    struct firefox_document *document = parser->document;
    if (role == PART)
        return start_part(parser);
    struct firefox_part *part = &document->parts.items[parser->part];
    if (role == CELL || (role == IGNORED && parser->list)) {
        *VECTOR_PUSH(*parser->list) = role == CELL ? cell_of(text) : NAN;
    } else if (role == ROW) {
        parser->list = &parser->cells;
        return call_tree_check_size(&(struct call_tree){0}, parser->row_ends.count);
    } else if (role == STRING) {
        *VECTOR_PUSH(part->strings) = names_intern(&document->texts, text);
    } else if (role >= FIRST_COLUMN && text.size) {
        parser->places[role - FIRST_COLUMN] = json_index(text) + 1;
    } else if (role >= FIRST_COLUMN) {
        parser->list = &part->columns[role - FIRST_COLUMN];
        document->is_processed = true;
    } else if (role == LIBRARY) {
        *VECTOR_PUSH(part->libraries) = (struct firefox_library){.path = SPAN("")};
    } else if (role >= PATH && role <= OFFSET) {
        take_library(document, &VECTOR_LAST(part->libraries), role, text);
    } else if (role == START_TIME) {
        part->start_time = cell_of(text);
    } else if (text_for(parser, part, role)) {
        *text_for(parser, part, role) = kept(document, text);
    }
    return role == CELL && parser->list != &parser->cells
               ? call_tree_check_size(&(struct call_tree){0}, parser->list->count)
               : NULL;
}

/* A row leaves out the nulls at its end. */
static void turn_rows_into_columns(struct parser *parser, struct firefox_part *part) {
    for (size_t column = 0; column < FIREFOX_COLUMNS; column++) {
        for (size_t row = 0, start = 0; parser->places[column] && row < parser->row_ends.count;
             start = parser->row_ends.items[row++]) {
            size_t at = start + parser->places[column] - 1;
            *VECTOR_PUSH(part->columns[column]) =
                at < parser->row_ends.items[row] ? parser->cells.items[at] : NAN;
        }
        parser->places[column] = 0;
    }
    parser->cells.count = parser->row_ends.count = 0;
}

static void turn_deltas_into_times(struct firefox_part *part) {
    firefox_cells *deltas = &part->columns[COLUMN_SAMPLE_TIME_DELTA];
    if (!deltas->count || part->columns[COLUMN_SAMPLE_TIME].count)
        return;
    long double time = 0;
    for (size_t i = 0; i < deltas->count; i++)
        *VECTOR_PUSH(part->columns[COLUMN_SAMPLE_TIME]) = (double)(time += deltas->items[i]);
}

static void close_value(void *context, int role) {
    struct parser *parser = context;
    struct firefox_part *part = &parser->document->parts.items[parser->part];
    if (role == ROW)
        *VECTOR_PUSH(parser->row_ends) = parser->cells.count;
    if (role == ROW || role >= FIRST_COLUMN)
        parser->list = NULL;
    if (role == SAMPLES || role == STACKS || role == FRAMES)
        turn_rows_into_columns(parser, part);
    if (role == PART) {
        turn_deltas_into_times(part);
        part->is_whole = true;
        parser->part = part->parent;
    }
}

static const struct json_format format = {
    .rules = rules, .rule_count = ARRAY_SIZE(rules), .take = take, .close = close_value};

static struct error *check_version(const struct firefox_document *document) {
    bool is_processed = document->is_processed;
    struct span version = is_processed ? document->processed_version : document->gecko_version;
    const char *form = is_processed ? "the Firefox Profiler's processed" : "Gecko's profile";
    int newest = is_processed ? NEWEST_PROCESSED : NEWEST_GECKO;
    if (!version.size)
        return NULL;
    if (json_index(version) > (uint32_t)newest)
        return error_create("this is version %.*s of %s format, and flamekit knows those up to %d; "
                            "update flamekit, or open it at profiler.firefox.com",
                            SPAN_ARGS(span_head(version, 20)), form, newest);
    if (!is_processed && json_index(version) < OLDEST_GECKO)
        return error_create("this is version %.*s of %s format, and flamekit reads those from %d; "
                            "open it at profiler.firefox.com and download it from there",
                            SPAN_ARGS(span_head(version, 20)), form, OLDEST_GECKO);
    return NULL;
}

struct error *firefox_document_read(struct firefox_document *document, struct input *input) {
    struct parser parser = {.document = document};
    struct error *error = json_read(input, &format, &parser, &document->stop);
    free(parser.cells.items);
    free(parser.row_ends.items);
    document->is_processed |= document->processed_version.size > 0;
    return error ? error : check_version(document);
}

void firefox_document_deinit(struct firefox_document *document) {
    for (size_t i = 0; i < document->parts.count; i++) {
        struct firefox_part *part = &document->parts.items[i];
        for (size_t column = 0; column < FIREFOX_COLUMNS; column++)
            free(part->columns[column].items);
        free(part->strings.items);
        free(part->libraries.items);
    }
    free(document->parts.items);
    names_deinit(&document->texts);
}

bool firefox_document_recognise(struct span start) {
    uint64_t roles = json_survey(start, &format);
    return roles & (JSON_BIT(PROCESSED_VERSION) | JSON_BIT(BREAKPAD_ID) | JSON_BIT(STACKS)) ||
           (roles & JSON_BIT(GECKO_VERSION) && roles & JSON_BIT(INTERVAL));
}

bool firefox_has_return_addresses(const struct firefox_document *document) {
    return !document->processed_version.size ||
           json_index(document->processed_version) < FIRST_WITHOUT_RETURN_ADDRESSES;
}

struct span firefox_string(const struct firefox_document *document, const struct firefox_part *part,
                           double cell) {
    const id_list *strings = &(part->strings.count ? part : document->parts.items)->strings;
    uint32_t at = firefox_position(cell);
    return at < strings->count ? names_get(&document->texts, strings->items[at]) : SPAN("");
}
