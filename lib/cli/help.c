#include "lib/cli/help.h"

enum { HELP_COLUMN = 26 };

static void add_option(struct buffer *out, const struct option_spec *option) {
    if (option->heading)
        buffer_printf(out, "\n%s:\n", option->heading);
    size_t start = out->size;
    buffer_add_string(out, "  ");
    if (option->letter)
        buffer_printf(out, "-%c, ", option->letter);
    buffer_printf(out, "--%s %s", option->name, option->value ? option->value : "");
    buffer_printf(out, "%*s%s\n", MAX(HELP_COLUMN - (int)(out->size - start), 2), "", option->help);
}

void help_add_summary(const struct command *command, struct buffer *out) {
    buffer_printf(out, "usage: %s %s\n%s\n", command->name, command->usage, command->summary);
    for (size_t at = 0; options_at(command, at); at++)
        add_option(out, options_at(command, at));
    buffer_printf(out, "\nExamples:\n  %s\n  %s\n", command->examples[0], command->examples[1]);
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
