#include "lib/profile/renames.h"

#include <regex.h>
#include <stdlib.h>

#include "lib/profile/frame_facts.h"
#include "lib/profile/pattern.h"
#include "lib/profile/stable_names.h"
#include "lib/profile/tag.h"

enum { GROUPS = 10 };

/* The new names, and their ids by old id. NO_ID removes a frame. */
struct renaming {
    struct names names;
    uint32_t *ids;
    uint32_t *root_ids; /* For a root that has frames above it. */
};

struct rule {
    char *pattern;
    struct span text;
    regex_t regex;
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
        if (is_digit(at[1]) && (size_t)(at[1] - '0') > rule->regex.re_nsub)
            return error_create("--rename '%s': there is no group \\%c; put one in ( )", given,
                                at[1]);
    }
    return NULL;
}

static void rule_deinit(struct rule *rule) {
    regfree(&rule->regex);
    free(rule->pattern);
}

static struct error *rule_init(struct rule *rule, const char *given) {
    const char *equals = strrchr(given, '=');
    if (!equals || equals == given)
        return error_create("--rename takes REGEX=TEXT, such as 'old_(.*)=new_\\1'; not '%s'",
                            given);
    rule->pattern = xstrndup(given, (size_t)(equals - given));
    rule->text = span_of(equals + 1);
    struct error *error = pattern_compile(&rule->regex, "--rename", rule->pattern, 0);
    if (error)
        free(rule->pattern);
    else if ((error = check_text(rule, given)))
        rule_deinit(rule);
    return error;
}

static void add_text(struct buffer *out, struct span text, const char *name,
                     const regmatch_t groups[GROUPS]) {
    for (size_t at = 0; at < text.size; at++) {
        if (text.data[at] != '\\' || text.data[++at] == '\\') {
            buffer_add_char(out, text.data[at]);
            continue;
        }
        regmatch_t group = groups[text.data[at] - '0'];
        if (group.rm_so >= 0)
            buffer_add(out, span_between(name + group.rm_so, name + group.rm_eo));
    }
}

/* As in sed, an empty match right after another match does not count. */
static void add_replaced(struct buffer *out, const struct rule *rule, struct span name) {
    regoff_t size = (regoff_t)name.size, copied = 0, last_end = -1;
    for (regoff_t from = 0; from <= size;) {
        regmatch_t groups[GROUPS] = {{.rm_so = from, .rm_eo = size}};
        if (MEMORY_CHECKED(regexec(&rule->regex, name.data, GROUPS, groups, REG_STARTEND)))
            break;
        if (groups[0].rm_eo != last_end) {
            buffer_add(out, span_between(name.data + copied, name.data + groups[0].rm_so));
            add_text(out, rule->text, name.data, groups);
            copied = last_end = groups[0].rm_eo;
        }
        from = groups[0].rm_eo + (groups[0].rm_so == groups[0].rm_eo);
    }
    buffer_add(out, span_skip(name, (size_t)copied));
}

static void rename_matches(const struct rule *rule, const bool *matches, struct profile *profile) {
    struct renaming renaming = {.ids = xcalloc(names_count(&profile->names), sizeof(uint32_t))};
    renaming.root_ids = renaming.ids;
    struct buffer name = {0}, replaced = {0};
    for (uint32_t id = 0; id < names_count(&profile->names); id++) {
        struct span old = names_get(&profile->names, id);
        if (!matches[id]) {
            renaming.ids[id] = names_intern(&renaming.names, old);
            continue;
        }
        old = frame_facts_copy(&name, old);
        struct span seen = pattern_sees_tags(rule->pattern) ? old : tag_strip(old);
        replaced.size = 0;
        add_replaced(&replaced, rule, seen);
        buffer_add(&name, span_trim(buffer_span(&replaced)));
        buffer_add(&name, span_skip(old, seen.size));
        renaming.ids[id] = intern(&renaming, &name);
    }
    replace_names(profile, &renaming);
    buffer_deinit(&name);
    buffer_deinit(&replaced);
    free(renaming.ids);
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
            rename_matches(&rule, matches, profile);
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
