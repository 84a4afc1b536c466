#include "lib/io/messages.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/base/utf8.h"
#include "lib/io/clock.h"

static const double FIRST_PROGRESS_SECONDS = 1.0;
static const double PROGRESS_SECONDS = 0.2;

void messages_init(struct messages *messages, const char *program, FILE *stream) {
    *messages = (struct messages){
        .program = program,
        .stream = stream,
        .terminal = isatty(fileno(stream)),
        .next_progress = clock_seconds() + FIRST_PROGRESS_SECONDS,
    };
}

/* Messages quote names from the input, so none of their bytes may reach a terminal raw. */
static void print(struct messages *messages, const char *kind, const char *text, const char *end) {
    if (!messages->stream)
        return;
    struct buffer line = {0};
    buffer_printf(&line, "%s%s: %s", messages->progress_shown ? "\r\033[K" : "", messages->program,
                  kind);
    utf8_add_printable(&line, span_of(text));
    buffer_add_string(&line, end);
    fwrite(line.data, 1, line.size, messages->stream);
    fflush(messages->stream);
    buffer_deinit(&line);
    messages->progress_shown = false;
}

PRINTF_LIKE(3, 0)
static void print_line(struct messages *messages, const char *kind, const char *format,
                       va_list arguments) {
    char *text = xvasprintf(format, arguments);
    print(messages, kind, text, "\n");
    free(text);
}

void messages_warn(struct messages *messages, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_line(messages, "warning: ", format, arguments);
    va_end(arguments);
    messages->warnings++;
    if (!messages->stream)
        return;
    va_start(arguments, format);
    size_t name_size = span_starts(span_of(format), SPAN("%s: "))
                           ? strlen(va_arg(arguments, const char *)) + 2
                           : 0;
    va_end(arguments);
    va_start(arguments, format);
    char *text = xvasprintf(format, arguments);
    va_end(arguments);
    memmove(text, text + name_size, strlen(text + name_size) + 1);
    *VECTOR_PUSH(messages->doubts) =
        (struct doubt){.kind = DOUBT_OTHER, .is_warning = true, .text = text};
}

static bool is_repeat(struct messages *messages, const char *format) {
    /* A format that is only a frame for other texts does not tell notes apart. */
    if (!messages->notes_once || !format[strspn(format, "%s: ")])
        return false;
    for (size_t i = 0; i < messages->noted.count; i++)
        if (messages->noted.items[i] == format)
            return true;
    *VECTOR_PUSH(messages->noted) = format;
    return false;
}

void messages_note(struct messages *messages, const char *format, ...) {
    if (messages->quiet || is_repeat(messages, format))
        return;
    va_list arguments;
    va_start(arguments, format);
    print_line(messages, "note: ", format, arguments);
    va_end(arguments);
}

void messages_doubt(struct messages *messages, const char *input_name, struct doubt doubt,
                    const char *format, ...) {
    if (!messages->stream) {
        free(doubt.text);
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    char *text = xvasprintf(format, arguments);
    va_end(arguments);
    char *line = xasprintf("%s%s%s", input_name ? input_name : "", input_name ? ": " : "", text);
    if (doubt.is_warning || (!messages->quiet && !is_repeat(messages, format)))
        print(messages, doubt.is_warning ? "warning: " : "note: ", line, "\n");
    messages->warnings += doubt.is_warning;
    free(line);
    if (doubt.text)
        free(text);
    else
        doubt.text = text;
    *VECTOR_PUSH(messages->doubts) = doubt;
}

struct error *messages_check_strict(const struct messages *messages) {
    if (!messages->strict || !messages->warnings)
        return NULL;
    return error_create("stopped by %u warning%s, as the run is strict; no result was written",
                        messages->warnings, plural(messages->warnings));
}

void messages_progress(struct messages *messages, const char *name, uint64_t done, uint64_t total) {
    if (!messages->terminal || messages->quiet || clock_seconds() < messages->next_progress)
        return;
    messages->next_progress = clock_seconds() + PROGRESS_SECONDS;
    struct span shown = utf8_head(span_basename(span_of(name)), 40);
    struct buffer text = {0};
    buffer_printf(&text, "%.*s: %" PRIu64 " MB", SPAN_ARGS(shown), done / 1000000);
    if (total >= done && total)
        buffer_printf(&text, ", %.0f%%", 100.0 * (double)done / (double)total);
    print(messages, "reading ", buffer_string(&text), "");
    buffer_deinit(&text);
    messages->progress_shown = true;
}

void messages_clear_progress(struct messages *messages) {
    if (messages->progress_shown) {
        fputs("\r\033[K", messages->stream);
        fflush(messages->stream);
    }
    messages->progress_shown = false;
}

int messages_finish(struct messages *messages, struct error *error) {
    messages_clear_progress(messages);
    while (messages->doubts.count)
        free(messages->doubts.items[--messages->doubts.count].text);
    free(messages->doubts.items);
    free(messages->noted.items);
    if (!error)
        return 0;
    print(messages, "", error->message, "\n");
    error_destroy(error);
    return 2;
}
