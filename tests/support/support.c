#include "tests/support/support.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

void assert_span_equal(struct span actual, const char *expected) {
    char *text = xstrndup(actual.data, actual.size);
    assert_string_equal(text, expected);
    assert_int_equal(actual.size, strlen(expected));
    free(text);
}

void assert_no_error(struct error *error) {
    if (error)
        fail_msg("unexpected error: %s", error->message);
}

static void assert_holds(const char *text, const char *part) {
    if (!strstr(text, part))
        fail_msg("\"%s\" lacks \"%s\"", text, part);
}

void assert_error(struct error *error, const char *part) {
    assert_holds(error ? error->message : "(no error)", part);
    error_destroy(error);
}

uint64_t random_next(uint64_t *state) {
    ++*state;
    return XXH3_64bits(state, sizeof *state);
}

size_t random_below(uint64_t *state, size_t limit) {
    return (size_t)(random_next(state) % limit);
}

void random_bytes(uint64_t *state, struct buffer *out, size_t size) {
    while (size--)
        buffer_add_char(out, (char)random_next(state));
}

void memory_file_open(struct memory_file *file, struct span contents) {
    file->fd = memfd_create("test", MFD_CLOEXEC);
    assert_int_equal(write(file->fd, contents.data, contents.size), contents.size);
    snprintf(file->path, sizeof file->path, "/proc/self/fd/%d", file->fd);
}

void memory_file_close(struct memory_file *file) {
    close(file->fd);
}

static struct error *fold_into(struct output *output, const char *path,
                               const struct fold_settings *settings, struct messages *messages) {
    struct error *error =
        fold_run(settings, &(string_list){.items = &path, .count = 1}, output, messages);
    output_flush(output);
    buffer_deinit(&output->buffer);
    return error;
}

struct fold_result run_fold(struct span input, const struct fold_settings *settings) {
    struct fold_settings defaults = {.load = LOAD_DEFAULTS};
    struct fold_result result = {0};
    struct memory_file in, out;
    struct messages messages;
    size_t size;
    memory_file_open(&in, input);
    memory_file_open(&out, SPAN(""));
    messages_init(&messages, "fold", open_memstream(&result.messages, &size));
    struct output output = {.fd = out.fd};
    result.status = messages_finish(
        &messages, fold_into(&output, in.path, settings ? settings : &defaults, &messages));
    fclose(messages.stream);
    size = (size_t)lseek(out.fd, 0, SEEK_CUR);
    result.output.size = (size_t)pread(out.fd, buffer_reserve(&result.output, size), size, 0);
    memory_file_close(&in);
    memory_file_close(&out);
    return result;
}

void fold_result_deinit(struct fold_result *result) {
    buffer_deinit(&result->output);
    free(result->messages);
}

void assert_folds(struct span input, const struct fold_settings *settings, const char *output,
                  const char *message) {
    struct fold_result result = run_fold(input, settings);
    if (!message && (result.status || strstr(result.messages, "warning")))
        fail_msg("%s", result.messages);
    assert_span_equal(buffer_span(&result.output), output);
    if (message)
        assert_holds(result.messages, message);
    fold_result_deinit(&result);
}
