#include "lib/profile/pattern.h"

#include <regex.h>
#include <stdlib.h>

#include "lib/profile/tag.h"

static bool search(const regex_t *regex, struct span text) {
    regmatch_t range = {0, (regoff_t)text.size};
    return MEMORY_CHECKED(regexec(regex, text.data, 0, &range, REG_STARTEND)) == 0;
}

struct error *pattern_match(const char *option, const string_list *patterns,
                            const struct names *names, bool **matches) {
    *matches = xcalloc(names_count(names), sizeof **matches);
    for (size_t i = 0; i < patterns->count; i++) {
        regex_t regex;
        char cause[128];
        int status = MEMORY_CHECKED(regcomp(&regex, patterns->items[i], REG_EXTENDED | REG_NOSUB));
        if (status) {
            regerror(status, &regex, cause, sizeof cause);
            return error_create("%s '%s' is not an extended regular expression: %s", option,
                                patterns->items[i], cause);
        }
        /* Otherwise `k` would match every kernel frame by its tag. */
        bool with_tag = strstr(patterns->items[i], "_\\[") != NULL;
        for (uint32_t id = 0; id < names_count(names); id++)
            (*matches)[id] =
                (*matches)[id] ||
                search(&regex, with_tag ? names_get(names, id) : tag_strip(names_get(names, id)));
        regfree(&regex);
    }
    return NULL;
}

struct error *pattern_check(const char *option, const string_list *patterns) {
    bool *matches;
    struct error *error = pattern_match(option, patterns, &(struct names){0}, &matches);
    free(matches);
    return error;
}
