#include "lib/explain/describe.h"

#include <stdlib.h>

#include "lib/explain/trust.h"

enum { MOST_LINES = 3, NEARLY_ALL_PERCENT = 90, CONTENDED_PERCENT = 5, TELLING_PERCENT = 2 };

static const struct frame *frame_of(const struct wording *wording, uint32_t id) {
    return profile_frame(wording->causes->profile, id);
}

static part_list divide(const struct wording *wording, part_chooser *choose, uint32_t argument) {
    return group_divide(wording->causes, wording->group, choose, argument);
}

static struct part heaviest(const struct wording *wording, part_chooser *choose,
                            uint32_t argument) {
    part_list parts = divide(wording, choose, argument);
    struct part part = parts.items[0];
    free(parts.items);
    return part;
}

static void list(const struct wording *wording, const char *heading, part_chooser *choose,
                 uint32_t argument) {
    part_list parts = divide(wording, choose, argument);
    wording_list_functions(wording, heading, parts.items, parts.count, wording->group->weight);
    free(parts.items);
}

/* The frames of a function, which differ by their lines. */
static uint32_t by_frame_in(const struct causes *causes, const struct cause_key *key,
                            uint32_t function) {
    return causes_function(causes, key->own) == function      ? key->own
           : causes_function(causes, key->holder) == function ? key->holder
                                                              : NO_ID;
}

static uint32_t by_inlined_code(const struct causes *causes, const struct cause_key *key,
                                uint32_t holder) {
    uint32_t function = causes_function(causes, key->own);
    return function == holder ? NO_ID : function;
}

static uint32_t if_recursive(const struct causes *causes, const struct cause_key *key,
                             uint32_t id) {
    (void)causes;
    return key->is_recursive ? id : NO_ID;
}

static uint32_t if_contended(const struct causes *causes, const struct cause_key *key,
                             uint32_t id) {
    (void)causes;
    return key->kind == CAUSE_CONTENTION ? id : NO_ID;
}

static void start(const struct wording *wording, const char *kind) {
    wording->finding->kind = kind;
    wording_start(wording, wording->group->weight);
    buffer_add_string(&wording->finding->text,
                      wording->group->is_wait ? "is waiting in " : "is in ");
}

/* Says whether it found any. */
static bool list_lines(const struct wording *wording, const char *heading, uint32_t function) {
    part_list frames = divide(wording, by_frame_in, function);
    struct buffer *out = NULL;
    /* A function's own copy of a line and its inlined one are two frames. */
    for (size_t i = 0, listed = 0; i < frames.count && listed < MOST_LINES; i++) {
        const struct frame *frame = frame_of(wording, frames.items[i].id);
        weight_t weight = frames.items[i].weight;
        for (struct part *later = frames.items + i + 1;
             weight && later < frames.items + frames.count; later++) {
            const struct frame *other = frame_of(wording, later->id);
            if (other->line == frame->line && span_equal(other->file, frame->file)) {
                weight += later->weight;
                later->weight = 0;
            }
        }
        if (!frame->line || !weight)
            continue;
        out = out ? out : wording_evidence(wording, heading);
        buffer_printf(out, "%s%.*s:%u ", listed++ ? ", " : "",
                      SPAN_ARGS(span_basename(frame->file)), frame->line);
        add_percent(out, weight, wording->group->weight);
    }
    if (out)
        buffer_add_char(out, '.');
    free(frames.items);
    return out != NULL;
}

static uint32_t most_repeats(const struct wording *wording) {
    uint32_t most = 0;
    for (size_t i = 0; i < wording->group->causes.count; i++)
        most = MAX(most, wording->causes->list.items[wording->group->causes.items[i]].most_repeats);
    return most;
}

/*
 * A walk of frame pointers skips the caller of a function that has no frame. The reader of
 * recordings puts it back or says that it could not. Text, which has no lines, was not checked.
 */
static bool may_skip_callee(const struct wording *wording, uint32_t function) {
    const struct causes *causes = wording->causes;
    const struct frame *frame = causes_function_frame(causes, function);
    return causes->traits.is_from_perf && frame->space != SPACE_JIT &&
           (causes->skips_callers || !frame->file.size ||
            profile_measure(causes->profile, MAIN_COLUMN)->is_from_text);
}

static void describe_own_code(const struct wording *wording) {
    const struct group *group = wording->group;
    struct buffer *text = &wording->finding->text;
    bool is_recursive =
        !group->is_spread && 2 * heaviest(wording, if_recursive, 0).weight > group->weight;
    start(wording, group->is_spread ? "spread" : is_recursive ? "recursion" : "hot-function");
    wording_blame(wording, group->function);
    wording_add_function(wording, text, group->function);
    part_list callers = divide(wording, BY_FUNCTION_OF(caller));
    if (group->is_spread)
        buffer_printf(text, ", spread over %zu callers.", callers.count);
    else if (is_recursive)
        buffer_printf(text, ", which recurses: one recorded stack has it %u times.",
                      most_repeats(wording));
    else
        buffer_add_string(text, " itself.");
    bool has_lines = list_lines(wording, "Its hottest lines: ", group->function);
    list(wording, "Inlined in it", by_inlined_code, group->function);
    if (callers.count && (group->is_spread || !wording->finding->evidence.size))
        wording_list_functions(wording,
                               may_skip_callee(wording, callers.items[0].id) ? "It runs under"
                                                                             : "Its callers",
                               callers.items, callers.count, group->weight);
    if (wording->causes->traits.has_idle_threads)
        wording_evidence(
            wording, "Dumps count waiting threads too; --label activity=running leaves them out.");
    if (!wording->finding->evidence.size)
        wording_evidence(wording, "The profile has no lines for it.");
    wording_suggest(wording, has_lines && !group->is_spread ? "--annotate" : "--callers",
                    group->function);
    free(callers.items);
}

