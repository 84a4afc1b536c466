#include "lib/explain/roles.h"

#include <limits.h>
#include <stdlib.h>

#include "lib/threads/pipeline.h"

enum { FRAMES_A_PIECE = 1024 };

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
}

static bool matches(const struct name_pattern *pattern, struct span name, bool is_reserved) {
    if (pattern->has_any_start && pattern->has_any_end)
        return span_search(name, pattern->text) != NULL;
    size_t size = MIN(name.size, pattern->text.size);
    if (pattern->has_any_start)
        name = span_skip(name, name.size - size);
    else if (pattern->has_any_end || (pattern->has_variants && is_reserved))
        name = span_head(name, size);
    /* Most patterns already differ in their last byte, which is cheaper to try. */
    return span_last(name) == span_last(pattern->text) && span_equal(name, pattern->text);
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
    for (const char *word = words; *word; word += *word == ' ') {
        size_t size = 0;
        while (size < text->size && word[size] > ' ' && word[size] == text->data[size])
            size++;
        if (word[size] <= ' ') {
            *text = span_skip(*text, size);
            return true;
        }
        while (*word > ' ')
            word++;
    }
    return false;
}

bool starts_with_any(struct span text, const char *words) {
    return eat_any(&text, words);
}

static struct span plain_name(struct span name) {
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
    for (struct span rest = name; span_cut(&rest, '.'), rest.size;)
        if (starts_with_any(rest, "cold part. isra. constprop. abi0"))
            return span_between(name.data, rest.data - 1);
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

/* One thread's means to find roles. */
struct role_finder {
    const struct matcher *matcher;
    struct buffer name;
    struct span library; /* That of the last frame, which the next one mostly shares. */
    bool is_system;
};

static bool is_in_system_library(struct role_finder *finder, const struct frame *frame) {
    struct span library = frame_library(frame);
    if (!span_equal(library, finder->library))
        finder->is_system = starts_with_any(library, SYSTEM_LIBRARIES);
    finder->library = library;
    return finder->is_system;
}

/* A compiler's choice of what to inline says little of JIT code, and nothing of `main`. */
static bool is_poor_holder(const struct frame *holder) {
    return holder->space == SPACE_JIT || span_equal(holder->bare, SPAN("main")) ||
           span_equal(holder->bare, SPAN("main.main"));
}

static struct frame_role role_of(struct role_finder *finder, const struct frame *frame,
                                 struct frame_words *words) {
    *words = (struct frame_words){.plain = without_java_type(plain_name(frame->bare))};
    bool is_system = is_in_system_library(finder, frame);
    struct frame_role role = {
        .role = is_system ? ROLE_LIBRARY : ROLE_OWN,
        .is_main = span_equal(words->plain, SPAN("main")),
        .enters_kernel = frame->space == SPACE_KERNEL,
        .is_inlined = frame->is_inlined,
        .has_no_name = frame->kind == FRAME_UNKNOWN || frame->kind == FRAME_PLACEHOLDER,
        .is_unknown = frame->kind == FRAME_UNKNOWN,
        .is_poor_holder = is_poor_holder(frame),
        .ends_thread = frame->kind == FRAME_WAIT || frame->kind == FRAME_WAKER_MARK};
    if (frame->kind == FRAME_THREAD || frame->kind == FRAME_DIVIDER)
        role.role = ROLE_LIBRARY;
    if (frame->kind != FRAME_CODE)
        return role;
    const struct known_code *row =
        find_row(finder->matcher, with_java_dots(&finder->name, words->plain),
                 is_system || span_starts(frame->bare, SPAN("_")));
    if (!row || is_namesake(frame, row, is_system))
        return role;
    role.role = row->role;
    words->topic = row->topic;
    role.has_topic = row->topic != NULL;
    role.has_no_name = row->role == ROLE_OWN;
    /* CPython has functions such as sys_exit too, but not __x64_sys_exit. */
    bool may_be_users = starts_with_any(frame->bare, "sys_ futex_ __futex_");
    role.enters_kernel |= row->role >= ROLE_ENTRY && !may_be_users;
    if (row->role == ROLE_CALL)
        eat_any(&words->plain, "sys_ SyS_ ksys_");
    return role;
}

/* A function that is named after a system call is that call's wrapper. */
static void find_wrappers(struct roles *roles, const struct frame_table *frames) {
    struct names calls = {0};
    for (struct span words = span_of(SYSTEM_CALLS); words.size;)
        names_intern(&calls, span_cut_word(&words));
    for (uint32_t id = 0; id < frame_count(frames); id++)
        if (roles->by_frame[id].role == ROLE_CALL)
            names_intern(&calls, roles->words[id].plain);
    for (uint32_t id = 0; id < frame_count(frames); id++) {
        struct frame_role *role = &roles->by_frame[id];
        const struct frame *frame = frame_at(frames, id);
        bool may_wrap = role->role == ROLE_LIBRARY ||
                        (role->role == ROLE_OWN && !frame->file.size && frame->space != SPACE_JIT);
        struct span call = roles->words[id].plain;
        span_eat_end(&call, SPAN("_nocancel"));
        if (may_wrap && !role->enters_kernel && frame->kind == FRAME_CODE &&
            names_find(&calls, call) != NO_ID)
            role->role = ROLE_WRAPPER;
    }
    names_deinit(&calls);
}

static struct span shown_file(const struct frame *frame) {
    return frame->hides_file ? SPAN("") : frame->file;
}

static bool is_same_function(const struct frame *a, const struct frame *b) {
    return (a->space == SPACE_KERNEL) == (b->space == SPACE_KERNEL) &&
           span_equal(a->bare, b->bare) && span_equal(shown_file(a), shown_file(b));
}

static uint32_t hash_function(const struct frame *frame) {
    struct span file = shown_file(frame);
    return hash_bytes(frame->bare.data, frame->bare.size) + 3 * hash_bytes(file.data, file.size);
}

struct role_job {
    const struct frame_table *frames;
    struct matcher matcher;
    struct roles *roles;
    uint32_t *hashes; /* Of their functions. */
};

static void find_roles(void *context, size_t first, size_t end) {
    const struct role_job *job = context;
    struct role_finder finder = {.matcher = &job->matcher};
    for (uint32_t id = (uint32_t)first; id < end; id++) {
        job->roles->by_frame[id] =
            role_of(&finder, frame_at(job->frames, id), &job->roles->words[id]);
        job->hashes[id] = hash_function(frame_at(job->frames, id));
    }
    buffer_deinit(&finder.name);
}

static void number_functions(struct roles *roles, const struct frame_table *frames,
                             const uint32_t *hashes) {
    struct index index = {0};
    index_reserve(&index, frame_count(frames));
    uint32_t *firsts = VECTOR_RESERVE(roles->frames, frame_count(frames));
    for (uint32_t id = 0; id < frame_count(frames); id++) {
        size_t step = 0;
        uint32_t function;
        do
            function = index_next(&index, hashes[id], &step);
        while (function != NO_ID &&
               !is_same_function(frame_at(frames, firsts[function]), frame_at(frames, id)));
        if (function == NO_ID) {
            function = (uint32_t)roles->frames.count++;
            firsts[function] = id;
            index_add(&index, hashes[id], function);
        }
        roles->by_frame[id].function = function;
    }
    index_deinit(&index);
}

void roles_init(struct roles *roles, const struct profile *profile) {
    const struct frame_table *frames = &profile->frames;
    uint32_t count = frame_count(frames);
    *roles = (struct roles){.by_frame = xcalloc(count, sizeof *roles->by_frame),
                            .words = xcalloc(count, sizeof *roles->words)};
    struct role_job job = {
        .frames = frames, .roles = roles, .hashes = xcalloc(count, sizeof *job.hashes)};
    matcher_init(&job.matcher);
    pipeline_for(count, FRAMES_A_PIECE, find_roles, &job, profile->workers);
    number_functions(roles, frames, job.hashes);
    for (uint32_t id = 0; id < count; id++)
        roles->has_kernel |= roles->by_frame[id].enters_kernel;
    /* With no sign of system calls, `read` may as well be the program's own. */
    if (roles->has_kernel || measure_has_waits(profile_measure(profile, MAIN_COLUMN)))
        find_wrappers(roles, frames);
    matcher_deinit(&job.matcher);
    free(job.hashes);
}

void roles_deinit(struct roles *roles) {
    free(roles->by_frame);
    free(roles->words);
    free(roles->frames.items);
}
