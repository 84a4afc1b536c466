#include "lib/base/shell.h"

static bool is_plain(char c) {
    return is_letter(c) || is_digit(c) || span_find(SPAN("_-+.,/:@"), c);
}

void shell_add_word(struct buffer *out, struct span word) {
    const char *quote = span_all(word, is_plain) ? "" : "'";
    buffer_printf(out, " %s", quote);
    for (size_t i = 0; i < word.size; i++)
        buffer_add(out, word.data[i] == '\'' ? SPAN("'\\''") : (struct span){word.data + i, 1});
    buffer_add_string(out, quote);
}
