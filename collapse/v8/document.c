#include "collapse/v8/document.h"

#include <math.h>
#include <stdlib.h>

#include "collapse/v8/rules.h"
#include "lib/profile/timestamp.h"

static const struct json_rule rules[] = {{JSON_DOCUMENT, NULL, JSON_OBJECT, V8_PROFILE}, V8_RULES};

void v8_document_deinit(struct v8_document *document) {
    names_deinit(&document->texts);
    names_deinit(&document->functions);
    names_deinit(&document->call_frames);
    call_tree_deinit(&document->tree);
    free(document->nodes.items);
    free(document->children.items);
    free(document->parents.items);
    free(document->lines.items);
    free(document->allocations.items);
    free(document->samples.items);
    free(document->sample_lines.items);
    free(document->threads.items);
    free(document->times.items);
    free(document->open_functions.items);
    free(document->call_frame_functions.items);
}

struct v8_function v8_document_function(const struct v8_document *document, uint32_t id) {
    struct v8_function function;
    memcpy(&function, names_get(&document->functions, id).data, sizeof function);
    return function;
}

void v8_document_add_node(struct v8_document *document, struct v8_node node, uint32_t parent) {
    *VECTOR_PUSH(document->nodes) = node;
    *VECTOR_PUSH(document->tree.calls) = (struct call){.parent = parent};
}

static void open_function(struct v8_document *document) {
    uint32_t empty = names_intern(&document->texts, SPAN(""));
    *VECTOR_PUSH(document->open_functions) =
        (struct v8_function){.name = empty, .url = empty, .script = empty};
}

static uint32_t close_function(struct v8_document *document) {
    struct v8_function *function =
        &document->open_functions.items[--document->open_functions.count];
    return names_intern(&document->functions,
                        (struct span){(const char *)function, sizeof *function});
}

/* What is not known is -1, or 0 in a number that counts from 1. */
static uint32_t counted_from_one(struct span digits, uint32_t first) {
    uint32_t number = json_index(digits);
    return number == NO_ID ? 0 : number + 1 - first;
}

static struct error *take_function_part(void *context, int role, struct span text) {
    struct v8_document *document = context;
    struct v8_function *function = &VECTOR_LAST(document->open_functions);
    if (role == V8_NAME)
        function->name = names_intern(&document->texts, text);
    else if (role == V8_URL)
        function->url = names_intern(&document->texts, text);
    else if (role == V8_SCRIPT)
        function->script = names_intern(&document->texts, text);
    else if (role == V8_LINE || role == V8_LEGACY_LINE)
        function->line = counted_from_one(text, role == V8_LEGACY_LINE);
    else if (role == V8_COLUMN || role == V8_LEGACY_COLUMN)
        function->column = counted_from_one(text, role == V8_LEGACY_COLUMN);
    return NULL;
}

static struct error *take_amount(uint64_t *to, struct span digits) {
    long double amount = roundl(json_number(digits));
    if (amount < 0 || amount > UINT64_MAX)
        return error_create("the profile is damaged: a node's count or size is below 0 or above "
                            "2^64-1; save it again");
    *to = (uint64_t)amount;
    return NULL;
}

static struct error *take_node_part(struct v8_document *document, int role, struct span text) {
    uint32_t node = document->open_node;
    if (role == V8_HIT_COUNT || role == V8_SELF_SIZE)
        return take_amount(&document->nodes.items[node].own, text);
    if (role == V8_ID)
        document->nodes.items[node].id = json_index(text);
    else if (role == V8_CHILD_ID)
        *VECTOR_PUSH(document->children) = (struct v8_link){.node = node, .id = json_index(text)};
    else if (role == V8_PARENT)
        *VECTOR_PUSH(document->parents) = (struct v8_link){.node = node, .id = json_index(text)};
    else if (role == V8_POSITION && document->keeps_lines)
        *VECTOR_PUSH(document->lines) = (struct v8_line){.node = node};
    else if (role == V8_POSITION_LINE && document->keeps_lines)
        VECTOR_LAST(document->lines).line = counted_from_one(text, 1);
    else if (role == V8_POSITION_TICKS && document->keeps_lines)
        VECTOR_LAST(document->lines).ticks = counted_from_one(text, 1);
    return take_function_part(document, role, text);
}

