#include "collapse/core/label_choice.h"

#include <stdlib.h>

#include "lib/base/utf8.h"

enum { LONGEST_SHOWN = 60 };

static bool is_repeated(const string_list *texts, size_t position) {
    for (size_t i = 0; i < position; i++)
        if (strcmp(texts->items[i], texts->items[position]) == 0)
            return true;
    return false;
}

struct error *label_choice_init(struct label_choice *choice, const string_list *texts, bool lists) {
    *choice = (struct label_choice){.is_used = lists || texts->count};
    for (size_t i = 0; i < texts->count; i++) {
        struct wanted_label wanted = {.value = span_of(texts->items[i])};
        wanted.has_value = span_find(wanted.value, '=');
        wanted.key = span_cut(&wanted.value, '=');
        if (!wanted.key.size)
            return error_create("--label takes KEY or KEY=VALUE; not '%s'", texts->items[i]);
        if (!is_repeated(texts, i))
            *VECTOR_PUSH(choice->wanted) = wanted;
    }
    return NULL;
}

void label_choice_deinit(struct label_choice *choice) {
    free(choice->wanted.items);
    names_deinit(&choice->keys);
    names_deinit(&choice->values);
    free(choice->seen.items);
    buffer_deinit(&choice->text);
}

static void add_value(struct buffer *out, const struct label *label) {
    buffer_add(out, label->value);
    if (!label->unit.size)
        return;
    buffer_add_char(out, ' ');
    buffer_add(out, label->unit);
}

static void notice(struct label_choice *choice, const struct label *label) {
    uint32_t key = names_intern(&choice->keys, label->key);
    if (key == choice->seen.count)
        *VECTOR_PUSH(choice->seen) = (struct seen_values){0};
    struct seen_values *seen = &choice->seen.items[key];
    if (seen->count == ARRAY_SIZE(seen->ids))
        return;
    choice->text.size = 0;
    add_value(&choice->text, label);
    uint32_t value = names_intern(&choice->values, buffer_span(&choice->text));
    for (uint32_t i = 0; i < seen->count; i++)
        if (seen->ids[i] == value)
            return;
    seen->ids[seen->count++] = value;
}

/* A number may be asked for with its unit or without. */
static bool fits(const struct wanted_label *wanted, const struct label *label) {
    struct span rest = wanted->value;
    if (!span_equal(wanted->key, label->key))
        return false;
    if (!wanted->has_value)
        return true;
    return span_eat(&rest, label->value) &&
           (!rest.size || (label->unit.size && span_equal(span_trim_start(rest), label->unit)));
}

static bool is_on_sample(const struct wanted_label *wanted, const struct sample *sample) {
    for (size_t i = 0; i < sample->label_count; i++)
        if (fits(wanted, &sample->labels[i]))
            return true;
    return false;
}

static bool has_a_wanted_value(const struct label_choice *choice, struct span key,
                               const struct sample *sample) {
    for (size_t i = 0; i < choice->wanted.count; i++) {
        const struct wanted_label *wanted = &choice->wanted.items[i];
        if (wanted->has_value && span_equal(wanted->key, key) && is_on_sample(wanted, sample))
            return true;
    }
    return false;
}

bool label_choice_test(struct label_choice *choice, const struct sample *sample) {
    bool is_kept = true;
    for (size_t i = 0; i < sample->label_count; i++)
        notice(choice, &sample->labels[i]);
    for (size_t i = 0; i < choice->wanted.count; i++) {
        struct wanted_label *wanted = &choice->wanted.items[i];
        if (is_on_sample(wanted, sample))
            wanted->has_matched = true;
        else if (wanted->has_value)
            is_kept = is_kept && has_a_wanted_value(choice, wanted->key, sample);
    }
    choice->left_out += !is_kept;
    return is_kept;
}

struct span label_choice_frame(struct label_choice *choice, size_t position,
                               const struct sample *sample) {
    const struct wanted_label *wanted = &choice->wanted.items[position];
    struct buffer *text = &choice->text;
    text->size = 0;
    for (size_t i = 0; !wanted->has_value && i < sample->label_count; i++) {
        if (!fits(wanted, &sample->labels[i]))
            continue;
        if (text->size)
            buffer_add_char(text, ',');
        else
            buffer_printf(text, "%.*s=", SPAN_ARGS(wanted->key));
        add_value(text, &sample->labels[i]);
    }
    for (char *c = text->data; text->size && c < text->data + text->size; c++)
        *c = (char)(*c == ';' ? ':' : *c == '\n' || *c == '\r' || !*c ? ' ' : *c);
    return span_trim(buffer_span(text));
}

static void add_shown(struct buffer *out, struct span text) {
    struct span head = utf8_head(text, LONGEST_SHOWN);
    utf8_add_printable(out, head);
    buffer_add_string(out, head.size < text.size ? "..." : "");
}

/* Appends `KEY (VALUE, VALUE)`. */
static void describe_key(const struct label_choice *choice, uint32_t key, struct buffer *out) {
    const struct seen_values *seen = &choice->seen.items[key];
    add_shown(out, names_get(&choice->keys, key));
    for (uint32_t i = 0; i < seen->count; i++) {
        buffer_add_string(out, i ? ", " : " (");
        add_shown(out, i < LABELS_SHOWN ? names_get(&choice->values, seen->ids[i]) : SPAN("..."));
    }
    buffer_add_char(out, ')');
}

/* The first few keys come with their values, and more by name alone. */
static void describe_keys(const struct label_choice *choice, struct buffer *out) {
    enum { KEYS_NAMED = 8 * LABELS_SHOWN };
    uint32_t count = names_count(&choice->keys);
    for (uint32_t key = 0; key < count && key <= KEYS_NAMED; key++) {
        buffer_add_string(out, key ? ", " : "");
        if (key < LABELS_SHOWN)
            describe_key(choice, key, out);
        else
            add_shown(out, key < KEYS_NAMED ? names_get(&choice->keys, key) : SPAN("..."));
    }
}

void label_choice_report(const struct label_choice *choice, struct messages *messages) {
    for (size_t i = 0; i < choice->wanted.count; i++) {
        const struct wanted_label *wanted = &choice->wanted.items[i];
        if (wanted->has_matched)
            continue;
        struct buffer present = {0};
        uint32_t key = names_find(&choice->keys, wanted->key);
        if (key == NO_ID)
            describe_keys(choice, &present);
        else
            describe_key(choice, key, &present);
        messages_note(
            messages, "--label %.*s%s%.*s matches no sample; the input has %s",
            SPAN_ARGS(wanted->key), wanted->has_value ? "=" : "", SPAN_ARGS(wanted->value),
            present.size ? buffer_string(&present) : "no labels, so choose by frame with --focus");
        buffer_deinit(&present);
    }
}

void label_choice_list(const struct label_choice *choice, struct messages *messages) {
    struct buffer present = {0};
    describe_keys(choice, &present);
    if (present.size)
        messages_note(messages, "for --label, the samples have %s", buffer_string(&present));
    buffer_deinit(&present);
}
