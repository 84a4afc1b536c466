#include "lib/profile/filters.h"

#include <stdlib.h>

#include "lib/profile/frame_facts.h"
#include "lib/profile/pattern.h"
#include "lib/profile/place.h"
#include "lib/profile/renames.h"
#include "lib/profile/tag.h"
#include "lib/profile/templates.h"

/* Each array is by name id. */
struct matches {
    const struct filters *filters;
    bool *focus;
    bool *ignore;
    bool *hide;
    bool *start;
};

void filters_deinit(struct filters *filters) {
    free(filters->renames.items);
    free(filters->focus.items);
    free(filters->ignore.items);
    free(filters->hide.items);
    free(filters->skip_after.items);
}

static bool has_patterns(const struct filters *filters) {
    return filters->focus.count || filters->ignore.count || filters->hide.count ||
           filters->skip_after.count;
}

bool filters_are_used(const struct filters *filters) {
    return filters->stable_names || filters->renames.count || has_patterns(filters) ||
           filters->shorten || filters->recursion;
}

struct error *filters_check(const struct filters *filters) {
    TRY(renames_check(&filters->renames));
    TRY(pattern_check("--focus", &filters->focus));
    TRY(pattern_check("--ignore", &filters->ignore));
    return pattern_check("--hide", &filters->hide);
}

static bool select_frames(struct stack *stack, void *context) {
    const struct matches *matches = context;
    bool focused = !matches->filters->focus.count, started = false;
    uint32_t kept = 0;
    for (uint32_t at = 0; at < stack->depth; at++) {
        uint32_t name = stack->frames[at];
        if (matches->ignore[name])
            return false;
        focused |= matches->focus[name];
        kept = matches->start[name] && !started ? 0 : kept;
        started |= matches->start[name];
        if (!matches->hide[name])
            stack->frames[kept++] = name;
    }
    stack->depth = kept;
    return focused;
}

/* Marks the ids of NAME with any tag, and returns whether it has one. */
static bool mark_name(const struct names *names, const char *name, bool *marks) {
    bool found = false;
    struct span wanted = tag_strip(span_of(name));
    for (uint32_t id = 0; id < names_count(names); id++) {
        struct span text = frame_facts_strip(names_get(names, id));
        if (span_equal(tag_strip(text), wanted) || span_equal(place_split(text).function, wanted))
            found = marks[id] = true;
    }
    return found;
}

static struct error *select_stacks(const struct filters *filters, struct profile *profile,
                                   struct messages *messages) {
    const struct names *names = &profile->names;
    struct matches matches = {.filters = filters,
                              .start = xcalloc(names_count(names), sizeof(bool))};
    for (size_t i = 0; i < filters->skip_after.count; i++)
        if (!mark_name(names, filters->skip_after.items[i], matches.start))
            messages_note(messages, "--skip-after '%s' is the name of no frame",
                          filters->skip_after.items[i]);
    struct error *error =
        pattern_match("--focus", &filters->focus, names, messages, &matches.focus);
    if (!error)
        error = pattern_match("--ignore", &filters->ignore, names, messages, &matches.ignore);
    if (!error)
        error = pattern_match("--hide", &filters->hide, names, messages, &matches.hide);
    if (!error)
        profile_edit(profile, select_frames, &matches);
    free(matches.focus);
    free(matches.ignore);
    free(matches.hide);
    free(matches.start);
    return error;
}

struct tagged_function {
    uint32_t id;
    enum tag tag;
};

/*
 * A function that is inlined into itself is the same function. Of frames that read the same, the
 * innermost stays, as its facts have the line that was running.
 */
static bool merge_recursion(struct stack *stack, void *context) {
    const struct tagged_function *functions = context;
    uint32_t kept = 1;
    for (uint32_t at = 1; at < stack->depth; at++) {
        struct tagged_function own = functions[stack->frames[at]],
                               last = functions[stack->frames[kept - 1]];
        if (own.id != last.id)
            stack->frames[kept++] = stack->frames[at];
        else if (own.tag == last.tag)
            stack->frames[kept - 1] = stack->frames[at];
    }
    stack->depth = kept;
    return true;
}

static void remove_recursion(struct profile *profile, bool tags_differ) {
    struct names bare = {0};
    struct tagged_function *functions = xcalloc(names_count(&profile->names), sizeof *functions);
    for (uint32_t id = 0; id < names_count(&profile->names); id++) {
        struct span name = frame_facts_strip(names_get(&profile->names, id));
        functions[id] = (struct tagged_function){
            .id = names_intern(&bare, tags_differ ? name : tag_strip(name)), .tag = tag_of(name)};
    }
    profile_edit(profile, merge_recursion, functions);
    free(functions);
    names_deinit(&bare);
}

static void shorten(struct buffer *out, struct span name) {
    templates_remove(out, frame_facts_copy(out, name));
}

struct error *filters_apply(const struct filters *filters, struct profile *profile,
                            struct messages *messages) {
    TRY(filters_rename(filters, profile, messages));
    return filters_select(filters, profile, messages);
}

struct error *filters_rename(const struct filters *filters, struct profile *profile,
                             struct messages *messages) {
    if (filters->stable_names)
        renames_make_stable(profile);
    return renames_apply(&filters->renames, profile, messages);
}

struct error *filters_select(const struct filters *filters, struct profile *profile,
                             struct messages *messages) {
    size_t stacks_before = profile->stacks.count;
    if (has_patterns(filters))
        TRY(select_stacks(filters, profile, messages));
    if (stacks_before && !profile->stacks.count)
        messages_warn(messages, "no samples are left; check --focus and --ignore");
    if (filters->shorten)
        profile_rename(profile, shorten);
    if (filters->recursion)
        remove_recursion(profile, filters->tags_differ);
    return NULL;
}

/* An inlined frame is in the space of the frame that holds it. */
static bool remove_kernel_frames(struct stack *stack, void *context) {
    const struct names *names = context;
    uint32_t kept = 0;
    bool in_kernel = false;
    for (uint32_t at = 0; at < stack->depth; at++) {
        enum tag tag = tag_of(names_get(names, stack->frames[at]));
        in_kernel = tag == TAG_KERNEL || (tag == TAG_INLINED && in_kernel);
        if (!in_kernel)
            stack->frames[kept++] = stack->frames[at];
    }
    stack->depth = kept;
    return true;
}

void filters_remove_tagged_kernel(struct profile *profile, struct messages *messages) {
    bool has_tags = false;
    for (uint32_t id = 0; id < names_count(&profile->names); id++)
        has_tags |= tag_of(names_get(&profile->names, id)) != TAG_NONE;
    if (has_tags)
        profile_edit(profile, remove_kernel_frames, &profile->names);
    else
        messages_note(messages, "the folded text has no tags, so --no-kernel cannot tell the "
                                "kernel's frames; make it with --kernel or --no-kernel");
}
