#include "collapse/naming/library.h"

#include "collapse/locations/space.h"

/* A map, a dump and the files of `perf inject` are all named `WORD-PID` and an ending. */
static void add_jit(struct buffer *out, struct span file) {
    span_cut(&file, '-');
    struct span numbers = span_cut(&file, '.');
    buffer_add_string(out, "[JIT] tid ");
    buffer_add(out, span_cut(&numbers, '-'));
}

/* The kernel knows the module `snd-pcm.ko.xz` as `[snd_pcm]`. */
static void add_kernel_module(struct buffer *out, struct span file) {
    buffer_add_char(out, '[');
    for (const char *at = file.data, *end = span_search(file, SPAN(".ko")); at < end; at++)
        buffer_add_char(out, (char)(*at == '-' ? '_' : *at));
    buffer_add_char(out, ']');
}

static bool is_whole_kernel(struct span file) {
    return span_starts(file, SPAN("[kernel.")) || span_search(file, SPAN("vmlinux")) ||
           span_equal(file, SPAN("kcore"));
}

void library_add_name(struct buffer *out, struct span module) {
    /* The kernel adds this to the path of a file that was replaced while it was mapped. */
    span_eat_end(&module, SPAN(" (deleted)"));
    struct span file = span_trim(span_basename(module));
    enum space space = space_of_module(module);
    size_t start = out->size;
    if (space == SPACE_JIT && !span_starts(module, SPAN("[")))
        add_jit(out, file);
    else if (space == SPACE_KERNEL && span_search(file, SPAN(".ko")))
        add_kernel_module(out, file);
    else if (space == SPACE_KERNEL && is_whole_kernel(file))
        buffer_add_string(out, "[kernel.kallsyms]");
    else if (!span_equal(file, SPAN("[unknown]")))
        buffer_add(out, span_starts(module, SPAN("//")) ? module : file);
    for (size_t at = start; at < out->size; at++)
        if (span_find(SPAN("`:;<>\"'\r\n"), out->data[at]))
            out->data[at] = '_';
}
