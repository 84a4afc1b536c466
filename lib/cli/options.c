/*
 * getopt_long does the parsing, but its own rule for abbreviations is not Getopt::Long's. So each
 * word is rewritten to an option's full name just before getopt_long looks at it.
 */
#include "lib/cli/options.h"

#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "lib/base/shell.h"

enum { FILE_ARGUMENT = 1, FIRST_OPTION_CODE = 256, LARGEST_COUNT = 1000000000 };

#define AT(member) offsetof(struct arguments, member)

static const struct option_spec common[] = {
    {"output", OPTION_TEXT, AT(output), "FILE", "write to FILE, only on success", .letter = 'o',
     .heading = "Every program"},
    {"strict", OPTION_FLAG, AT(strict), NULL, "fail on any warning"},
    {"quiet", OPTION_FLAG, AT(quiet), NULL, "print no notes and no progress", .letter = 'q'},
    {"help", OPTION_FLAG, AT(help), NULL, "print this summary; the man page has more",
     .letter = 'h', .perl = true},
    {"version", OPTION_FLAG, AT(version), NULL, "print the version"},
    {"list-options", OPTION_FLAG, AT(list_options), NULL, "print the options as a table"},
};

static bool is_among(const struct option_spec *option, const struct option_spec *items,
                     size_t count) {
    return (uintptr_t)option - (uintptr_t)items < count * sizeof *option;
}

static bool has_perl_spellings(const struct command *command, const struct option_spec *option) {
    const struct option_table *shared = command->shared;
    return option->perl && (command->shares_perl_spellings || !shared ||
                            !is_among(option, shared->items, shared->count));
}

static size_t option_count(const struct command *command) {
    return command->option_count + (command->shared ? command->shared->count : 0) +
           ARRAY_SIZE(common);
}

const struct option_spec *options_at(const struct command *command, size_t at) {
    size_t first_common = option_count(command) - ARRAY_SIZE(common);
    if (at >= option_count(command))
        return NULL;
    if (at >= first_common)
        return &common[at - first_common];
    return at < command->option_count ? &command->options[at]
                                      : &command->shared->items[at - command->option_count];
}

static const struct option_spec *find_letter(const struct command *command, int letter) {
    for (size_t i = 0; letter && i < option_count(command); i++)
        if (options_at(command, i)->letter == letter)
            return options_at(command, i);
    return NULL;
}

/* Returns the only option that NAME can mean. Lists in CANDIDATES those that it abbreviates. */
static const struct option_spec *find_name(const struct command *command, struct span name,
                                           struct buffer *candidates) {
    const struct option_spec *found = NULL;
    unsigned matches = 0;
    for (size_t i = 0; name.size && i < option_count(command); i++) {
        const struct option_spec *option = options_at(command, i);
        bool perl_prefix = has_perl_spellings(command, option) &&
                           strncasecmp(option->name, name.data, name.size) == 0;
        if (span_equal(span_of(option->name), name) || (perl_prefix && !option->name[name.size]))
            return option;
        if (perl_prefix) {
            buffer_printf(candidates, "%s--%s", matches++ ? ", " : "", option->name);
            found = option;
        }
    }
    return matches == 1 ? found : NULL;
}

/* Whether LETTERS is a run of short options, of which the last may carry its value. */
static bool is_cluster(const struct command *command, const char *letters) {
    for (; *letters; letters++) {
        const struct option_spec *option = find_letter(command, *letters);
        if (!option || option->type != OPTION_FLAG)
            return option != NULL;
    }
    return true;
}

/* Leaves in SPELLED the word with its option's full name, or nothing if it needs no change. */
static struct error *spell_out(const struct command *command, const char *word,
                               struct buffer *spelled) {
    spelled->size = 0;
    if (word[0] != '-' || !word[1] || strcmp(word, "--") == 0)
        return NULL;
    bool one_dash = word[1] != '-';
    const char *start = word + (one_dash ? 1 : 2);
    struct span name = span_between(start, strchrnul(start, '='));
    const struct option_spec *option = find_name(command, name, spelled);
    if (!option && !(one_dash && is_cluster(command, start))) {
        struct span shown = span_between(word, span_end(name));
        if (spelled->size)
            return error_create("%.*s is ambiguous; write one of %s", SPAN_ARGS(shown),
                                buffer_string(spelled));
        return error_create("unknown option %.*s; see %s --help", SPAN_ARGS(shown), command->name);
    }
    spelled->size = 0;
    if (option)
        buffer_printf(spelled, "--%s%s", option->name, span_end(name));
    return NULL;
}

static struct error *parse_choice(const struct option_spec *option, const char *text, int *choice) {
    for (size_t i = 0; option->choice(i); i++) {
        if (strcmp(option->choice(i), text) == 0) {
            *choice = (int)i;
            return NULL;
        }
    }
    struct buffer known = {0};
    for (size_t i = 0; option->choice(i); i++)
        buffer_printf(&known, "%s%s", i ? ", " : "", option->choice(i));
    struct error *error =
        error_create("--%s takes one of %s; not '%s'", option->name, buffer_string(&known), text);
    buffer_deinit(&known);
    return error;
}

