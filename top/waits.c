#include "top/waits.h"

#include <stdlib.h>

#include "top/shares.h"

enum { MOST_WAITS = 10 };

static bool starts_with_any(struct span name, const char *const *prefixes) {
    while (*prefixes && !span_starts(name, span_of(*prefixes)))
        prefixes++;
    return *prefixes != NULL;
}

/* Text with no tags shows the kernel only by the functions through which it is entered. */
static bool is_kernel(const struct frame *frame) {
    static const char *const entries[] = {
        "entry_SYSCALL_", "asm_exc_", "asm_sysvec_", "asm_common_interrupt", "el0t_", "el0_", NULL};
    return frame->space == SPACE_KERNEL || starts_with_any(frame->function, entries);
}

/* The functions of the C and C++ libraries that lie between a program and its waits. */
static bool is_system_code(struct span name) {
    static const char *const prefixes[] = {"_",    "[",    "std::", "pthread_", "futex_",    "lll_",
                                           "sem_", "cnd_", "mtx_",  "thrd_",    "do_futex_", NULL};
    static const char calls[] =
        " accept accept4 clock_nanosleep close connect epoll_pwait epoll_wait fdatasync fflush "
        "fgets flock fread fsync fwrite getline msync nanosleep new_do_write open open64 pause "
        "poll ppoll pread pread64 pselect pwrite pwrite64 read readv recv recvfrom recvmsg select "
        "send sendmsg sendto sigwait sleep syscall usleep wait wait4 waitpid write writev ";

    /* A version may follow, or a file that --stable-names has left without its line. */
    struct span rest = name, call = span_cut(&rest, '@');
    if (!span_search(call, SPAN("::")))
        call = span_cut(&(struct span){call.data, call.size}, ':');
    char *word = xasprintf(" %.*s ", SPAN_ARGS(call));
    bool is_call = strstr(calls, word) != NULL;
    free(word);
    return is_call || starts_with_any(name, prefixes);
}

enum frame_role { ROLE_PROGRAM, ROLE_SYSTEM, ROLE_KERNEL, ROLE_WAIT_MARK, ROLE_WAKER_MARK };

static uint8_t *find_roles(const struct frame_table *frames) {
    uint8_t *roles = xcalloc(frame_count(frames), sizeof *roles);
    for (uint32_t id = 0; id < frame_count(frames); id++) {
        const struct frame *frame = frame_at(frames, id);
        roles[id] = frame->kind == FRAME_WAIT         ? ROLE_WAIT_MARK
                    : frame->kind == FRAME_WAKER_MARK ? ROLE_WAKER_MARK
                    : is_kernel(frame)                ? ROLE_KERNEL
                    : is_system_code(frame->function) ? ROLE_SYSTEM
                                                      : ROLE_PROGRAM;
    }
    return roles;
}

/* One thread's part of a stack. A waker's is upside down, so its STEP is -1. */
struct thread_frames {
    const uint32_t *root;
    ptrdiff_t step;
    ptrdiff_t count;
};

/* Appends the program's innermost function, between its caller and what it called. */
static void add_call_site(struct buffer *out, const struct frame_table *table, const uint8_t *roles,
                          struct thread_frames frames) {
    ptrdiff_t innermost = 0;
    for (ptrdiff_t at = 0; at < frames.count && roles[frames.root[at * frames.step]] != ROLE_KERNEL;
         at++)
        if (roles[frames.root[at * frames.step]] == ROLE_PROGRAM)
            innermost = at;
    ptrdiff_t first = MAX(innermost - 1, 0);
    for (ptrdiff_t at = first; at <= innermost + 1 && at < frames.count; at++) {
        buffer_add_string(out, at > first ? " > " : "");
        buffer_add(out, frame_at(table, frames.root[at * frames.step])->name);
    }
}

