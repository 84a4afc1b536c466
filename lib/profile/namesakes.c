#include "lib/profile/namesakes.h"

#include <stdlib.h>

#include "lib/profile/edit.h"

void namesakes_start_input(struct namesakes *namesakes) {
    names_deinit(&namesakes->own_full_names);
    names_deinit(&namesakes->own_forms);
    namesakes->own_full_names = namesakes->own_forms = (struct names){0};
}

void namesakes_start_stream(struct namesakes *namesakes) {
    namesakes_start_input(namesakes);
    namesakes->is_one_input = false;
}

void namesakes_deinit(struct namesakes *namesakes) {
    namesakes_start_input(namesakes);
    names_deinit(&namesakes->full_names);
    names_deinit(&namesakes->ambiguous);
    free(namesakes->forms.items);
}

static bool add_if_new(struct names *names, struct span name) {
    uint32_t count = names_count(names);
    return names_intern(names, name) == count;
}

void namesakes_add(struct namesakes *namesakes, struct span full_name, struct short_forms forms) {
    if (!add_if_new(&namesakes->own_full_names, full_name))
        return;
    if (add_if_new(&namesakes->full_names, full_name))
        *VECTOR_PUSH(namesakes->forms) = forms;
    for (size_t i = 0; i < SHORT_FORMS; i++) {
        struct span form = span_head(full_name, forms.sizes[i]);
        if ((!i || forms.sizes[i] > forms.sizes[i - 1]) && !add_if_new(&namesakes->own_forms, form))
            names_intern(&namesakes->ambiguous, form);
    }
}

static struct span shorten(const struct namesakes *namesakes, struct span name) {
    uint32_t id = names_find(&namesakes->full_names, name);
    for (size_t i = 0; id != NO_ID && i < SHORT_FORMS; i++) {
        struct span form = span_head(name, namesakes->forms.items[id].sizes[i]);
        if (names_find(&namesakes->ambiguous, form) == NO_ID)
            return form;
    }
    return name;
}

struct span namesakes_spell(const struct namesakes *namesakes, struct span full_name) {
    return namesakes->is_one_input ? shorten(namesakes, full_name) : full_name;
}

static bool rename_frame(struct buffer *out, const struct frame *frame, bool is_root,
                         void *namesakes) {
    (void)is_root;
    buffer_add(out, span_between(frame->text.data, frame->function.data));
    buffer_add(out, shorten(namesakes, frame->function));
    buffer_add(out, span_between(span_end(frame->function), span_end(frame->text)));
    return true;
}

void namesakes_settle(struct namesakes *namesakes, struct profile *profile) {
    if (!namesakes->is_one_input && namesakes->forms.count)
        profile_rename(profile, rename_frame, namesakes);
}
