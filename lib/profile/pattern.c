#include "lib/profile/pattern.h"

#include <stdlib.h>

#include "lib/base/buffer.h"
#include "lib/profile/frame_facts.h"
#include "lib/profile/place.h"

/* regexec tries each start in turn, which is quick on short names and quadratic on long ones. */
enum { LONG_NAME = 512 };

/* The size of the escape, bracket expression or single byte that TEXT starts with. */
static size_t atom_size(struct span text) {
    if (text.data[0] != '[')
        return MIN(text.data[0] == '\\' ? 2U : 1U, text.size);
    struct span rest = span_skip(text, 1);
    span_eat(&rest, SPAN("^"));
    span_eat(&rest, SPAN("]"));
    while (rest.size && !span_eat(&rest, SPAN("]"))) {
        bool is_class =
            rest.size > 2 && rest.data[0] == '[' && span_find(SPAN(":.="), rest.data[1]);
        const char *end = is_class ? span_search(span_skip(rest, 2),
                                                 (struct span){(char[]){rest.data[1], ']'}, 2})
                                   : NULL;
        rest = span_between(end ? end + 2 : rest.data + 1, span_end(rest));
    }
    return text.size - rest.size;
}

/*
 * Fills OUT with a pattern that matches the same names in one pass, by starting each alternative
 * with "any text from the start". One with a back reference such as `\1` has no such form, and
 * stays as it is.
 */
static void add_one_pass_form(struct buffer *out, struct span pattern) {
    const struct span whole = pattern;
    const struct span any_text = SPAN("^[^\n]*");
    buffer_add(out, any_text);
    for (size_t depth = 0; pattern.size;) {
        struct span atom = span_head(pattern, atom_size(pattern));
        pattern = span_skip(pattern, atom.size);
        buffer_add(out, atom);
        if (atom.data[0] == '\\' && is_digit(span_last(atom))) {
            out->size = 0;
            buffer_add(out, whole);
            return;
        }
        depth += atom.data[0] == '(';
        depth -= atom.data[0] == ')' && depth;
        if (atom.data[0] == '|' && !depth)
            buffer_add(out, any_text);
    }
}

bool pattern_sees_tags(const char *pattern) {
    return strstr(pattern, "_\\[") != NULL;
}

struct error *pattern_compile(regex_t *regex, const char *option, const char *pattern, int flags) {
    char cause[128];
    int status = MEMORY_CHECKED(regcomp(regex, pattern, REG_EXTENDED | flags));
    if (!status)
        return NULL;
    regerror(status, regex, cause, sizeof cause);
    return error_create("%s '%s' is not an extended regular expression: %s", option, pattern,
                        cause);
}

static bool has_match(const regex_t *regex, struct span text) {
    regmatch_t range = {.rm_eo = (regoff_t)text.size};
    return MEMORY_CHECKED(regexec(regex, text.data, 0, &range, REG_STARTEND)) == 0;
}

/* Sets the matches among the names that are long, or among the others. */
static struct error *mark_matches(const char *option, const char *pattern,
                                  const struct names *names, bool long_names, bool *matches) {
    regex_t regex;
    TRY(pattern_compile(&regex, option, pattern, REG_NOSUB));
    /* Otherwise `k` would match every kernel frame by its tag. */
    bool with_tag = pattern_sees_tags(pattern);
    for (uint32_t id = 0; id < names_count(names); id++) {
        struct span name = frame_facts_strip(names_get(names, id));
        if ((name.size >= LONG_NAME) != long_names)
            continue;
        struct span bare = tag_strip(name), function = place_split(name).function;
        matches[id] = has_match(&regex, with_tag ? name : bare) ||
                      (!with_tag && function.size < bare.size && has_match(&regex, function));
    }
    regfree(&regex);
    return NULL;
}

static struct error *match_one(const char *option, const char *pattern, const struct names *names,
                               bool *matches) {
    bool has_long_name = false;
    for (uint32_t id = 0; id < names_count(names); id++)
        has_long_name |= names_get(names, id).size >= LONG_NAME;
    TRY(mark_matches(option, pattern, names, false, matches));
    if (!has_long_name)
        return NULL;
    struct buffer one_pass = {0};
    add_one_pass_form(&one_pass, span_of(pattern));
    struct error *error = mark_matches(option, buffer_string(&one_pass), names, true, matches);
    buffer_deinit(&one_pass);
    return error;
}

struct error *pattern_match(const char *option, const string_list *patterns,
                            const struct names *names, struct messages *messages, bool **matches) {
    *matches = xcalloc(names_count(names), sizeof **matches);
    struct error *error = NULL;
    for (size_t i = 0; i < patterns->count && !error; i++) {
        bool *own = xcalloc(names_count(names), sizeof *own), is_used = false;
        error = match_one(option, patterns->items[i], names, own);
        for (uint32_t id = 0; id < names_count(names); id++) {
            is_used |= own[id];
            (*matches)[id] |= own[id];
        }
        free(own);
        if (!error && !is_used && messages && names_count(names))
            messages_note(messages, "%s '%s' matches no name%s", option, patterns->items[i],
                          strpbrk(patterns->items[i], "([+*")
                              ? "; write \\ before any of ( [ + * that is meant as text"
                              : "");
    }
    return error;
}

struct error *pattern_check(const char *option, const string_list *patterns) {
    bool *matches;
    struct error *error = pattern_match(option, patterns, &(struct names){0}, NULL, &matches);
    free(matches);
    return error;
}