/* Ends the sentence with the program's function that is most responsible. */
static void blame_caller(const struct wording *wording) {
    struct buffer *text = &wording->finding->text;
    weight_t whole = wording->group->weight;
    part_list callers = divide(wording, BY_FUNCTION_OF(holder));
    struct part caller = callers.items[0];
    weight_t unblamed = whole;
    for (size_t i = 0; i < callers.count; i++)
        unblamed -= callers.items[i].weight;
    if (2 * unblamed > whole) {
        buffer_printf(text, ", %son stacks that show no function of the program.",
                      callers.count ? "mostly " : "");
        wording_list_functions(wording, "The others are under", callers.items, callers.count,
                               whole);
        uint32_t entry = heaviest(wording, BY_FUNCTION_OF(entry)).id;
        if (wording->group->kind == CAUSE_LIBRARY &&
            trust_is_in_python(causes_function_frame(wording->causes, entry)))
            add_sentence(wording_evidence(wording, ""), trust_stack_remedy(true));
        wording_blame(wording,
                      weight_percent(caller.weight, whole) >= TELLING_PERCENT ? caller.id : entry);
        wording_suggest(wording, entry == NO_ID ? "--sort total" : "--callers", entry);
        free(callers.items);
        return;
    }
    buffer_add_string(text, ", and ");
    if (caller.weight == whole)
        buffer_add_string(text, "all");
    else
        add_percent(text, caller.weight, whole);
    buffer_add_string(text, " of that comes from ");
    struct part frame = heaviest(wording, by_frame_in, caller.id);
    if (frame.weight * 100 >= caller.weight * NEARLY_ALL_PERCENT) {
        wording_add_frame(wording, text, frame.id);
    } else {
        wording_add_function(wording, text, caller.id);
        list_lines(wording, "By line of that caller: ", caller.id);
    }
    /* A fault in the program's own code has no caller to skip. */
    bool is_direct = wording->group->kind == CAUSE_FAULT &&
                     2 * heaviest(wording, BY_FUNCTION_OF(detail)).weight < whole;
    bool is_unsure = !is_direct && may_skip_callee(wording, caller.id);
    buffer_add_string(text, is_unsure ? " or a function that it calls." : ".");
    wording_blame(wording, caller.id);
    wording_list_functions(wording, "Other callers", callers.items + 1, callers.count - 1, whole);
    wording_suggest(wording, frame_of(wording, frame.id)->line ? "--annotate" : "--callees",
                    caller.id);
    free(callers.items);
}

static void add_subject(const struct wording *wording) {
    const struct group *group = wording->group;
    if (group->function == NO_ID)
        buffer_add(&wording->finding->text, group->topic);
    else
        wording_add_function(wording, &wording->finding->text, group->function);
}

static void describe_system_call(const struct wording *wording) {
    const struct group *group = wording->group;
    struct buffer *text = &wording->finding->text;
    start(wording, "system-call");
    if (group->topic.size) {
        buffer_printf(text, "the system call %.*s", SPAN_ARGS(group->topic));
    } else if (group->function == NO_ID) {
        buffer_add_string(text, "system calls that no frame names");
    } else {
        buffer_add_string(text, "system calls made by ");
        wording_add_function(wording, text, group->function);
    }
    uint32_t call = heaviest(wording, BY_FUNCTION_OF(detail)).id;
    call = call == NO_ID ? group->function : call;
    const char *topic =
        call == NO_ID
            ? NULL
            : wording->causes->roles.words[wording->causes->roles.frames.items[call]].topic;
    if (topic && group->is_wait)
        buffer_printf(text, " (%s)", topic);
    if (group->topic.size)
        buffer_printf(wording_evidence(wording, "The call is "), "%.*s.", SPAN_ARGS(group->topic));
    list(wording, "It is made through", BY_FUNCTION_OF(entry));
    blame_caller(wording);
}

static void describe_locks(const struct wording *wording) {
    const struct group *group = wording->group;
    weight_t contended = heaviest(wording, if_contended, 0).weight;
    bool is_contended = weight_percent(contended, group->weight) >= CONTENDED_PERCENT;
    start(wording, is_contended ? "lock-contention" : "library-call");
    buffer_add(&wording->finding->text, group->topic.size ? group->topic
                                        : !is_contended   ? SPAN("taking and releasing locks")
                                        : contended == group->weight
                                            ? SPAN("contention for locks")
                                            : SPAN("locks that threads contend for"));
    list(wording, "It enters through", BY_FUNCTION_OF(entry));
    if (is_contended && contended < group->weight) {
        struct buffer *out = wording_evidence(wording, "Spinning and slow paths are ");
        add_percent(out, contended, group->weight);
        buffer_add_string(out, " of it.");
    }
    blame_caller(wording);
}

