#include "lib/frames/pattern.h"

#include <stdlib.h>

#include "lib/frames/nearest_names.h"

bool pattern_sees_tags(const char *pattern) {
    return strstr(pattern, "_\\[") != NULL;
}

struct error *pattern_compile(struct regex **regex, const char *option, const char *pattern) {
    char *label = xasprintf("%s '%s'", option, pattern);
    struct error *error = regex_create(regex, span_of(pattern), REGEX_EXTENDED, label);
    free(label);
    return error;
}

struct error *pattern_test(struct regex *regex, const char *pattern, const struct frame *frame,
                           bool *matches) {
    /* Otherwise `k` would match every kernel frame by its tag. */
    if (pattern_sees_tags(pattern))
        return regex_test(regex, frame->text, matches);
    const struct span forms[] = {frame->name, frame->untiered, frame->function, frame->bare};
    *matches = false;
    for (size_t i = 0; i < ARRAY_SIZE(forms) && !*matches; i++)
        if (!i || forms[i].data != forms[i - 1].data || forms[i].size != forms[i - 1].size)
            TRY(regex_test(regex, forms[i], matches));
    return NULL;
}

static struct error *match_one(const char *option, const char *pattern,
                               const struct frame_table *frames, bool *matches) {
    struct regex *regex;
    struct error *error = pattern_compile(&regex, option, pattern);
    for (uint32_t id = 0; id < frame_count(frames) && !error; id++)
        error = pattern_test(regex, pattern, frame_at(frames, id), &matches[id]);
    regex_destroy(regex);
    return error;
}

static void note_no_match(struct messages *messages, const char *option, const char *pattern,
                          const struct frame_table *frames) {
    struct buffer advice = {0};
    nearest_names_add(&advice, pattern, frames);
    if (strpbrk(pattern, "([+*"))
        buffer_add_string(&advice, "; write \\ before any of ( [ + * that is meant as text");
    messages_note(messages, "%s '%s' matches no name%s", option, pattern, buffer_string(&advice));
    buffer_deinit(&advice);
}

struct error *pattern_match(const char *option, const string_list *patterns,
                            const struct frame_table *frames, struct messages *messages,
                            bool **matches) {
    *matches = xcalloc(frame_count(frames), sizeof **matches);
    struct error *error = NULL;
    for (size_t i = 0; i < patterns->count && !error; i++) {
        bool *own = xcalloc(frame_count(frames), sizeof *own), is_used = false;
        error = match_one(option, patterns->items[i], frames, own);
        for (uint32_t id = 0; id < frame_count(frames); id++) {
            is_used |= own[id];
            (*matches)[id] |= own[id];
        }
        free(own);
        if (!error && !is_used && messages && frame_count(frames))
            note_no_match(messages, option, patterns->items[i], frames);
    }
    return error;
}

struct error *pattern_check(const char *option, const string_list *patterns) {
    bool *matches;
    struct error *error = pattern_match(option, patterns, &(struct frame_table){0}, NULL, &matches);
    free(matches);
    return error;
}
