#include "collapse/naming/namer.h"

#include <inttypes.h>
#include <stdlib.h>

#include "collapse/naming/library.h"
#include "collapse/symbols/elf/demangle.h"
#include "collapse/symbols/tidy.h"
#include "lib/frames/spelling.h"

void namer_deinit(struct namer *namer) {
    buffer_deinit(&namer->demangled);
    buffer_deinit(&namer->library);
    buffer_deinit(&namer->keys);
    free(namer->key_ends.items);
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

static enum tag tag_of(const struct raw_frame *frame) {
    return frame->inlined                 ? TAG_INLINED
           : frame->space == SPACE_KERNEL ? TAG_KERNEL
           : frame->space == SPACE_JIT    ? TAG_JIT
                                          : TAG_USER;
}

static bool shows_tag(const struct naming_options *options, enum tag tag) {
    return options->tag || (options->all && tag != TAG_USER) ||
           (options->kernel && tag == TAG_KERNEL) || (options->jit && tag == TAG_JIT);
}

static void add_unknown(struct namer *namer, const struct raw_frame *frame) {
    struct span file = span_basename(frame->module);
    buffer_add_char(&namer->keys, '[');
    add_clean(&namer->keys, !file.size || span_equal(file, UNKNOWN_FRAME) ? SPAN("unknown") : file,
              ' ');
    if (namer->options->addrs)
        buffer_printf(&namer->keys, " <%" PRIx64 ">", frame->address);
    buffer_add_char(&namer->keys, ']');
}

/* It lasts until the next call. */
static struct span library_of(struct namer *namer, const struct raw_frame *frame) {
    namer->library.size = 0;
    library_add_name(&namer->library, frame->module);
    return buffer_span(&namer->library);
}

static void end_key(struct namer *namer, const struct raw_frame *frame, enum tag hidden) {
    bool is_thread = frame->kind == RAW_TASK;
    if (namer->options->keeps_facts &&
        (frame->module.size || frame->has_line || is_thread || hidden))
        frame_key_add_facts(
            &namer->keys,
            &(struct hidden_facts){.library = is_thread ? SPAN("") : library_of(namer, frame),
                                   .module = frame->module,
                                   .file = frame->has_line ? frame->file : SPAN(""),
                                   .line = frame->line,
                                   .tag = (char)hidden,
                                   .is_thread = is_thread,
                                   .place = frame->place});
    *VECTOR_PUSH(namer->key_ends) = namer->keys.size;
}

static void add_function(struct namer *namer, const struct raw_frame *frame, struct span text,
                         enum tag tag, bool is_shown) {
    struct buffer *out = &namer->keys;
    if (namer->options->dso && library_of(namer, frame).size) {
        buffer_add(out, buffer_span(&namer->library));
        buffer_add_char(out, '`');
    }
    size_t start = out->size;
    if (!span_equal(text, UNKNOWN_FRAME)) {
        /* JIT agents can write tags themselves, and a frame has only one. */
        enum tag own_tag = spelling_cut_tag(&text);
        tag = own_tag ? own_tag : tag;
        is_shown |= own_tag != TAG_NONE;
        add_clean(out, span_trim(text), ' ');
        out->size = start + span_trim_end(span_skip(buffer_span(out), start)).size;
    }
    if (out->size == start)
        add_unknown(namer, frame);
    if (frame->file.size && !namer->options->hides_lines) {
        buffer_add_char(out, ':');
        add_clean(out, frame->shows_folder ? frame->file : span_basename(frame->file), ' ');
    }
    if (frame->has_line && !namer->options->hides_lines)
        buffer_printf(out, ":%" PRIu32, frame->line);
    spelling_add_tag(out, is_shown ? tag : TAG_NONE);
    end_key(namer, frame, !is_shown && namer->options->keeps_tags ? tag : TAG_NONE);
}

/* A Java symbol may be `outer->inlined->innermost`. */
static void add_java(struct namer *namer, const struct raw_frame *frame) {
    struct span rest = frame->function;
    for (size_t at = rest.size; at-- > 1;) {
        if (rest.data[at - 1] != '-' || rest.data[at] != '>')
            continue;
        struct span method = tidy_java(span_skip(rest, at + 1));
        if (method.size)
            add_function(namer, frame, method, TAG_INLINED, true);
        rest.size = --at;
    }
    add_function(namer, frame, tidy_java(rest), tag_of(frame),
                 shows_tag(namer->options, tag_of(frame)));
}

/* The function's name, demangled and without arguments. It lasts until the next frame. */
static struct span readable(struct namer *namer, const struct raw_frame *frame) {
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

static void add_code(struct namer *namer, const struct raw_frame *frame) {
    bool may_be_jit = frame->space == SPACE_JIT || !frame->module.size;
    if (may_be_jit && tidy_is_java(frame->function))
        add_java(namer, frame);
    else
        add_function(namer, frame, readable(namer, frame), tag_of(frame),
                     shows_tag(namer->options, tag_of(frame)));
}

static void add_id(struct buffer *out, char before, bool known, int32_t id) {
    if (known)
        buffer_printf(out, "%c%" PRId32, before, id);
    else
        buffer_printf(out, "%c?", before);
}

static void add_task(struct namer *namer, const struct task *task) {
    struct buffer *name = &namer->keys;
    size_t start = name->size;
    if (namer->options->as_printed)
        add_as_printed(name, span_trim(task->comm));
    else
        add_clean(name, span_trim(task->comm), '_');
    if (name->size == start)
        buffer_add(name, UNKNOWN_FRAME);
    if (namer->options->pid || namer->options->tid)
        add_id(name, '-', task->has_pid, task->pid);
    if (namer->options->tid)
        add_id(name, '/', task->has_tid, task->tid);
}

uint32_t namer_add_frame(struct namer *namer, const struct raw_frame *frame) {
    const struct naming_options *options = namer->options;
    size_t earlier = namer->key_ends.count;
    bool is_root = frame->kind == RAW_TASK || frame->kind == RAW_TEXT_ROOT;
    if ((is_root && options->no_comm) || (frame->space == SPACE_KERNEL && options->no_kernel))
        return 0;
    if (frame->kind == RAW_CODE) {
        add_code(namer, frame);
        return (uint32_t)(namer->key_ends.count - earlier);
    }
    if (frame->kind == RAW_TASK)
        add_task(namer, &frame->task);
    else if (options->as_printed)
        add_as_printed(&namer->keys, frame->function);
    else
        buffer_add(&namer->keys, frame->function);
    end_key(namer, frame, TAG_NONE);
    return 1;
}