static struct error *parse_count(const struct option_spec *option, const char *text,
                                 unsigned *count) {
    uint64_t value;
    if (!span_to_decimal(span_of(text + (text[0] == '+')), &value) || !value ||
        value > LARGEST_COUNT)
        return error_create("--%s takes a whole number from 1 to %d; not '%s'", option->name,
                            LARGEST_COUNT, text);
    *count = (unsigned)value;
    return NULL;
}

static struct error *parse_number(const struct option_spec *option, const char *text,
                                  double *number) {
    char *end;
    *number = strtod(text, &end);
    if (*end || !isfinite(*number) || *number <= 0)
        return error_create("--%s takes a number above 0; not '%s'", option->name, text);
    return NULL;
}

static struct error *store(const struct option_spec *option, const char *text, void *base) {
    void *field = (char *)base + option->offset;
    switch (option->type) {
    case OPTION_FLAG:
        *(bool *)field = !option->clears;
        break;
    case OPTION_TEXT:
        *(const char **)field = text;
        break;
    case OPTION_TEXTS:
        *VECTOR_PUSH(*(string_list *)field) = text;
        break;
    case OPTION_COUNT:
        return parse_count(option, text, field);
    case OPTION_NUMBER:
        return parse_number(option, text, field);
    case OPTION_CHOICE:
        return parse_choice(option, text, field);
    }
    return NULL;
}

struct parser {
    const struct command *command;
    void *settings;
    struct arguments *arguments;
    struct option *long_options;
    struct buffer letters;
    struct buffer spelled;
};

static void describe_for_getopt(struct parser *parser) {
    size_t count = option_count(parser->command);
    parser->long_options = xcalloc(count + 1, sizeof *parser->long_options);
    /* This makes getopt_long return operands in order, and print no message of its own. */
    buffer_add_string(&parser->letters, "-:");
    for (size_t i = 0; i < count; i++) {
        const struct option_spec *option = options_at(parser->command, i);
        bool has_value = option->type != OPTION_FLAG;
        parser->long_options[i] =
            (struct option){.name = option->name,
                            .has_arg = has_value ? required_argument : no_argument,
                            .flag = NULL,
                            .val = FIRST_OPTION_CODE + (int)i};
        if (option->letter)
            buffer_printf(&parser->letters, "%c%s", option->letter, has_value ? ":" : "");
    }
}

static const struct option_spec *option_of_code(const struct command *command, int code) {
    return code >= FIRST_OPTION_CODE ? options_at(command, (size_t)(code - FIRST_OPTION_CODE))
                                     : find_letter(command, code);
}

static void add_as_typed(struct buffer *out, const struct option_spec *option, const char *value) {
    buffer_printf(out, " --%s", option->name);
    if (option->type != OPTION_FLAG)
        shell_add_word(out, span_of(value));
}

static struct error *handle(struct parser *parser, int code, const char *value) {
    if (code == FILE_ARGUMENT) {
        *VECTOR_PUSH(parser->arguments->files) = value;
        return NULL;
    }
    bool misused = code == ':' || code == '?';
    const struct option_spec *option = option_of_code(parser->command, misused ? optopt : code);
    if (misused)
        return error_create("--%s %s; see %s --help", option->name,
                            code == ':' ? "needs a value" : "takes no value",
                            parser->command->name);
    const struct option_table *shared = parser->command->shared;
    if (shared && is_among(option, shared->items, shared->count))
        add_as_typed(&parser->arguments->shared_options, option, value);
    bool is_common = is_among(option, common, ARRAY_SIZE(common));
    return store(option, value, is_common ? parser->arguments : parser->settings);
}

static struct error *parse_words(struct parser *parser, int argc, char **argv) {
    optind = 0;
    for (int at = 1; at < argc; at = optind) {
        char *word = argv[at];
        if (parser->command->runs_command && word[0] != '-')
            break;
        TRY(spell_out(parser->command, word, &parser->spelled));
        if (parser->spelled.size)
            argv[at] = (char *)buffer_string(&parser->spelled);
        int code =
            getopt_long(argc, argv, buffer_string(&parser->letters), parser->long_options, NULL);
        argv[at] = word;
        if (code == -1)
            break;
        /* A value after `=` must outlive the rewritten word. */
        const char *equals = parser->spelled.size ? strchr(word, '=') : NULL;
        TRY(handle(parser, code, equals ? equals + 1 : optarg));
    }
    for (int at = MAX(optind, 1); at < argc; at++)
        *VECTOR_PUSH(parser->arguments->files) = argv[at];
    return NULL;
}

struct error *options_parse(const struct command *command, int argc, char **argv, void *settings,
                            struct arguments *arguments) {
    *arguments = (struct arguments){0};
    struct parser parser = {.command = command, .settings = settings, .arguments = arguments};
    describe_for_getopt(&parser);
    struct error *error = parse_words(&parser, argc, argv);
    free(parser.long_options);
    buffer_deinit(&parser.letters);
    buffer_deinit(&parser.spelled);
    return error;
}
