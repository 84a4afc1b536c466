#include "collapse/readers/pprof/pruning.h"

#include <stdlib.h>

#include "collapse/symbols/elf/demangle.h"
#include "lib/base/utf8.h"
#include "lib/frames/templates.h"

/* pprof puts the anchors around the pattern as text, and ignores a pattern that it cannot read. */
static bool compile(struct regex **regex, const char *label, struct span pattern,
                    const struct input *input) {
    struct buffer whole = {0};
    buffer_add_string(&whole, "^(");
    buffer_add(&whole, pattern);
    buffer_add_string(&whole, ")$");
    struct error *error = regex_create(regex, buffer_span(&whole), REGEX_RE2, label);
    if (error)
        messages_note(input->messages, "%s: %s; no frames are dropped, so remove them with --hide",
                      input->name, error->message);
    error_destroy(error);
    buffer_deinit(&whole);
    return *regex != NULL;
}

void pruning_init(struct pruning *pruning, struct pprof_message *message,
                  const struct input *input) {
    struct span drop =
        message->drop_frames ? pprof_string(message, message->drop_frames) : SPAN("");
    struct span keep =
        message->keep_frames ? pprof_string(message, message->keep_frames) : SPAN("");
    pruning->is_used =
        drop.size && compile(&pruning->drop, "the profile's drop_frames", drop, input) &&
        (!keep.size || compile(&pruning->keep, "the profile's keep_frames", keep, input));
    const struct part_list *functions = &message->lists[PROFILE_FUNCTION];
    for (size_t i = 0; pruning->is_used && i < functions->parts.count; i++) {
        uint64_t numbers[PROTOBUF_MOST_NUMBERS];
        protobuf_numbers(functions->parts.items[i], numbers);
        struct span name = pprof_string(message, numbers[FUNCTION_NAME]);
        if (!span_equal(name, pprof_string(message, numbers[FUNCTION_SYSTEM_NAME])))
            names_intern(&pruning->final_names, name);
    }
}

void pruning_deinit(struct pruning *pruning) {
    regex_destroy(pruning->drop);
    regex_destroy(pruning->keep);
    names_deinit(&pruning->final_names);
    names_deinit(&pruning->functions);
    free(pruning->is_dropped.items);
}

/* pprof matches a name up to its first `(`, so of Go's `main.(*T).f` it sees only `main.`. */
static struct span as_matched(struct span name) {
    span_eat(&name, SPAN("."));
    struct span rest = name;
    while (rest.size) {
        if (span_eat(&rest, SPAN("(anonymous namespace)")) || span_eat(&rest, SPAN("operator()")))
            continue;
        if (rest.data[0] == '(')
            break;
        rest = span_skip(rest, 1);
    }
    return span_between(name.data, rest.data);
}

static bool matches(struct pruning *pruning, struct regex *regex, struct span function) {
    bool result = false;
    if (regex && !pruning->error)
        pruning->error = regex_test(regex, function, &result);
    return result;
}

/* Removes each outermost pair of these brackets with its content, until one closes no pair. */
static void remove_pairs(struct buffer *name, char open, char close) {
    size_t kept = 0, depth = 0, opened_at = 0;
    bool is_balanced = true;
    for (size_t at = 0; at < name->size; at++) {
        char c = name->data[kept++] = name->data[at];
        is_balanced &= c != close || depth;
        if (is_balanced && c == open && !depth++)
            opened_at = kept - 1;
        else if (is_balanced && c == close && !--depth)
            kept = opened_at;
    }
    name->size = kept;
}

/* Java's `a.<init>` and Go's `a.(*T[int]).f` are not taken for C++. */
static bool passes_for_cpp(struct span name) {
    return !span_search(name, SPAN(".<")) && !span_search(name, SPAN("]).")) &&
           (span_search(name, SPAN("::")) || span_find(name, '<') || span_find(name, '>') ||
            span_find(name, '[') || span_find(name, ']'));
}

/* Appends what pprof makes of a system name: no arguments, template arguments or clone's suffix. */
static void add_simplified(struct buffer *out, struct span symbol) {
    struct buffer demangled = {0};
    /* Only Rust's older symbols, which have `$`, have dots before their suffix. */
    struct span rest = symbol, stem = span_find(symbol, '$') ? symbol : span_cut(&rest, '.');
    if (demangle(&demangled, stem)) {
        templates_remove(out, buffer_span(&demangled));
    } else {
        buffer_add(out, symbol);
        if (passes_for_cpp(symbol)) {
            remove_pairs(out, '(', ')');
            remove_pairs(out, '<', '>');
        }
    }
    buffer_deinit(&demangled);
}

static bool is_dropped(struct pruning *pruning, struct span function) {
    struct buffer plain = {0}, valid = {0};
    if (names_find(&pruning->final_names, function) == NO_ID) {
        add_simplified(&plain, function);
        function = buffer_span(&plain);
    }
    /* Go takes each invalid byte for one character. */
    for (function = as_matched(function); function.size;)
        utf8_add(&valid, utf8_next(&function));
    function = buffer_span(&valid);
    bool result =
        matches(pruning, pruning->drop, function) && !matches(pruning, pruning->keep, function);
    buffer_deinit(&plain);
    buffer_deinit(&valid);
    return result;
}

bool pruning_drops(void *context, struct span function, struct span name) {
    struct pruning *pruning = context;
    (void)name;
    if (!function.size)
        return false;
    uint32_t id = names_intern(&pruning->functions, function);
    if (id == pruning->is_dropped.count)
        *VECTOR_PUSH(pruning->is_dropped) = is_dropped(pruning, function);
    return pruning->is_dropped.items[id];
}
