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
}

void pruning_deinit(struct pruning *pruning) {
    regex_destroy(pruning->drop);
    regex_destroy(pruning->keep);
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

static bool is_dropped(struct pruning *pruning, struct span function) {
    struct buffer demangled = {0}, plain = {0}, valid = {0};
    /* That is how pprof demangles by default. */
    if (demangle(&demangled, function)) {
        templates_remove(&plain, buffer_span(&demangled));
        function = buffer_span(&plain);
    }
    /* Go takes each invalid byte for one character. */
    for (function = as_matched(function); function.size;)
        utf8_add(&valid, utf8_next(&function));
    function = buffer_span(&valid);
    bool result =
        matches(pruning, pruning->drop, function) && !matches(pruning, pruning->keep, function);
    buffer_deinit(&demangled);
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
