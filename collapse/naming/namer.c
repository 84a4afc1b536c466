#include "collapse/naming/namer.h"

#include <inttypes.h>

#include "collapse/naming/library.h"
#include "collapse/naming/tidy.h"
#include "collapse/symbols/elf/demangle.h"
#include "lib/profile/frame_facts.h"
#include "lib/profile/tag.h"

#define UNKNOWN SPAN("[unknown]")

void namer_deinit(struct namer *namer) {
    buffer_deinit(&namer->demangled);
    buffer_deinit(&namer->name);
    buffer_deinit(&namer->library);
    buffer_deinit(&namer->placed);
}

/* Appends text without what would end a frame or a line. Each blank becomes BLANK. */
static void add_clean(struct buffer *out, struct span text, char blank) {
    char *to = buffer_reserve(out, text.size);
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        if (c == ' ' || c == '\n' || c == '\r')
            *to++ = blank;
        else if (c != '"' && c != '\'')
            *to++ = (char)(c == ';' ? ':' : c);
    }
    out->size = (size_t)(to - out->data);
}

/* The same, but blanks and quotes stay. */
static void add_as_printed(struct buffer *out, struct span text) {
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        buffer_add_char(out, (char)(c == ';' ? ':' : c == '\n' || c == '\r' ? ' ' : c));
    }
}

static enum tag tag_for(const struct naming_options *options, const struct frame *frame) {
    bool all = options->all || options->tag;
    if (frame->inlined)
        return all ? TAG_INLINED : TAG_NONE;
    if (frame->space == SPACE_KERNEL)
        return all || options->kernel ? TAG_KERNEL : TAG_NONE;
    if (frame->space == SPACE_JIT)
        return all || options->jit ? TAG_JIT : TAG_NONE;
    return options->tag ? TAG_USER : TAG_NONE;
}

static void add_unknown(struct namer *namer, const struct frame *frame) {
    struct span file = span_basename(frame->module);
    buffer_add_char(&namer->name, '[');
    add_clean(&namer->name, !file.size || span_equal(file, UNKNOWN) ? SPAN("unknown") : file, ' ');
    if (namer->options->addrs)
        buffer_printf(&namer->name, " <%" PRIx64 ">", frame->address);
    buffer_add_char(&namer->name, ']');
}

/* NAME with what the options put before it. It lasts until the next frame. */
static struct span with_place(struct namer *namer, const struct frame *frame, struct span name) {
    const struct naming_options *options = namer->options;
    if (!options->dso && !options->sends_facts)
        return name;
    struct buffer *out = &namer->placed, *library = &namer->library;
    out->size = library->size = 0;
    library_add_name(library, frame->module);
    if (options->sends_facts)
        frame_facts_add(out, &(struct frame_facts){.library = buffer_span(library),
                                                   .module = frame->module,
                                                   .file = frame->has_line ? frame->file : SPAN(""),
                                                   .line = frame->line});
    if (options->dso && library->size && frame->kind == FRAME_CODE) {
        buffer_add(out, buffer_span(library));
        buffer_add_char(out, '`');
    }
    buffer_add(out, name);
    return buffer_span(out);
}

static uint32_t intern(struct namer *namer, const struct frame *frame, struct span text,
                       enum tag tag) {
    /* JIT agents can write tags themselves, and a frame has only one. */
    if (tag_of(text))
        tag = tag_of(text);
    struct buffer *name = &namer->name;
    name->size = 0;
    add_clean(name, span_trim(tag_strip(text)), ' ');
    name->size = span_trim_end(buffer_span(name)).size;
    if (!name->size || span_equal(text, UNKNOWN)) {
        name->size = 0;
        add_unknown(namer, frame);
    }
    if (frame->file.size && !namer->options->hides_lines) {
        buffer_add_char(name, ':');
        add_clean(name, frame->shows_folder ? frame->file : span_basename(frame->file), ' ');
    }
    if (frame->has_line && !namer->options->hides_lines)
        buffer_printf(name, ":%" PRIu32, frame->line);
    if (tag)
        buffer_add(name, (struct span){(char[]){'_', '[', (char)tag, ']'}, TAG_SIZE});
    return names_intern(namer->names, with_place(namer, frame, buffer_span(name)));
}

