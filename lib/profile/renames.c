#include "lib/profile/renames.h"

#include <stdlib.h>

#include "lib/profile/frame_facts.h"
#include "lib/profile/pattern.h"
#include "lib/profile/stable_names.h"
#include "lib/profile/tag.h"

/* The new names, and their ids by old id. NO_ID removes a frame. */
struct renaming {
    struct names names;
    uint32_t *ids;
    uint32_t *root_ids; /* For a root that has frames above it. */
};

struct rule {
    char *pattern;
    struct span text;
    struct regex *regex;
};

static bool replace_frames(struct stack *stack, void *context) {
    const struct renaming *renaming = context;
    uint32_t kept = 0;
    for (uint32_t at = 0; at < stack->depth; at++) {
        const uint32_t *ids = !at && stack->depth > 1 ? renaming->root_ids : renaming->ids;
        if (ids[stack->frames[at]] != NO_ID)
            stack->frames[kept++] = ids[stack->frames[at]];
    }
    stack->depth = kept;
    return true;
}

static void replace_names(struct profile *profile, struct renaming *renaming) {
    names_deinit(&profile->names);
    profile->names = renaming->names;
    profile_edit(profile, replace_frames, renaming);
}

/* Empties NAME for the next one. */
static uint32_t intern(struct renaming *renaming, struct buffer *name) {
    struct span text = buffer_span(name);
    name->size = 0;
    return tag_strip(frame_facts_strip(text)).size ? names_intern(&renaming->names, text) : NO_ID;
}

void renames_make_stable(struct profile *profile) {
    enum { AS_ROOT = 1, AS_OTHER = 2 };
    uint32_t count = names_count(&profile->names);
    uint8_t *uses = xcalloc(count, sizeof *uses);
    for (size_t i = 0; i < profile->stacks.count; i++) {
        const struct stack *stack = &profile->stacks.items[i];
        for (uint32_t at = 0; at < stack->depth; at++)
            uses[stack->frames[at]] |= !at && stack->depth > 1 ? AS_ROOT : AS_OTHER;
    }
    struct renaming renaming = {.ids = xcalloc(count, sizeof(uint32_t)),
                                .root_ids = xcalloc(count, sizeof(uint32_t))};
    struct buffer name = {0};
    for (uint32_t id = 0; id < count; id++) {
        for (int use = AS_ROOT; use <= AS_OTHER; use++) {
            if (!(uses[id] & use))
                continue;
            struct span old = frame_facts_copy(&name, names_get(&profile->names, id));
            stable_name_add(&name, old, use == AS_ROOT);
            (use == AS_ROOT ? renaming.root_ids : renaming.ids)[id] =
                names_intern(&renaming.names, buffer_span(&name));
            name.size = 0;
        }
    }
    replace_names(profile, &renaming);
    buffer_deinit(&name);
    free(renaming.ids);
    free(renaming.root_ids);
    free(uses);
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

static struct error *rename_matches(const struct rule *rule, const bool *matches,
                                    struct profile *profile) {
    struct renaming renaming = {.ids = xcalloc(names_count(&profile->names), sizeof(uint32_t))};
    renaming.root_ids = renaming.ids;
    struct buffer name = {0}, replaced = {0};
    struct error *error = NULL;
    for (uint32_t id = 0; id < names_count(&profile->names) && !error; id++) {
        struct span old = names_get(&profile->names, id);
        if (!matches[id]) {
            renaming.ids[id] = names_intern(&renaming.names, old);
            continue;
        }
        old = frame_facts_copy(&name, old);
        struct span seen = pattern_sees_tags(rule->pattern) ? old : tag_strip(old);
        replaced.size = 0;
        error = add_replaced(&replaced, rule, seen);
        buffer_add(&name, span_trim(buffer_span(&replaced)));
        buffer_add(&name, span_skip(old, seen.size));
        renaming.ids[id] = intern(&renaming, &name);
    }
    if (error)
        names_deinit(&renaming.names);
    else
        replace_names(profile, &renaming);
    buffer_deinit(&name);
    buffer_deinit(&replaced);
    free(renaming.ids);
    return error;
}

struct error *renames_apply(const string_list *rules, struct profile *profile,
                            struct messages *messages) {
    struct error *error = NULL;
    for (size_t i = 0; i < rules->count && !error; i++) {
        struct rule rule = {0};
        bool *matches;
        TRY(rule_init(&rule, rules->items[i]));
        string_list pattern = {.items = (const char *[]){rule.pattern}, .count = 1};
        error = pattern_match("--rename", &pattern, &profile->names, messages, &matches);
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
