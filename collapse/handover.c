#include "collapse/handover.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/span.h"

enum word { WORD_OURS, WORD_SYSTEM, WORD_SYSTEM_WITH_NEXT };

static enum word classify_long(struct span word) {
    bool has_value = span_find(word, '=') != NULL;
    struct span name = span_cut(&word, '=');
    if (name.size && span_starts(SPAN("width"), name))
        return has_value ? WORD_SYSTEM : WORD_SYSTEM_WITH_NEXT;
    /* --s and --c abbreviate the Perl tool's --srcline and --context. */
    bool flag = (name.size && span_starts(SPAN("bytes"), name)) ||
                (name.size > 1 &&
                 (span_starts(SPAN("spaces"), name) || span_starts(SPAN("characters"), name)));
    return flag ? WORD_SYSTEM : WORD_OURS;
}

static enum word classify_short(struct span word) {
    while (span_eat(&word, SPAN("b")) || span_eat(&word, SPAN("s")))
        continue;
    if (span_equal(word, SPAN("w")))
        return WORD_SYSTEM_WITH_NEXT;
    span_eat(&word, SPAN("w"));
    return !word.size || span_all(word, is_digit) ? WORD_SYSTEM : WORD_OURS;
}

bool handover_is_wanted(int argc, char **argv) {
    bool any = false;
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++) {
        struct span word = span_of(argv[i]);
        if (word.size < 2 || !span_eat(&word, SPAN("-")))
            continue;
        enum word kind = span_eat(&word, SPAN("-")) ? classify_long(word) : classify_short(word);
        if (kind == WORD_OURS)
            return false;
        i += kind == WORD_SYSTEM_WITH_NEXT;
        any = true;
    }
    return any;
}

static bool is_same_file(const struct stat *file, const char *path) {
    struct stat other;
    return stat(path, &other) == 0 && other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

/* Every flamekit fold is a link to a stackfold, so another installed copy shows by that name. */
static bool is_other_tool(const char *path) {
    struct stat file;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode) || access(path, X_OK) != 0 ||
        is_same_file(&file, "/proc/self/exe"))
        return false;
    char *real = MEMORY_CHECKED(realpath(path, NULL));
    bool ours = real && span_equal(span_basename(span_of(real)), SPAN("stackfold"));
    free(real);
    return !ours;
}

struct error *handover_run(char **argv) {
    /* Copies under the name fold cannot be told apart, so each hand-over resumes the search. */
    static const char passed_name[] = "FLAMEKIT_FOLDS_PASSED";
    const char *search = getenv("PATH"), *passed_text = getenv(passed_name);
    uint64_t passed = 0, position = 0;
    if (passed_text)
        span_to_decimal(span_of(passed_text), &passed);
    for (struct span rest = span_of(search ? search : "/usr/bin:/bin"); rest.size;) {
        struct span folder = span_cut(&rest, ':');
        char *path = xasprintf("%.*s/fold", SPAN_ARGS(folder.size ? folder : SPAN(".")));
        if (++position > passed && is_other_tool(path)) {
            char *count = xasprintf("%zu", (size_t)position);
            setenv(passed_name, count, 1);
            free(count);
            execv(path, argv);
        }
        free(path);
    }
    return error_create("these options are for the system's fold, and PATH has no fold but "
                        "flamekit's; add its folder to PATH");
}
