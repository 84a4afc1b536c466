#include "collapse/readers/dumps/python_frame.h"

void python_frame_add(struct dumped_thread *thread, struct span function, struct span file,
                      struct span line) {
    /* The full name is `save models.py in /srv/shop`. */
    struct span base = span_basename(file), folder = span_head(file, file.size - base.size);
    struct buffer name = {0};
    buffer_add(&name, function);
    buffer_add_char(&name, ' ');
    buffer_add(&name, base);
    struct short_forms forms = {{function.size, name.size, name.size}};
    if (span_eat_end(&folder, SPAN("/")) && folder.size) {
        buffer_add_string(&name, " in ");
        buffer_add(&name, folder);
    }
    namesakes_add(collector_namesakes(thread->collector), buffer_span(&name), forms);
    uint64_t number;
    /* After a name, other files such as `<frozen os>` could not be told from a part of it. */
    bool has_line =
        span_ends(file, SPAN(".py")) && span_to_decimal(line, &number) && number <= UINT32_MAX;
    dumped_thread_add_frame(thread, (struct raw_frame){.function = buffer_span(&name),
                                                       .module = SPAN(""),
                                                       .file = has_line ? file : SPAN(""),
                                                       .line = has_line ? (uint32_t)number : 0,
                                                       .has_line = has_line,
                                                       .space = SPACE_JIT});
    buffer_deinit(&name);
}
