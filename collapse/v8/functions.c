#include "collapse/v8/functions.h"

#include <inttypes.h>
#include <stdlib.h>

#define NODE_FOLDER "<node>/"

/* A file: URL becomes its path, and node:fs the name of its source file. Others stay as they are.
 */
static void add_path(struct buffer *out, struct span url) {
    if (span_eat(&url, SPAN("node:"))) {
        buffer_printf(out, NODE_FOLDER "%.*s.js", SPAN_ARGS(url));
        return;
    }
    bool is_file = span_starts(url, SPAN("file:///")) && span_eat(&url, SPAN("file://"));
    for (size_t at = 0; at < url.size; at++) {
        struct span digits = span_head(span_skip(url, at + 1), 2);
        uint64_t byte;
        bool is_escape = is_file && url.data[at] == '%' && digits.size == 2 &&
                         span_all(digits, is_hex_digit) && span_to_hex(digits, &byte) && byte;
        buffer_add_char(out, (char)(is_escape ? (char)byte : url.data[at]));
        at += is_escape ? 2 : 0;
    }
}

/* The part of a path that is the same in every checkout, so that two profiles can be compared. */
static struct span short_label(struct span path) {
    struct span label = path, folder = SPAN("/node_modules/");
    for (const char *found; (found = span_search(label, folder));)
        label = span_between(found + folder.size, span_end(path));
    if (label.size == path.size && !span_starts(path, SPAN(NODE_FOLDER)))
        label = span_basename(path);
    return label.size ? label : path;
}

/* Scripts that would share a label keep their whole paths. */
static void label_scripts(struct v8_functions *functions) {
    struct names labels = {0};
    uint32_t *first_users = xcalloc(names_count(&functions->paths), sizeof *first_users);
    for (uint32_t url = 0; url < names_count(&functions->document->texts); url++) {
        struct v8_script *script = &functions->scripts[url];
        if (!script->path.size)
            continue;
        script->label = short_label(script->path);
        uint32_t known = names_count(&labels), id = names_intern(&labels, script->label);
        if (id == known)
            first_users[id] = url;
        struct v8_script *first = &functions->scripts[first_users[id]];
        if (!span_equal(first->path, script->path)) {
            first->label = first->path;
            script->label = script->path;
        }
    }
    names_deinit(&labels);
    free(first_users);
}

/* As in `app.js:12:5`. DevTools calls a script that has no URL `VM` and its id. */
static void add_place(struct v8_functions *functions, struct v8_function function,
                      struct short_forms *forms) {
    struct buffer *name = &functions->name;
    struct span label = functions->scripts[function.url].label;
    buffer_add(name, label.size ? label : SPAN("VM"));
    if (!label.size)
        buffer_add(name, names_get(&functions->document->texts, function.script));
    forms->sizes[1] = name->size;
    if (function.line)
        buffer_printf(name, ":%" PRIu32, function.line);
    forms->sizes[2] = name->size;
    if (function.line && function.column)
        buffer_printf(name, ":%" PRIu32, function.column);
}

/* `run app.js:12:5` or `(anonymous app.js:12:5)`. It lasts until the next call. */
static struct span full_name(struct v8_functions *functions, struct v8_function function,
                             struct short_forms *forms) {
    struct buffer *out = &functions->name;
    struct span name = names_get(&functions->document->texts, function.name);
    bool has_place = functions->scripts[function.url].label.size || function.line;
    bool is_anonymous = !name.size || span_equal(name, SPAN("(anonymous function)")) ||
                        span_equal(name, SPAN("(anonymous)"));
    out->size = 0;
    buffer_add(out, is_anonymous ? SPAN("(anonymous") : name);
    if (has_place) {
        buffer_add_char(out, ' ');
        add_place(functions, function, forms);
    }
    if (is_anonymous)
        buffer_add_char(out, ')');
    forms->sizes[0] = name.size;
    for (size_t i = 0; i < SHORT_FORMS && (is_anonymous || !has_place); i++)
        forms->sizes[i] = out->size;
    return buffer_span(out);
}

void v8_functions_init(struct v8_functions *functions, const struct v8_document *document,
                       struct collector *collector) {
    *functions = (struct v8_functions){
        .document = document,
        .locations = collector_locations(collector),
        .namesakes = collector_namesakes(collector),
        .scripts = xcalloc(names_count(&document->texts), sizeof *functions->scripts),
    };
    for (uint32_t id = 0; id < names_count(&document->functions); id++) {
        uint32_t url = v8_document_function(document, id).url;
        if (functions->scripts[url].path.data)
            continue;
        functions->name.size = 0;
        add_path(&functions->name, names_get(&document->texts, url));
        uint32_t path = names_intern(&functions->paths, buffer_span(&functions->name));
        functions->scripts[url].path = names_get(&functions->paths, path);
    }
    label_scripts(functions);
    namesakes_start_input(functions->namesakes);
    for (uint32_t id = 0; id < names_count(&document->functions); id++) {
        struct short_forms forms;
        struct span name = full_name(functions, v8_document_function(document, id), &forms);
        namesakes_add(functions->namesakes, name, forms);
    }
}

void v8_functions_deinit(struct v8_functions *functions) {
    free(functions->scripts);
    names_deinit(&functions->paths);
    buffer_deinit(&functions->name);
}

/* The name of an entry that V8 makes up, such as `(program)`, or else nothing. */
static struct span own_name(const struct v8_functions *functions, struct v8_function function) {
    struct span name = names_get(&functions->document->texts, function.name);
    return span_starts(name, SPAN("(")) && !functions->scripts[function.url].path.size ? name
                                                                                       : SPAN("");
}

uint32_t v8_functions_locate(struct v8_functions *functions, uint32_t id, uint32_t line) {
    struct v8_function function = v8_document_function(functions->document, id);
    struct span name = names_get(&functions->document->texts, function.name);
    struct span path = functions->scripts[function.url].path, own = own_name(functions, function);
    if (span_equal(own, SPAN("(root)")))
        return NO_ID;
    bool is_generated = path.size || function.line || span_starts(name, SPAN("RegExp:"));
    struct short_forms forms;
    struct raw_frame frame = {
        .function = namesakes_spell(functions->namesakes, full_name(functions, function, &forms)),
        .space = is_generated ? SPACE_JIT : SPACE_USER,
        .line = line ? line : function.line,
    };
    frame.has_line = path.size > 0;
    frame.file = path;
    return locations_add_frame(functions->locations, frame);
}

bool v8_functions_is_idle(const struct v8_functions *functions, uint32_t function) {
    return span_equal(own_name(functions, v8_document_function(functions->document, function)),
                      SPAN("(idle)"));
}
