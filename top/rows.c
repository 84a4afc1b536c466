#include "top/rows.h"

#include <stdlib.h>

#include "lib/folded/header.h"
#include "lib/profile/place.h"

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

static bool group_by_root(struct stack *stack, void *context) {
    (void)context;
    stack->group = stack->frames[0];
    return true;
}

void rows_keep_commands(struct profile *profile) {
    profile_edit(profile, group_by_root, NULL);
}

static bool keep_only_root(struct stack *stack, void *context) {
    (void)context;
    stack->frames[0] = stack->group;
    stack->depth = 1;
    return true;
}

static bool is_code(struct span name) {
    struct place place = place_split(name);
    return (place.tag && place.tag != TAG_WAKER) || place.library.size || place.file.size;
}

struct error *rows_reduce_to_commands(struct profile *profile) {
    profile_edit(profile, keep_only_root, NULL);
    for (size_t i = 0; i < profile->stacks.count; i++)
        if (is_code(names_get(&profile->names, profile->stacks.items[i].frames[0])))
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

static void add_row(struct buffer *out, struct span name, const struct site *site,
                    enum row_kind kind) {
    if (kind == BY_FUNCTION || kind == BY_COMM || span_equal(name, OFF_CPU_FRAME)) {
        buffer_add(out, tag_strip(name));
        buffer_add_char(out, '\n');
        buffer_add(out, site->name_hides_library ? site->library : SPAN(""));
    } else if (kind == BY_DSO) {
        buffer_add(out, site->library.size ? site->library : SPAN("[unknown]"));
    } else {
        add_source_row(out, site, kind);
    }
}

/* By name: whether it is a command, which has no place and is only ever a root. */
static bool *find_commands(const struct profile *profile) {
    bool *is_command = xcalloc(names_count(&profile->names), sizeof *is_command);
    for (uint32_t id = 0; id < names_count(&profile->names); id++)
        is_command[id] = !is_code(names_get(&profile->names, id));
    for (size_t i = 0; i < profile->stacks.count; i++) {
        const struct stack *stack = &profile->stacks.items[i];
        for (uint32_t at = 1; at < stack->depth; at++)
            is_command[stack->frames[at]] = false;
    }
    return is_command;
}

/* A stack that is only a command has no frame to count in, and its weight must not go missing. */
static void add_bare_commands(struct functions *rows, const struct profile *profile,
                              const bool *is_command) {
    struct function bare = {.name = SPAN("[no frames]")};
    for (size_t i = 0; i < profile->stacks.count; i++) {
        const struct stack *stack = &profile->stacks.items[i];
        if (stack->depth == 1 && is_command[stack->frames[0]])
            bare.total[AFTER] = bare.self[AFTER] += stack->weights[AFTER];
    }
    if (bare.total[AFTER])
        *VECTOR_PUSH(rows->list) = bare;
}

void rows_sum(struct functions *rows, const struct profile *profile, const struct sites *sites,
              enum row_kind kind, enum function_role role, const bool *chosen) {
    if (!sites->by_name) {
        functions_init(rows, profile, role, chosen);
        return;
    }
    uint32_t count = names_count(&profile->names);
    bool *is_command = kind == BY_FUNCTION || kind == BY_COMM ? NULL : find_commands(profile);
    struct span *texts = xcalloc(count, sizeof *texts);
    struct arena arena = {0};
    struct buffer text = {0};
    for (uint32_t id = 0; id < count; id++, text.size = 0) {
        if (is_command && is_command[id])
            continue;
        add_row(&text, names_get(&profile->names, id), &sites->by_name[id], kind);
        texts[id] = (struct span){arena_copy(&arena, text.data, text.size), text.size};
    }
    functions_init_rows(rows, profile, texts, role, chosen);
    if (is_command && role == ROLE_ANY)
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
