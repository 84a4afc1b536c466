#include "lib/explain/roles.h"

#include <limits.h>
#include <stdlib.h>

struct name_pattern {
    struct span text; /* Without its stars. */
    bool has_any_start;
    bool has_any_end;
    bool has_variants;
    const struct known_code *row;
};

/* By first byte, in the table's order. Those with any start are at 0. */
struct matcher {
    VECTOR(struct name_pattern) patterns[UCHAR_MAX + 1];
    struct arena texts;
    struct buffer name;
};

static void matcher_add(struct matcher *matcher, struct span word, const struct known_code *row) {
    struct name_pattern pattern = {.row = row, .has_any_start = span_eat(&word, SPAN("*"))};
    pattern.has_any_end = span_eat_end(&word, SPAN("*"));
    pattern.has_variants = span_eat_end(&word, SPAN("+"));
    char *text = arena_copy(&matcher->texts, word.data, word.size);
    for (char *space = text; (space = strchr(space, '~'));)
        *space = ' ';
    pattern.text = span_of(text);
    *VECTOR_PUSH(matcher->patterns[pattern.has_any_start ? 0 : (unsigned char)*text]) = pattern;
}

static void matcher_init(struct matcher *matcher) {
    *matcher = (struct matcher){0};
    for (const struct known_code *row = KNOWN_CODE; row->names; row++)
        for (struct span words = span_of(row->names); words.size;)
            matcher_add(matcher, span_cut_word(&words), row);
}

static void matcher_deinit(struct matcher *matcher) {
    for (size_t i = 0; i < ARRAY_SIZE(matcher->patterns); i++)
        free(matcher->patterns[i].items);
    arena_deinit(&matcher->texts);
    buffer_deinit(&matcher->name);
}

static bool matches(const struct name_pattern *pattern, struct span name, bool is_reserved) {
    if (pattern->has_any_start)
        return pattern->has_any_end ? span_search(name, pattern->text) != NULL
                                    : span_ends(name, pattern->text);
    bool has_any_end = pattern->has_any_end || (pattern->has_variants && is_reserved);
    return (has_any_end ? span_starts : span_equal)(name, pattern->text);
}

static const struct known_code *find_row(const struct matcher *matcher, struct span name,
                                         bool is_reserved) {
    const struct known_code *found = NULL;
    const unsigned char lists[] = {name.size ? (unsigned char)name.data[0] : 0, 0};
    for (size_t list = 0; list < ARRAY_SIZE(lists); list++) {
        const struct name_pattern *pattern = matcher->patterns[lists[list]].items;
        for (size_t left = matcher->patterns[lists[list]].count; left; left--, pattern++)
            if ((!found || pattern->row < found) && matches(pattern, name, is_reserved))
                found = pattern->row;
    }
    return found;
}

/* Removes the first of the WORDS that TEXT starts with, and says whether there was one. */
static bool eat_any(struct span *text, const char *words) {
    for (struct span rest = span_of(words); rest.size;)
        if (span_eat(text, span_cut(&rest, ' ')))
            return true;
    return false;
}

bool starts_with_any(struct span text, const char *words) {
    return eat_any(&text, words);
}

static struct span plain_name(struct span name) {
    static const char *const endings[] = {".cold", ".part.", ".isra.", ".constprop.", ".abi0"};
    while (span_starts(name, SPAN("_"))) {
        name = span_skip(name, 1);
        eat_any(&name, NAME_PREFIXES);
    }
    name = span_cut(&name, '@');
    /* --stable-names leaves a function's file without its line. */
    const char *file = span_ends(name, SPAN(".c")) || span_ends(name, SPAN(".S"))
                           ? span_find_last(name, ':')
                           : NULL;
    name = span_between(name.data, file ? file : span_end(name));
    for (size_t i = 0; i < ARRAY_SIZE(endings) && span_find(name, '.'); i++) {
        const char *ending = span_search(name, span_of(endings[i]));
        name = span_between(name.data, ending ? ending : span_end(name));
    }
    return name;
}

/* The JVM's perf map has `int Shop.count`, which starts with the method's type. */
static struct span without_java_type(struct span name) {
    struct span method = name;
    span_cut(&method, ' ');
    bool is_java = span_find(method, '.') && !span_find(name, ':') && !span_find(name, '/');
    return is_java ? method : name;
}

/* Profilers of Java write java/lang/String:::length, java/lang/String.length and more. */
static struct span with_java_dots(struct buffer *out, struct span name) {
    if (!starts_with_any(name, "java/ javax/ jdk/ sun/"))
        return name;
    for (out->size = 0; name.size;) {
        bool is_dot = eat_any(&name, "/ ::: ::");
        buffer_add_char(out, (char)(is_dot ? '.' : name.data[0]));
        name = span_skip(name, !is_dot);
    }
    return buffer_span(out);
}

struct span frame_library(const struct frame *frame) {
    struct span library = frame->library.size ? frame->library : frame->function;
    bool has_brackets = span_starts(library, SPAN("[")) && span_eat_end(&library, SPAN("]"));
    if (!frame->library.size && (!has_brackets || frame->kind != FRAME_PLACEHOLDER))
        return SPAN("");
    return span_skip(library, has_brackets);
}

