#include "top/rows.h"

#include <stdlib.h>

#include "lib/profile/edit.h"

const char *row_kind_name(size_t kind) {
    return (const char *[]){"function", "dso", "file", "line", "comm", NULL}[kind];
}

struct error *rows_check(enum row_kind kind, const struct sites *sites, const char *option) {
    if (kind == BY_DSO && !sites->has_libraries)
        return error_create("%s needs each frame's library, and this input has none; give foldtop "
                            "the recording, or make the folded text with fold --dso (for perf "
                            "script -F, keep the field dso)",
                            option);
    if ((kind == BY_FILE || kind == BY_LINE) && !sites->has_lines)
        return error_create("%s needs source lines, and this input has none; build with -g, and "
                            "give foldtop the recording, or make the folded text with fold "
                            "--srcline (for perf script text, add --inline)",
                            option);
    return NULL;
}

static bool keep_only_root(struct stack *stack, void *context) {
    (void)context;
    stack->depth = 1;
    return true;
}

/* Whether its name shows that the frame is no command. */
static bool is_code(const struct frame *frame) {
    bool has_space = frame->space != SPACE_UNKNOWN || frame->is_inlined;
    return frame->kind != FRAME_THREAD &&
           (has_space || (frame->library.size && !frame->hides_library) ||
            (frame->file.size && !frame->hides_file));
}

struct error *rows_reduce_to_commands(struct profile *profile) {
    profile_edit(profile, keep_only_root, NULL);
    for (size_t i = 0; i < profile->stacks.count; i++)
        if (is_code(profile_frame(profile, profile->stacks.items[i].own[0])))
            return error_create("--by comm needs each stack's command, and these start with "
                                "functions; give foldtop a recording of perf, and fold without "
                                "--no-comm and --skip-after");
    return NULL;
}

static void add_source_row(struct buffer *out, const struct site *site, enum row_kind kind) {
    if (site->file.size)
        site_format(out, site, kind == BY_LINE ? site->line : 0);
    else if (kind == BY_LINE)
        buffer_add(out, site->function);
    else
        buffer_add(out, site->library.size ? site->library : SPAN("[unknown]"));
    if (kind == BY_LINE ? !site->line : !site->file.size)
        buffer_add_string(out, kind == BY_LINE ? " [no line]" : " [no file]");
}

static void add_row(struct buffer *out, const struct frame *frame, const struct site *site,
                    enum row_kind kind) {
    if (kind == BY_FUNCTION || kind == BY_COMM || frame->kind == FRAME_WAIT) {
        buffer_add(out, frame->untiered);
        buffer_add_char(out, '\n');
        buffer_add(out, frame->hides_library ? site->library : SPAN(""));
    } else if (kind == BY_DSO) {
        buffer_add(out, site->library.size ? site->library : SPAN("[unknown]"));
    } else {
        add_source_row(out, site, kind);
    }
}

/* By frame: whether it is a command, which is not code and is only ever a root. */
static bool *find_commands(const struct profile *profile) {
    bool *is_command = xcalloc(frame_count(&profile->frames), sizeof *is_command);
    for (uint32_t id = 0; id < frame_count(&profile->frames); id++)
        is_command[id] = !is_code(profile_frame(profile, id));
    for (size_t i = 0; i < profile->stacks.count; i++) {
        const struct stack_delta *stack = &profile->stacks.items[i];
        for (uint32_t at = MAX(stack->shared, 1); at < stack->depth; at++)
            is_command[stack->own[at - stack->shared]] = false;
    }
    return is_command;
}

/* A stack that is only a command has no frame to count in, and its weight must not go missing. */
static void add_bare_commands(struct functions *rows, const struct profile *profile,
                              const bool *is_command) {
    struct function *bare = functions_add(rows, SPAN("[no frames]"), profile->columns.count);
    bool has_weight = false;
    for (size_t i = 0; i < profile->stacks.count; i++) {
        const struct stack_delta *stack = &profile->stacks.items[i];
        if (stack->depth > 1 || !is_command[stack->own[0]])
            continue;
        for (size_t column = 0; column < profile->columns.count; column++) {
            bare->total[column] = bare->self[column] += profile_weight(profile, column, i);
            has_weight |= bare->self[column] != 0;
        }
    }
    rows->list.count -= !has_weight;
}

void rows_sum(struct functions *rows, const struct profile *profile, const struct sites *sites,
              enum row_kind kind, struct function_choice choice) {
    if (!sites->by_frame) {
        functions_init(rows, profile, choice);
        return;
    }
    uint32_t count = frame_count(&profile->frames);
    bool *is_command = kind == BY_FUNCTION || kind == BY_COMM ? NULL : find_commands(profile);
    struct span *texts = xcalloc(count, sizeof *texts);
    struct arena arena = {0};
    struct buffer text = {0};
    for (uint32_t id = 0; id < count; id++, text.size = 0) {
        if (is_command && is_command[id])
            continue;
        add_row(&text, profile_frame(profile, id), &sites->by_frame[id], kind);
        texts[id] = (struct span){arena_copy(&arena, text.data, text.size), text.size};
    }
    choice.names = texts;
    functions_init(rows, profile, choice);
    if (is_command && choice.role == ROLE_ANY)
        add_bare_commands(rows, profile, is_command);
    buffer_deinit(&text);
    arena_deinit(&arena);
    free(texts);
    free(is_command);
}

struct span row_cut_library(struct span *name) {
    struct span library = *name;
    *name = span_cut(&library, '\n');
    return library;
}
