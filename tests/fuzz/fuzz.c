/* libFuzzer's target. It saves the bytes as a file and runs a program's main on that.
 *
 * FLAMEKIT_FUZZ_FILE names the file. FLAMEKIT_FUZZ_COMMANDS has a command on each line, with spaces
 * between its words, and the number of bytes picks the command. tests/fuzz/run sets both. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/io/files.h"
#include "tests/support/support.h"

enum { MOST_COMMANDS = 64, MOST_WORDS = 32 };

typedef int main_function(int argc, char **argv);

/* The build gives each main the name of its folder. */
main_function collapse_main, flame_main, diff_main, top_main;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static _Noreturn void give_up(const char *problem, const char *subject) {
    fprintf(stderr, "fuzz: %s %s\n", problem, subject);
    abort();
}

static const char *required_variable(const char *name) {
    const char *value = getenv(name);
    if (!value)
        give_up("tests/fuzz/run should have set", name);
    return value;
}

/* No option makes chunks so small that a short input is cut into several, so this command does. */
static int small_chunks_main(int argc, char **argv) {
    struct buffer input = {0};
    if (!file_read_regular(argv[argc - 1], &input))
        give_up("cannot read", argv[argc - 1]);
    struct fold_settings settings = {.load = LOAD_DEFAULTS};
    settings.load.symbols.symfs = "/dev/null";
    settings.load.parallelism = (struct parallelism){.workers = 1, .chunk_size = 64};
    struct fold_result result = run_fold(buffer_span(&input), &settings);
    fold_result_deinit(&result);
    buffer_deinit(&input);
    return result.status;
}

static main_function *main_of(const char *program) {
    if (strcmp(program, "small-chunks") == 0)
        return small_chunks_main;
    if (strcmp(program, "stackfold") == 0)
        return collapse_main;
    if (strcmp(program, "flame") == 0)
        return flame_main;
    if (strcmp(program, "difffold") == 0)
        return diff_main;
    if (strcmp(program, "foldtop") == 0)
        return top_main;
    give_up("no program is called", program);
}

/* Splits TEXT in place into at least one part and at most MOST, and returns how many. */
static size_t split(char *text, const char *separator, char **parts, size_t most) {
    size_t count = 0;
    for (char *rest, *part = strtok_r(text, separator, &rest); part;
         part = strtok_r(NULL, separator, &rest)) {
        if (count == most)
            give_up("too many commands or words at", part);
        parts[count++] = part;
    }
    if (!count)
        give_up("nothing to run in", "FLAMEKIT_FUZZ_COMMANDS");
    return count;
}

static void save(const char *path, const uint8_t *data, size_t size) {
    /* A new file is faster than a shortened one, which some file systems flush to disk. */
    remove(path);
    FILE *file = fopen(path, "w");
    if (!file || fwrite(data, 1, size, file) != size || fclose(file))
        give_up("cannot write", path);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    save(required_variable("FLAMEKIT_FUZZ_FILE"), data, size);
    char *text = strdup(required_variable("FLAMEKIT_FUZZ_COMMANDS"));
    char *commands[MOST_COMMANDS], *words[MOST_WORDS + 1] = {0};
    size_t command_count = split(text, "\n", commands, MOST_COMMANDS);
    size_t word_count = split(commands[size % command_count], " ", words, MOST_WORDS);
    int status = main_of(words[0])((int)word_count, words);
    if (status < 0 || status > 2)
        give_up("an undocumented exit status from", words[0]);
    free(text);
    return 0;
}