static void describe_allocation(const struct wording *wording) {
    const struct group *group = wording->group;
    struct buffer *text = &wording->finding->text;
    wording->finding->kind = "library-call";
    wording_start(wording, group->weight);
    buffer_add_string(text, "was allocated by ");
    wording_add_function(wording, text, group->function);
    buffer_add_char(text, '.');
    wording_blame(wording, group->function);
    list_lines(wording, "By line: ", group->function);
    if (heaviest(wording, BY_FUNCTION_OF(own)).weight)
        list(wording, "It allocates through", BY_FUNCTION_OF(entry));
    else
        wording_evidence(wording, "No function of the program is on its stacks.");
    list(wording, "Its callers", BY_FUNCTION_OF(caller));
    wording_suggest(wording, "--callers", group->function);
}

/* Work that no function of the program asked for. */
static void describe_background(const struct wording *wording) {
    const struct group *group = wording->group;
    uint32_t entry = heaviest(wording, BY_FUNCTION_OF(entry)).id;
    start(wording, group->kind == CAUSE_RUNTIME ? "runtime" : "hot-function");
    if (group->kind == CAUSE_INTERRUPT)
        buffer_add_string(&wording->finding->text,
                          group->is_wait ? "line for a CPU, after an interrupt" : "interrupts");
    else
        add_subject(wording);
    buffer_add_string(&wording->finding->text,
                      group->kind == CAUSE_KERNEL ? ", in the kernel." : ".");
    wording_blame(wording, entry);
    if (group->kind != CAUSE_KERNEL)
        list(wording, "It enters through", BY_FUNCTION_OF(entry));
    list(wording, "It runs under", BY_FUNCTION_OF(holder));
    wording_suggest(wording, group->kind == CAUSE_KERNEL ? "--callers" : "--callees", entry);
}

void describe_group(const struct wording *wording) {
    switch (wording->group->kind) {
    case CAUSE_OWN:
        describe_own_code(wording);
        break;
    case CAUSE_LIBRARY:
        start(wording, "library-call");
        add_subject(wording);
        if (wording->group->function == NO_ID)
            list(wording, "By function", BY_FUNCTION_OF(entry));
        else
            wording_evidence(wording, "It belongs to a library or a runtime.");
        blame_caller(wording);
        break;
    case CAUSE_SYSTEM_CALL:
        describe_system_call(wording);
        break;
    case CAUSE_CONTENTION:
        describe_locks(wording);
        break;
    case CAUSE_FAULT:
        start(wording, "page-faults");
        buffer_add_string(&wording->finding->text, "page faults");
        wording_evidence(wording, "The kernel maps each page of memory when it is first used.");
        list(wording, "The memory is touched by", BY_FUNCTION_OF(detail));
        blame_caller(wording);
        break;
    case CAUSE_ALLOCATION:
        describe_allocation(wording);
        break;
    default:
        describe_background(wording);
    }
    wording_end(wording);
}

/* The program's heaviest function that is not on nearly every stack, or else any. */
static uint32_t find_heaviest_subtree(const struct causes *causes, const weight_t *totals) {
    weight_t total = profile_total(causes->profile, MAIN_COLUMN);
    uint32_t best = 0;
    weight_t best_rank = -1;
    for (uint32_t function = 0; function < causes->roles.frames.count; function++) {
        const struct frame_role *role = causes_role(causes, causes->roles.frames.items[function]);
        bool fits = role->role == ROLE_OWN && !role->enters_kernel && !role->has_no_name &&
                    !role->ends_thread && totals[function] * 100 < total * NEARLY_ALL_PERCENT;
        weight_t rank = totals[function] + (fits && totals[function] ? total : 0);
        best = rank > best_rank ? function : best;
        best_rank = MAX(rank, best_rank);
    }
    return best;
}

void describe_flat(const struct wording *wording) {
    const struct causes *causes = wording->causes;
    struct finding *finding = wording->finding;
    weight_t *totals = causes_sum_totals(causes);
    uint32_t function = find_heaviest_subtree(causes, totals);
    finding->kind = "flat";
    wording_start(wording, totals[function]);
    free(totals);
    buffer_add_string(&finding->text, "is under ");
    wording_add_function(wording, &finding->text, function);
    buffer_add_string(&finding->text,
                      ", the heaviest subtree. No single function or cause stands out.");
    wording_blame(wording, function);
    if (wording->group) {
        struct finding largest = {0};
        describe_group(&(struct wording){causes, wording->group, &largest});
        buffer_add(wording_evidence(wording, "The largest: "), buffer_span(&largest.text));
        finding_deinit(&largest);
    }
    wording_suggest(wording, "--callees", function);
    wording_end(wording);
}
