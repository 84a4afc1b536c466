#include "lib/folded_write.h"

#include <stdlib.h>

#include "lib/rows.h"
#include "lib/utf8.h"

/* The text of the stack that was written last, with a `;` after every frame. */
struct line {
    struct buffer text;
    VECTOR(size_t) ends;
};

static void line_update(struct line *line, const struct names *names, const struct stack *stack,
                        uint32_t shared, bool terminal) {
    size_t *ends = VECTOR_RESERVE(line->ends, stack->depth);
    line->text.size = shared ? ends[shared - 1] : 0;
    for (uint32_t at = shared; at < stack->depth; at++) {
        struct span name = names_get(names, stack->frames[at]);
        if (terminal)
            utf8_add_printable(&line->text, name);
        else
            buffer_add(&line->text, name);
        buffer_add_char(&line->text, ';');
        ends[at] = line->text.size;
    }
}

void folded_write(struct profile *profile, bool differential, struct output *output) {
    struct rows rows;
    struct line line = {0};
    struct buffer *out = &output->buffer;
    rows_init(&rows, profile, ROWS_BY_BYTES);
    for (size_t i = 0; i < rows.count && !output->failure; i++) {
        line_update(&line, &profile->names, rows_stack(&rows, i), rows.items[i].shared,
                    output->terminal);
        buffer_add(out, buffer_span(&line.text));
        out->data[out->size - 1] = ' ';
        if (differential) {
            weight_format(out, rows_weights(&rows, i)[BEFORE]);
            buffer_add_char(out, ' ');
        }
        weight_format(out, rows_weights(&rows, i)[AFTER]);
        buffer_add_char(out, '\n');
        output_drain(output);
    }
    buffer_deinit(&line.text);
    free(line.ends.items);
    rows_deinit(&rows);
}
