#include "lib/profile/pattern.h"

#include <stdlib.h>

#include "lib/profile/frame_facts.h"
#include "lib/profile/place.h"

bool pattern_sees_tags(const char *pattern) {
    return strstr(pattern, "_\\[") != NULL;
}

struct error *pattern_compile(struct regex **regex, const char *option, const char *pattern) {
    char *label = xasprintf("%s '%s'", option, pattern);
    struct error *error = regex_create(regex, span_of(pattern), REGEX_EXTENDED, label);
    free(label);
    return error;
}

struct error *pattern_test(struct regex *regex, const char *pattern, struct span name,
                           bool *matches) {
    name = frame_facts_strip(name);
    /* Otherwise `k` would match every kernel frame by its tag. */
    if (pattern_sees_tags(pattern))
        return regex_test(regex, name, matches);
    struct span bare = tag_strip(name), function = place_split(name).function;
    TRY(regex_test(regex, bare, matches));
    return !*matches && function.size < bare.size ? regex_test(regex, function, matches) : NULL;
}

static struct error *match_one(const char *option, const char *pattern, const struct names *names,
                               bool *matches) {
    struct regex *regex;
    struct error *error = pattern_compile(&regex, option, pattern);
    for (uint32_t id = 0; id < names_count(names) && !error; id++)
        error = pattern_test(regex, pattern, names_get(names, id), &matches[id]);
    regex_destroy(regex);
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
