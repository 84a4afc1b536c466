#include "lib/cli/help.h"

enum { HELP_COLUMN = 39 };

static void add_spelling(struct buffer *out, const struct option_spec *option) {
    if (option->letter)
        buffer_printf(out, "-%c, ", option->letter);
    buffer_printf(out, "--%s %s%s", option->name, option->value ? option->value : "",
                  option->value ? " " : "");
}

void help_add_summary(const struct command *command, struct buffer *out) {
    buffer_printf(out, "usage: %s %s\n%s\n", command->name, command->usage, command->summary);
    const struct option_spec *first, *option;
    for (size_t at = 0; (first = options_at(command, at));) {
        size_t start = out->size;
        buffer_add_string(out, "  ");
        add_spelling(out, first);
        while ((option = options_at(command, ++at)) && option->joined)
            add_spelling(out, option);
        buffer_printf(out, "%*s%s\n", MAX(HELP_COLUMN - (int)(out->size - start), 1), "",
                      first->shared_help ? first->shared_help : first->help);
    }
}

void help_add_table(const struct command *command, struct buffer *out) {
    const struct option_spec *option;
    for (size_t at = 0; (option = options_at(command, at)); at++) {
        buffer_printf(out, "%s\t%.1s\t%s\t", option->name, (char[]){option->letter, '\0'},
                      option->value ? option->value : "");
        for (size_t i = 0; option->choice && option->choice(i); i++)
            buffer_printf(out, "%s%s", i ? " " : "", option->choice(i));
        buffer_printf(out, "\t%s\n", option->help);
    }
}