static bool is_in_word(char c) {
    return is_letter(c) || is_digit(c);
}

/* A program may have a `select` or a `start` of its own, and a script a `free`. */
static bool is_namesake(const struct frame *frame, const struct known_code *row, bool is_system) {
    if (row->role >= ROLE_ENTRY)
        return frame->space == SPACE_USER || frame->space == SPACE_JIT;
    if (frame->space == SPACE_KERNEL)
        return row->role != ROLE_IDLE;
    if (is_system || !span_all(frame->bare, is_in_word))
        return false;
    bool is_script = frame->bare.size != frame->function.size;
    bool is_any_word = row->role <= ROLE_LIBRARY && frame->bare.data[0] >= 'a';
    return is_script || (is_any_word && frame->library.size) ||
           span_equal(frame->bare, SPAN("start"));
}

static struct frame_role role_of(struct matcher *matcher, const struct frame *frame) {
    struct span library = frame_library(frame);
    bool is_system = library.size && eat_any(&library, SYSTEM_LIBRARIES);
    struct frame_role role = {
        .role = is_system ? ROLE_LIBRARY : ROLE_OWN,
        .plain = without_java_type(plain_name(frame->bare)),
        .enters_kernel = frame->space == SPACE_KERNEL,
        .is_inlined = frame->is_inlined,
        .has_no_name = frame->kind == FRAME_UNKNOWN || frame->kind == FRAME_PLACEHOLDER,
        .ends_thread = frame->kind == FRAME_WAIT || frame->kind == FRAME_WAKER_MARK};
    if (frame->kind == FRAME_THREAD || frame->kind == FRAME_DIVIDER)
        role.role = ROLE_LIBRARY;
    if (frame->kind != FRAME_CODE)
        return role;
    const struct known_code *row = find_row(matcher, with_java_dots(&matcher->name, role.plain),
                                            is_system || span_starts(frame->bare, SPAN("_")));
    if (!row || is_namesake(frame, row, is_system))
        return role;
    role.role = row->role;
    role.topic = row->topic;
    role.has_no_name = row->role == ROLE_OWN;
    /* CPython has functions such as sys_exit too, but not __x64_sys_exit. */
    bool may_be_users = starts_with_any(frame->bare, "sys_ futex_ __futex_");
    role.enters_kernel |= row->role >= ROLE_ENTRY && !may_be_users;
    if (row->role == ROLE_CALL)
        eat_any(&role.plain, "sys_ SyS_ ksys_");
    return role;
}

/* A function that is named after a system call is that call's wrapper. */
static void find_wrappers(struct roles *roles, const struct frame_table *frames) {
    struct names calls = {0};
    for (struct span words = span_of(SYSTEM_CALLS); words.size;)
        names_intern(&calls, span_cut_word(&words));
    for (uint32_t id = 0; id < frame_count(frames); id++)
        if (roles->by_frame[id].role == ROLE_CALL)
            names_intern(&calls, roles->by_frame[id].plain);
    for (uint32_t id = 0; id < frame_count(frames); id++) {
        struct frame_role *role = &roles->by_frame[id];
        const struct frame *frame = frame_at(frames, id);
        bool may_wrap = role->role == ROLE_LIBRARY ||
                        (role->role == ROLE_OWN && !frame->file.size && frame->space != SPACE_JIT);
        struct span call = role->plain;
        span_eat_end(&call, SPAN("_nocancel"));
        if (may_wrap && !role->enters_kernel && frame->kind == FRAME_CODE &&
            names_find(&calls, call) != NO_ID)
            role->role = ROLE_WRAPPER;
    }
    names_deinit(&calls);
}

void roles_init(struct roles *roles, const struct profile *profile) {
    const struct frame_table *frames = &profile->frames;
    *roles = (struct roles){.by_frame = xcalloc(frame_count(frames), sizeof *roles->by_frame)};
    struct matcher matcher;
    struct names functions = {0};
    struct buffer key = {0};
    matcher_init(&matcher);
    for (uint32_t id = 0; id < frame_count(frames); id++, key.size = 0) {
        const struct frame *frame = frame_at(frames, id);
        struct frame_role *role = &roles->by_frame[id];
        *role = role_of(&matcher, frame);
        roles->has_kernel |= role->enters_kernel;
        buffer_add(&key, frame->bare);
        buffer_add_char(&key, frame->space == SPACE_KERNEL ? '\t' : '\n');
        buffer_add(&key, frame->hides_file ? SPAN("") : frame->file);
        role->function = names_intern(&functions, buffer_span(&key));
        if (role->function == roles->frames.count)
            *VECTOR_PUSH(roles->frames) = id;
    }
    /* With no sign of system calls, `read` may as well be the program's own. */
    if (roles->has_kernel || measure_has_waits(profile_measure(profile, MAIN_COLUMN)))
        find_wrappers(roles, frames);
    buffer_deinit(&key);
    names_deinit(&functions);
    matcher_deinit(&matcher);
}

void roles_deinit(struct roles *roles) {
    free(roles->by_frame);
    free(roles->frames.items);
}
