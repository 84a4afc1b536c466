#include "lib/folded/load.h"

#include <sys/stat.h>
#include <unistd.h>

#include "lib/folded/fold_child.h"
#include "lib/folded/packed.h"

enum { FIRST_PROBE_SIZE = 64 << 10, PROBE_GROWTH = 16, LARGEST_PROBE_SIZE = 16 << 20 };

struct loader {
    struct folded_reader *reader;
    struct load_options options;
    const char *converted; /* The name of an input that stackfold had to fold, or NULL. */
};

static struct error *read_child(struct folded_reader *reader, struct input *input) {
    if (packed_recognise(input))
        return packed_read(reader, input);
    /* A child that fails writes nothing. */
    return input_peek(input, 1).size
               ? error_create(
                     "the stackfold beside this program is of another version; install both again")
               : NULL;
}

/* REQUEST needs only to say what the input is. Its descriptor, if it has one, is closed. */
static struct error *convert(struct loader *loader, struct fold_request request) {
    request.options = loader->options.needed;
    request.given_options = loader->options.given;
    request.no_diff = loader->reader->diff == DIFF_NEVER;
    request.messages = loader->options.messages;
    loader->converted = request.name;
    pid_t child;
    int output;
    struct error *error = fold_child_start(&request, &child, &output);
    if (!request.path)
        close(request.descriptor);
    if (error)
        return error;
    struct input input;
    input_adopt(&input, output, request.name, loader->options.messages);
    /* The caller puts the input's name before the error, so it must not get it here too. */
    error = read_child(loader->reader, &input);
    struct error *failure = input_close(&input, NULL);
    if (!fold_child_wait(child) && !error)
        error = error_create("stackfold could not fold it");
    if (!error)
        return failure;
    error_destroy(failure);
    return error;
}

static struct error *convert_input(struct loader *loader, struct input *input) {
    struct fold_request request = {.name = input->name};
    TRY(input_hand_over(input, &request.path, &request.descriptor));
    return convert(loader, request);
}

/* A line of a bpftrace map, such as `@bytes[sshd]: 5`, would also pass for a stack and its count.
 */
static bool has_map_line(struct span start) {
    while (start.size) {
        struct span line = span_cut(&start, '\n');
        if (span_starts(line, SPAN("@")) && memmem(line.data, line.size, "]: ", 3))
            return true;
    }
    return false;
}

/* A long preamble of comments can hide the content, so the look grows until a line decides. */
static bool is_folded_text(struct input *input) {
    struct damage bad = {0};
    for (size_t size = FIRST_PROBE_SIZE; size <= LARGEST_PROBE_SIZE; size *= PROBE_GROWTH) {
        struct span start = input_peek(input, size);
        if (folded_recognise(start, start.size < size, &bad))
            return !has_map_line(start);
        if (bad.count || span_find(start, '\0'))
            return false;
    }
    return false;
}

static struct error *load(struct loader *loader, const char *path) {
    struct stat status;
    if (strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return error_prefix(convert(loader, (struct fold_request){.path = path, .name = path}),
                            path);
    struct input input;
    TRY(input_open(&input, path, loader->options.messages));
    bool is_folded = !loader->options.given->count && is_folded_text(&input);
    return input_close(&input, is_folded ? folded_read(loader->reader, &input)
                                         : convert_input(loader, &input));
}

struct error *load_profile(struct folded_reader *reader, const char *path,
                           struct load_options options) {
    struct loader loader = {.reader = reader, .options = options};
    return load(&loader, path);
}

struct error *load_profiles(struct folded_reader *reader, const string_list *paths,
                            struct load_options options, bool *differential) {
    struct loader loader = {.reader = reader, .options = options};
    for (size_t i = 0; i < paths->count; i++)
        TRY(load(&loader, paths->items[i]));
    TRY(folded_finish(reader, options.messages, differential));
    if (loader.converted && reader->diff == DIFF_ALWAYS)
        return error_create("%s: not a differential: it has one count a stack; leave out --diff",
                            loader.converted);
    if (*differential && loader.converted)
        return error_create("%s is a plain profile, and cannot be added to a differential; if the "
                            "other input's frames just end in numbers, add --no-diff",
                            loader.converted);
    return NULL;
}