/* Returns false if the stack is not a wait. */
static bool describe_wait(struct buffer *out, const struct frame_table *table, const uint8_t *roles,
                          const struct stack *stack, bool all_are_waits) {
    uint32_t end = 0;
    while (end < stack->depth && roles[stack->frames[end]] < ROLE_WAIT_MARK)
        end++;
    if (end == stack->depth && !all_are_waits)
        return false;
    add_call_site(out, table, roles,
                  (struct thread_frames){.root = stack->frames, .step = 1, .count = end});
    while (end < stack->depth && roles[stack->frames[end]] != ROLE_WAKER_MARK)
        end++;
    if (end + 1 >= stack->depth)
        return true;
    buffer_add_string(out, ", woken by ");
    add_call_site(out, table, roles,
                  (struct thread_frames){.root = stack->frames + stack->depth - 1,
                                         .step = -1,
                                         .count = stack->depth - 1 - end});
    return true;
}

/* For text with no header: whether every stack, or the part below its waker, ends in the scheduler.
 */
static bool all_end_in_scheduler(const struct profile *profile, const uint8_t *roles) {
    static const char *const leaves[] = {"schedule", "__schedule", "finish_task_switch", NULL};
    bool all_do = true;
    FOR_EACH_STACK (stack, &profile->stacks) {
        uint32_t leaf = 0;
        while (all_do && leaf + 1 < stack.depth && roles[stack.frames[leaf + 1]] != ROLE_WAKER_MARK)
            leaf++;
        all_do &= starts_with_any(profile_frame(profile, stack.frames[leaf])->function, leaves);
    }
    return all_do;
}

struct wait {
    weight_t weight;
    struct span text;
};

static int compare_waits(const void *left, const void *right) {
    const struct wait *a = left, *b = right;
    int order = weight_compare(b->weight, a->weight);
    return order ? order : span_compare(a->text, b->text);
}

static void list_waits(struct table *table, struct wait *waits, size_t count, weight_t total,
                       const struct measure *measure) {
    struct buffer time = {0};
    qsort(waits, count, sizeof *waits, compare_waits);
    table_summarise(table, "The longest waits, by the code that waited:");
    for (size_t i = 0; i < MIN(count, MOST_WAITS); i++, time.size = 0) {
        shares_format_amount(&time, measure, waits[i].weight);
        table_summarise(table, "%6.2f%% %10s  %.*s", weight_percent(waits[i].weight, total),
                        buffer_string(&time), SPAN_ARGS(waits[i].text));
    }
    buffer_deinit(&time);
}

static bool has_scheduler(const struct frame_table *frames) {
    for (uint32_t id = 0; id < frame_count(frames); id++) {
        const struct frame *frame = frame_at(frames, id);
        if (span_equal(frame->function, SPAN("schedule")) &&
            (!frame_is_tagged(frame) || frame->space == SPACE_KERNEL))
            return true;
    }
    return false;
}

void waits_summarise(struct table *table, const struct profile *profile) {
    const struct measure *measure = profile_measure(profile, MAIN_COLUMN);
    bool may_be_waits = !measure->event && has_scheduler(&profile->frames);
    if (!measure_has_waits(measure) && !may_be_waits)
        return;
    uint8_t *roles = find_roles(&profile->frames);
    bool all_are_waits = measure_kind(measure) == MEASURE_WAITING ||
                         (may_be_waits && all_end_in_scheduler(profile, roles));
    if (!all_are_waits && frame_table_find(&profile->frames, FRAME_WAIT) == NO_ID &&
        frame_table_find(&profile->frames, FRAME_WAKER_MARK) == NO_ID) {
        free(roles);
        return;
    }
    struct names texts = {0};
    VECTOR(struct wait) waits = {0};
    struct buffer text = {0};
    FOR_EACH_STACK (stack, &profile->stacks) {
        text.size = 0;
        if (!describe_wait(&text, &profile->frames, roles, &stack, all_are_waits))
            continue;
        uint32_t id = names_intern(&texts, buffer_span(&text));
        if (id >= waits.count)
            *VECTOR_PUSH(waits) = (struct wait){.text = names_get(&texts, id)};
        waits.items[id].weight += profile_weight(profile, MAIN_COLUMN, stack.id);
    }
    if (waits.count)
        list_waits(table, waits.items, waits.count, profile_total(profile, MAIN_COLUMN), measure);
    buffer_deinit(&text);
    free(waits.items);
    names_deinit(&texts);
    free(roles);
}
