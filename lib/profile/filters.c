#include "lib/profile/filters.h"

#include <stdlib.h>

#include "lib/frames/pattern.h"
#include "lib/frames/spelling.h"
#include "lib/frames/templates.h"
#include "lib/profile/edit.h"
#include "lib/profile/renames.h"

/* Each array is by frame. */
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

struct error *filters_check(const struct filters *filters) {
    TRY(renames_check(&filters->renames));
    TRY(pattern_check("--focus", &filters->focus));
    TRY(pattern_check("--ignore", &filters->ignore));
    return pattern_check("--hide", &filters->hide);
}

static bool select_frames(struct stack *stack, void *context) {
    const struct matches *matches = context;
    bool focused = !matches->filters->focus.count, started = false;
    uint32_t spared = matches->filters->spares_root, kept = spared;
    for (uint32_t at = 0; at < stack->depth; at++) {
        uint32_t frame = stack->frames[at];
        if (matches->ignore[frame])
            return false;
        focused |= matches->focus[frame];
        kept = matches->start[frame] && !started ? spared : kept;
        started |= matches->start[frame];
        if (!matches->hide[frame] && at >= spared)
            stack->frames[kept++] = frame;
    }
    stack->depth = kept;
    return focused;
}

/* Marks the ids of NAME with any tag, and returns whether it has one. */
static bool mark_name(const struct frame_table *frames, const char *name, bool *marks) {
    bool found = false;
    struct span wanted = spelling_parse(span_of(name)).name;
    for (uint32_t id = 0; id < frame_count(frames); id++)
        if (span_equal(frame_at(frames, id)->name, wanted) ||
            span_equal(frame_at(frames, id)->function, wanted) ||
            span_equal(frame_at(frames, id)->bare, wanted))
            found = marks[id] = true;
    return found;
}

static struct error *select_stacks(const struct filters *filters, struct profile *profile,
                                   struct messages *messages) {
    const struct frame_table *frames = &profile->frames;
    struct matches matches = {.filters = filters,
                              .start = xcalloc(frame_count(frames), sizeof(bool))};
    for (size_t i = 0; i < filters->skip_after.count; i++)
        if (!mark_name(frames, filters->skip_after.items[i], matches.start))
            messages_note(messages, "--skip-after '%s' is the name of no frame",
                          filters->skip_after.items[i]);
    struct error *error =
        pattern_match("--focus", &filters->focus, frames, messages, &matches.focus);
    if (!error)
        error = pattern_match("--ignore", &filters->ignore, frames, messages, &matches.ignore);
    if (!error)
        error = pattern_match("--hide", &filters->hide, frames, messages, &matches.hide);
    uint32_t wait = !error && filters->spares_waits ? frame_table_find(frames, FRAME_WAIT) : NO_ID;
    if (wait != NO_ID && matches.hide[wait]) {
        matches.hide[wait] = false;
        messages_note(messages, "--hide leaves [off-cpu] in a drawing of time, which needs it to "
                                "place the waits; hide it in the page with h");
    }
    if (!error)
        profile_edit(profile, select_frames, &matches);
    free(matches.focus);
    free(matches.ignore);
    free(matches.hide);
    free(matches.start);
    return error;
}

/* Frames with the same function are recursion. They read the same if they have the same text. */
struct recursion_ids {
    uint32_t function;
    uint32_t text;
};

/*
 * A function that is inlined into itself is the same function. Of frames that read the same, the
 * innermost stays, as its facts have the line that was running.
 */
static bool merge_recursion(struct stack *stack, void *context) {
    const struct recursion_ids *ids = context;
    uint32_t kept = 1;
    for (uint32_t at = 1; at < stack->depth; at++) {
        struct recursion_ids own = ids[stack->frames[at]], last = ids[stack->frames[kept - 1]];
        if (own.function != last.function)
            stack->frames[kept++] = stack->frames[at];
        else if (own.text == last.text)
            stack->frames[kept - 1] = stack->frames[at];
    }
    stack->depth = kept;
    return true;
}

static void remove_recursion(struct profile *profile, bool tags_differ) {
    struct names known = {0};
    struct recursion_ids *ids = xcalloc(frame_count(&profile->frames), sizeof *ids);
    for (uint32_t id = 0; id < frame_count(&profile->frames); id++) {
        const struct frame *frame = profile_frame(profile, id);
        ids[id].text = names_intern(&known, frame->text);
        ids[id].function = tags_differ ? ids[id].text : names_intern(&known, frame->untiered);
    }
    profile_edit(profile, merge_recursion, ids);
    free(ids);
    names_deinit(&known);
}

static bool shorten(struct buffer *out, const struct frame *frame, bool is_root, void *context) {
    (void)is_root, (void)context;
    templates_remove(out, frame->text);
    return true;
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
        profile_rename(profile, shorten, NULL);
    if (filters->recursion)
        remove_recursion(profile, filters->tags_differ);
    return NULL;
}

/* An inlined frame is in the space of the frame that holds it. */
static bool remove_kernel_frames(struct stack *stack, void *context) {
    const struct frame_table *frames = context;
    uint32_t kept = 0;
    bool in_kernel = false;
    for (uint32_t at = 0; at < stack->depth; at++) {
        const struct frame *frame = frame_at(frames, stack->frames[at]);
        in_kernel = frame->is_inlined ? in_kernel : frame->space == SPACE_KERNEL;
        if (!in_kernel)
            stack->frames[kept++] = stack->frames[at];
    }
    stack->depth = kept;
    return true;
}

void filters_remove_kernel(struct profile *profile, struct messages *messages) {
    bool has_tags = false;
    for (uint32_t id = 0; id < frame_count(&profile->frames); id++)
        has_tags |= frame_is_tagged(profile_frame(profile, id));
    if (has_tags)
        profile_edit(profile, remove_kernel_frames, &profile->frames);
    else
        messages_note(messages, "the folded text has no tags, so --no-kernel cannot tell the "
                                "kernel's frames; make it with --kernel or --no-kernel");
}
