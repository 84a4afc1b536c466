#include "lib/profile/renames.h"

#include <stdlib.h>

#include "lib/frames/pattern.h"
#include "lib/frames/spelling.h"
#include "lib/frames/stable_names.h"
#include "lib/profile/edit.h"

struct rule {
    char *pattern;
    struct span text;
    struct regex *regex;
};

static bool make_stable(struct buffer *out, const struct frame *frame, bool is_root,
                        void *context) {
    (void)context;
    stable_name_add(out, frame, is_root);
    return true;
}

void renames_make_stable(struct profile *profile) {
    profile_rename(profile, make_stable, NULL);
}

static struct error *check_text(const struct rule *rule, const char *given) {
    if (strpbrk(rule->text.data, ";\n\r\t"))
        return error_create("--rename '%s': a name cannot hold a semicolon, tab or line break",
                            given);
    for (const char *at = rule->text.data; (at = strchr(at, '\\')); at += 2) {
        if (!is_digit(at[1]) && at[1] != '\\')
            return error_create("--rename '%s': after the =, write \\1 for a group and \\\\ for a "
                                "backslash",
                                given);
        if (is_digit(at[1]) && (size_t)(at[1] - '0') > regex_group_count(rule->regex))
            return error_create("--rename '%s': there is no group \\%c; put one in ( )", given,
                                at[1]);
    }
    return NULL;
}

static void rule_deinit(struct rule *rule) {
    regex_destroy(rule->regex);
    free(rule->pattern);
}

static struct error *rule_init(struct rule *rule, const char *given) {
    const char *equals = strrchr(given, '=');
    if (!equals || equals == given)
        return error_create("--rename takes REGEX=TEXT, such as 'old_(.*)=new_\\1'; not '%s'",
                            given);
    rule->pattern = xstrndup(given, (size_t)(equals - given));
    rule->text = span_of(equals + 1);
    struct error *error = pattern_compile(&rule->regex, "--rename", rule->pattern);
    if (error)
        free(rule->pattern);
    else if ((error = check_text(rule, given)))
        rule_deinit(rule);
    return error;
}

static void add_text(struct buffer *out, struct span text, const struct span groups[REGEX_GROUPS]) {
    for (size_t at = 0; at < text.size; at++) {
        if (text.data[at] != '\\' || text.data[++at] == '\\')
            buffer_add_char(out, text.data[at]);
        else
            buffer_add(out, groups[text.data[at] - '0']);
    }
}

/* As in sed, an empty match right after another match does not count. */
static struct error *add_replaced(struct buffer *out, const struct rule *rule, struct span name) {
    const char *copied = name.data, *last_end = NULL;
    for (size_t from = 0; from <= name.size;) {
        struct span groups[REGEX_GROUPS];
        TRY(regex_find(rule->regex, name, from, groups));
        if (!groups[0].data)
            break;
        if (span_end(groups[0]) != last_end) {
            buffer_add(out, span_between(copied, groups[0].data));
            add_text(out, rule->text, groups);
            copied = last_end = span_end(groups[0]);
        }
        from = (size_t)(span_end(groups[0]) - name.data) + !groups[0].size;
    }
    buffer_add(out, span_between(copied, span_end(name)));
    return NULL;
}

struct renaming {
    const struct rule *rule;
    const struct frame *frames; /* The old ones, */
    const bool *matches;        /* and which of them the rule changes. */
    struct buffer replaced;
    struct error *error;
};

static bool rename_match(struct buffer *out, const struct frame *frame, bool is_root,
                         void *context) {
    struct renaming *renaming = context;
    (void)is_root;
    if (renaming->error || !renaming->matches[frame - renaming->frames]) {
        buffer_add(out, frame->text);
        return true;
    }
    struct span seen = pattern_sees_tags(renaming->rule->pattern) ? frame->text : frame->name;
    renaming->replaced.size = 0;
    renaming->error = add_replaced(&renaming->replaced, renaming->rule, seen);
    buffer_add(out, span_trim(buffer_span(&renaming->replaced)));
    buffer_add(out, span_skip(frame->text, seen.size));
    return spelling_parse(buffer_span(out)).name.size;
}

static struct error *rename_matches(const struct rule *rule, const bool *matches,
                                    struct profile *profile) {
    struct renaming renaming = {
        .rule = rule, .frames = profile->frames.list.items, .matches = matches};
    profile_rename(profile, rename_match, &renaming);
    buffer_deinit(&renaming.replaced);
    return renaming.error;
}

struct error *renames_apply(const string_list *rules, struct profile *profile,
                            struct messages *messages) {
    struct error *error = NULL;
    for (size_t i = 0; i < rules->count && !error; i++) {
        struct rule rule = {0};
        bool *matches;
        TRY(rule_init(&rule, rules->items[i]));
        string_list pattern = {.items = (const char *[]){rule.pattern}, .count = 1};
        error = pattern_match("--rename", &pattern, &profile->frames, messages, &matches);
        if (!error)
            error = rename_matches(&rule, matches, profile);
        free(matches);
        rule_deinit(&rule);
    }
    return error;
}

struct error *renames_check(const string_list *rules) {
    struct profile empty = {0};
    struct error *error = renames_apply(rules, &empty, NULL);
    profile_deinit(&empty);
    return error;
}