/* A Java symbol may be `outer->inlined->innermost`. */
static void add_java(struct namer *namer, const struct frame *frame, id_list *stack) {
    struct span rest = frame->function;
    for (size_t at = rest.size; at-- > 1;) {
        if (rest.data[at - 1] != '-' || rest.data[at] != '>')
            continue;
        struct span method = tidy_java(span_skip(rest, at + 1));
        if (method.size)
            *VECTOR_PUSH(*stack) = intern(namer, frame, method, TAG_INLINED);
        rest.size = --at;
    }
    *VECTOR_PUSH(*stack) = intern(namer, frame, tidy_java(rest), tag_for(namer->options, frame));
}

/* The function's name, demangled and without arguments. It lasts until the next frame. */
static struct span readable(struct namer *namer, const struct frame *frame) {
    struct buffer *raw = &namer->demangled;
    raw->size = 0;
    bool demangled = !namer->options->no_demangle && demangle(raw, frame->function);
    if (!demangled && frame->space == SPACE_JIT)
        return frame->function;
    if (namer->options->no_demangle)
        buffer_add(raw, frame->function);
    /* Even a name that was demangled without arguments has them if it is a thunk's. */
    struct span whole = buffer_span(raw);
    const char *suffix = span_search(whole, SPAN(")@"));
    size_t end = suffix ? (size_t)(suffix + 1 - whole.data) : whole.size;
    size_t kept = tidy_without_arguments(span_head(whole, end)).size;
    memmove(raw->data + kept, raw->data + end, whole.size - end);
    return span_head(whole, kept + whole.size - end);
}

static void add_code(struct namer *namer, const struct frame *frame, id_list *stack) {
    bool may_be_jit = frame->space == SPACE_JIT || !frame->module.size;
    if (may_be_jit && tidy_is_java(frame->function))
        add_java(namer, frame, stack);
    else
        *VECTOR_PUSH(*stack) =
            intern(namer, frame, readable(namer, frame), tag_for(namer->options, frame));
}

static void add_id(struct buffer *out, char before, bool known, int32_t id) {
    if (known)
        buffer_printf(out, "%c%" PRId32, before, id);
    else
        buffer_printf(out, "%c?", before);
}

static uint32_t name_task(struct namer *namer, const struct task *task) {
    struct buffer *name = &namer->name;
    name->size = 0;
    if (namer->options->as_printed)
        add_as_printed(name, span_trim(task->comm));
    else
        add_clean(name, span_trim(task->comm), '_');
    if (!name->size)
        buffer_add(name, UNKNOWN);
    if (namer->options->pid || namer->options->tid)
        add_id(name, '-', task->has_pid, task->pid);
    if (namer->options->tid)
        add_id(name, '/', task->has_tid, task->tid);
    return names_intern(namer->names, buffer_span(name));
}

static uint32_t name_text(struct namer *namer, struct span text) {
    if (!namer->options->as_printed)
        return names_intern(namer->names, text);
    namer->name.size = 0;
    add_as_printed(&namer->name, text);
    return names_intern(namer->names, buffer_span(&namer->name));
}

void namer_add_frame(struct namer *namer, const struct frame *frame, id_list *names) {
    bool is_root = frame->kind == FRAME_TASK || frame->kind == FRAME_TEXT_ROOT;
    if (is_root && namer->options->no_comm)
        return;
    if (frame->space == SPACE_KERNEL && namer->options->no_kernel)
        return;
    if (frame->kind == FRAME_CODE)
        add_code(namer, frame, names);
    else if (frame->kind == FRAME_TASK)
        *VECTOR_PUSH(*names) = name_task(namer, &frame->task);
    else if (frame->module.size || frame->has_line)
        *VECTOR_PUSH(*names) =
            names_intern(namer->names, with_place(namer, frame, frame->function));
    else
        *VECTOR_PUSH(*names) = name_text(namer, frame->function);
}
