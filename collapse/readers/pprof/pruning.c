#include "collapse/readers/pprof/pruning.h"

#include <stdlib.h>

#include "collapse/readers/pprof/re2.h"
#include "collapse/symbols/elf/demangle.h"
#include "lib/profile/templates.h"

static bool compile(struct automaton *automaton, const char *field, struct span pattern,
                    const struct input *input) {
    const char *problem = re2_compile(&automaton->steps, pattern);
    if (problem)
        messages_note(input->messages,
                      "%s: no frames are dropped, as the profile's %s is an RE2 pattern with %s; "
                      "remove them with --hide",
                      input->name, field, problem);
    return !problem;
}

void pruning_init(struct pruning *pruning, struct pprof_message *message,
                  const struct input *input) {
    struct span drop =
        message->drop_frames ? pprof_string(message, message->drop_frames) : SPAN("");
    struct span keep =
        message->keep_frames ? pprof_string(message, message->keep_frames) : SPAN("");
    pruning->is_used = drop.size && compile(&pruning->drop, "drop_frames", drop, input) &&
                       compile(&pruning->keep, "keep_frames", keep, input);
}

void pruning_deinit(struct pruning *pruning) {
    automaton_deinit(&pruning->drop);
    automaton_deinit(&pruning->keep);
    names_deinit(&pruning->functions);
    free(pruning->is_dropped.items);
}

/* pprof matches a name up to its first `(`, so all of Go's `main.(*T).f` that it sees is `main.`.
 */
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

static bool is_dropped(struct pruning *pruning, struct span function) {
    struct buffer demangled = {0}, plain = {0};
    /* That is how pprof demangles by default. */
    if (demangle(&demangled, function)) {
        templates_remove(&plain, buffer_span(&demangled));
        function = buffer_span(&plain);
    }
    function = as_matched(function);
    bool result = automaton_matches(&pruning->drop, function) &&
                  !(pruning->keep.steps.count && automaton_matches(&pruning->keep, function));
    buffer_deinit(&demangled);
    buffer_deinit(&plain);
    return result;
}

bool pruning_drops(struct pruning *pruning, struct span function) {
    if (!pruning->is_used || !function.size)
        return false;
    uint32_t id = names_intern(&pruning->functions, function);
    if (id == pruning->is_dropped.count)
        *VECTOR_PUSH(pruning->is_dropped) = is_dropped(pruning, function);
    return pruning->is_dropped.items[id];
}
