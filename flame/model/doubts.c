#include "flame/model/doubts.h"

#include "lib/base/names.h"
#include "lib/base/utf8.h"

enum { MOST_DOUBTS = 8, LONGEST_DOUBT = 600 };

void doubts_describe(struct buffer *out, const struct messages *messages, size_t first,
                     bool has_several_inputs) {
    struct names seen = {0};
    for (int warnings = 1; warnings >= 0; warnings--) {
        for (size_t i = first; i < messages->doubts.count; i++) {
            const struct doubt *doubt = &messages->doubts.items[i];
            uint32_t count = names_count(&seen);
            if (doubt->is_warning != warnings ||
                names_intern(&seen, span_of(doubt->text)) < count || count >= MOST_DOUBTS)
                continue;
            buffer_printf(out, "%s%s: ", warnings ? "Warning" : "Note",
                          has_several_inputs ? " on one of the inputs" : "");
            utf8_add_printable(out, utf8_head(span_of(doubt->text), LONGEST_DOUBT));
            buffer_add_char(out, '\n');
        }
    }
    if (names_count(&seen) > MOST_DOUBTS)
        buffer_printf(out, "And %u more.\n", names_count(&seen) - MOST_DOUBTS);
    names_deinit(&seen);
}