static void take_time(struct v8_document *document, struct span microseconds) {
    long double time = json_number(microseconds) * MICROSECOND;
    *VECTOR_PUSH(document->times) = fabsl(time) < V8_LATEST_TIME ? llroundl(time) : V8_LATEST_TIME;
}

/* Two of one list would be joined into a profile that nobody recorded. */
static bool is_repeated(const struct v8_document *document, int role) {
    static const uint64_t kinds[] = {JSON_BIT(V8_NODES) | JSON_BIT(V8_HEAD), JSON_BIT(V8_SAMPLES),
                                     JSON_BIT(V8_DELTAS), JSON_BIT(V8_TIMESTAMPS)};
    for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
        if (kinds[i] & JSON_BIT(role))
            return kinds[i] & document->seen;
    return false;
}

static struct error *take(void *context, int role, struct span text) {
    struct v8_document *document = context;
    if (is_repeated(document, role))
        return error_create("the JSON holds more than one profile; give each a file of its own");
    document->seen |= JSON_BIT(role);
    if (role == V8_HEAD || role == V8_NODE) {
        v8_document_add_node(document, (struct v8_node){.id = NO_ID, .function = NO_ID},
                             document->open_functions.count ? document->open_node : NO_ID);
        document->open_node = (uint32_t)document->nodes.count - 1;
        open_function(document);
    } else if (document->open_functions.count) {
        TRY(take_node_part(document, role, text));
    } else if (role == V8_SAMPLE) {
        *VECTOR_PUSH(document->samples) = json_index(text);
    } else if (role == V8_ALLOCATION) {
        *VECTOR_PUSH(document->allocations) = (struct v8_allocation){.node = NO_ID};
    } else if (role == V8_ALLOCATION_SIZE) {
        TRY(take_amount(&VECTOR_LAST(document->allocations).size, text));
    } else if (role == V8_ALLOCATION_NODE) {
        VECTOR_LAST(document->allocations).node = json_index(text);
    } else if (role == V8_ALLOCATION_ORDINAL) {
        VECTOR_LAST(document->allocations).ordinal = json_index(text);
    } else if (role == V8_DELTAS) {
        document->times.count = 0;
    } else if (role == V8_DELTA ||
               (role == V8_TIMESTAMP && !v8_document_has(document, V8_DELTAS))) {
        take_time(document, text);
    } else if (role == V8_START || role == V8_END) {
        *(role == V8_START ? &document->start : &document->end) = json_number(text);
    }
    size_t in_nodes =
        MAX(document->children.count + document->parents.count, document->lines.count);
    return call_tree_check_size(
        &document->tree, MAX(in_nodes, MAX(document->samples.count + document->allocations.count,
                                           document->times.count)));
}

static void close_role(void *context, int role) {
    struct v8_document *document = context;
    document->closed |= JSON_BIT(role);
    if (role != V8_HEAD && role != V8_NODE)
        return;
    document->nodes.items[document->open_node].function = close_function(document);
    document->open_node = document->tree.calls.items[document->open_node].parent;
}

const struct json_format v8_format = {
    .rules = rules, .rule_count = ARRAY_SIZE(rules), .take = take, .close = close_role};

uint32_t v8_document_read_call_frame(struct v8_document *document, struct span text) {
    static const struct json_rule own_rules[] = {
        {JSON_DOCUMENT, NULL, JSON_OBJECT, V8_CALL_FRAME},
        V8_FUNCTION_RULES(V8_CALL_FRAME, V8_LINE, V8_COLUMN),
    };
    static const struct json_format format = {
        .rules = own_rules, .rule_count = ARRAY_SIZE(own_rules), .take = take_function_part};
    open_function(document);
    if (json_read_text(text, &format, document))
        return close_function(document);
    document->open_functions.count--;
    return NO_ID;
}
