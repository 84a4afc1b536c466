#include "collapse/core/task_choice.h"

#include <inttypes.h>
#include <stdlib.h>

#include "lib/frames/pattern.h"

void task_options_deinit(struct task_options *options) {
    free(options->pids.items);
    free(options->cpus.items);
    free(options->comms.items);
}

static bool parse_range(struct span text, struct number_range *range) {
    bool has_end = span_find(text, '-');
    *range = (struct number_range){0};
    if (!span_to_decimal(span_cut(&text, '-'), &range->first))
        return false;
    range->last = range->first;
    return !has_end || (span_to_decimal(text, &range->last) && range->first <= range->last);
}

/* Blanks separate too, so that the output of pidof or pgrep will do. */
static struct error *parse_ranges(number_ranges *ranges, const char *option,
                                  const string_list *texts) {
    static const char separators[] = ", \t\r\n";
    for (size_t i = 0; i < texts->count; i++) {
        size_t count_before = ranges->count, size;
        bool valid = true;
        for (const char *at = texts->items[i]; valid && *(at += strspn(at, separators));
             at += size) {
            size = strcspn(at, separators);
            valid = parse_range((struct span){at, size}, VECTOR_PUSH(*ranges));
        }
        if (!valid || ranges->count == count_before)
            return error_create("%s takes numbers and ranges, such as 0,2-3; not '%s'", option,
                                texts->items[i]);
    }
    return NULL;
}

struct error *task_choice_init(struct task_choice *choice, const struct task_options *options) {
    *choice = (struct task_choice){.options = options,
                                   .is_used = options->pids.count || options->cpus.count ||
                                              options->comms.count};
    TRY(parse_ranges(&choice->pids, "--pids", &options->pids));
    TRY(parse_ranges(&choice->cpus, "--cpus", &options->cpus));
    return pattern_check("--comms", &options->comms);
}

void task_choice_deinit(struct task_choice *choice) {
    free(choice->pids.items);
    free(choice->cpus.items);
    for (size_t i = 0; i < choice->regexes.count; i++)
        regex_destroy(choice->regexes.items[i]);
    free(choice->regexes.items);
    frame_table_deinit(&choice->comms);
    free(choice->comm_is_chosen.items);
}

static bool is_among(number_ranges *ranges, int32_t number) {
    bool found = false;
    for (size_t i = 0; number >= 0 && i < ranges->count; i++) {
        struct number_range *range = &ranges->items[i];
        if (range->first <= (uint64_t)number && (uint64_t)number <= range->last)
            found = range->has_matched = true;
    }
    return found;
}

static struct error *test_name(struct task_choice *choice, struct span name, bool *matches) {
    const string_list *patterns = &choice->options->comms;
    uint32_t id = frame_table_intern(&choice->comms, name);
    if (id >= choice->comm_is_chosen.count) {
        bool *is_chosen = VECTOR_PUSH(choice->comm_is_chosen);
        *is_chosen = false;
        for (size_t i = 0; i < patterns->count && !*is_chosen; i++) {
            if (i == choice->regexes.count)
                TRY(pattern_compile(VECTOR_PUSH(choice->regexes), "--comms", patterns->items[i]));
            TRY(pattern_test(choice->regexes.items[i], patterns->items[i],
                             frame_at(&choice->comms, id), is_chosen));
        }
    }
    *matches |= choice->comm_is_chosen.items[id];
    return NULL;
}

/* A root frame shows blanks as `_`, and a pattern may be written for either form. */
static struct error *test_comm(struct task_choice *choice, struct span comm, bool *matches) {
    TRY(test_name(choice, comm, matches));
    if (!span_find(comm, ' '))
        return NULL;
    char *shown = xstrndup(comm.data, comm.size);
    for (char *blank = shown; (blank = strchr(blank, ' '));)
        *blank = '_';
    struct error *error = test_name(choice, span_of(shown), matches);
    free(shown);
    return error;
}

static struct error *check_facts(const struct task_choice *choice, const struct sample *sample) {
    bool is_folded = sample_is_text(sample);
    if (choice->pids.count && !sample->task.has_pid && !sample->task.has_tid)
        return error_create(
            "--pids needs each sample's process or thread, and this input has none%s",
            is_folded ? "; make the folded text with --tid" : "");
    if (choice->cpus.count && !sample->has_cpu)
        return error_create("--cpus needs each sample's CPU, and this input has none; %s",
                            is_folded ? "give it the recording"
                                      : "record with perf record --sample-cpu");
    if (choice->options->comms.count && !sample->has_task && !is_folded)
        return error_create(
            "--comms needs each sample's command, and this input has none; use --focus");
    return NULL;
}

struct error *task_choice_test(struct task_choice *choice, const struct sample *sample,
                               bool *is_kept) {
    const struct task *task = &sample->task;
    TRY(check_facts(choice, sample));
    bool by_pid = task->has_pid && is_among(&choice->pids, task->pid);
    bool by_tid = task->has_tid && is_among(&choice->pids, task->tid);
    bool by_cpu = !choice->cpus.count || is_among(&choice->cpus, sample->cpu);
    bool by_comm = !choice->options->comms.count;
    if (!by_comm)
        TRY(test_comm(choice, task->comm.size ? task->comm : SPAN("[unknown]"), &by_comm));
    *is_kept = (!choice->pids.count || by_pid || by_tid) && by_cpu && by_comm;
    choice->lacks_pids |= choice->pids.count && !task->has_pid && !by_tid;
    choice->left_out += !*is_kept;
    return NULL;
}

static void note_unmatched(const number_ranges *ranges, const char *option,
                           struct messages *messages) {
    struct buffer list = {0};
    for (size_t i = 0; i < ranges->count; i++) {
        const struct number_range *range = &ranges->items[i];
        if (range->has_matched)
            continue;
        buffer_printf(&list, "%s%" PRIu64, list.size ? "," : "", range->first);
        if (range->last != range->first)
            buffer_printf(&list, "-%" PRIu64, range->last);
    }
    if (list.size)
        messages_note(messages, "%s %s matches no sample", option, buffer_string(&list));
    buffer_deinit(&list);
}

void task_choice_report(const struct task_choice *choice, struct messages *messages) {
    bool *matches;
    note_unmatched(&choice->pids, "--pids", messages);
    note_unmatched(&choice->cpus, "--cpus", messages);
    error_destroy(
        pattern_match("--comms", &choice->options->comms, &choice->comms, messages, &matches));
    free(matches);
    if (choice->lacks_pids)
        messages_note(messages, "the input has only thread ids, so --pids cannot find a process's "
                                "other threads; use perf script -F +pid");
}
