#include "collapse/naming/namer.h"

#include <inttypes.h>

#include "collapse/naming/tidy.h"
#include "collapse/symbols/elf/demangle.h"
#include "lib/profile/tag.h"

#define UNKNOWN SPAN("[unknown]")

void namer_deinit(struct namer *namer) {
    buffer_deinit(&namer->raw);
    buffer_deinit(&namer->name);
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
    struct span file = span_basename(frame->dso);
    buffer_add_char(&namer->name, '[');
    add_clean(&namer->name, !file.size || span_equal(file, UNKNOWN) ? SPAN("unknown") : file, ' ');
    if (namer->options->addrs)
        buffer_printf(&namer->name, " <%" PRIx64 ">", frame->address);
    buffer_add_char(&namer->name, ']');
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
    if (frame->source.size) {
        buffer_add_char(name, ':');
        add_clean(name, frame->source, ' ');
    }
    if (tag)
        buffer_add(name, (struct span){(char[]){'_', '[', (char)tag, ']'}, TAG_SIZE});
    return names_intern(namer->names, buffer_span(name));
}

/* `outer->inlined->innermost` */
static void add_java(struct namer *namer, const struct frame *frame, id_list *stack) {
    struct span rest = frame->symbol;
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

/* The result lives in the namer until the next frame. */
static struct span readable(struct namer *namer, const struct frame *frame) {
    struct buffer *raw = &namer->raw;
    raw->size = 0;
    bool demangled = !namer->options->no_demangle && demangle(raw, frame->symbol);
    if (!demangled && frame->space == SPACE_JIT)
        return frame->symbol;
    if (namer->options->no_demangle)
        buffer_add(raw, frame->symbol);
    /* Even a name that was demangled without arguments has them if it is a thunk's. */
    struct span whole = buffer_span(raw);
    const char *suffix = span_search(whole, SPAN(")@"));
    size_t end = suffix ? (size_t)(suffix + 1 - whole.data) : whole.size;
    size_t kept = tidy_without_arguments(span_head(whole, end)).size;
    memmove(raw->data + kept, raw->data + end, whole.size - end);
    return span_head(whole, kept + whole.size - end);
}

void namer_add_frame(struct namer *namer, const struct frame *frame, id_list *stack) {
    bool may_be_jit = frame->space == SPACE_JIT || !frame->dso.size;
    if (may_be_jit && tidy_is_java(frame->symbol))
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

uint32_t namer_root(struct namer *namer, const struct task *task) {
    struct buffer *name = &namer->name;
    name->size = 0;
    add_clean(name, span_trim(task->comm), '_');
    if (!name->size)
        buffer_add(name, UNKNOWN);
    if (namer->options->pid || namer->options->tid)
        add_id(name, '-', task->has_pid, task->pid);
    if (namer->options->tid)
        add_id(name, '/', task->has_tid, task->tid);
    return names_intern(namer->names, buffer_span(name));
}

static bool is_in_module_name(char c) {
    return is_letter(c) || is_digit(c) || c == '_' || c == '-' || c == '.';
}

/* Both modules and the special maps of a process are names in brackets. */
static bool is_kernel_pseudo_file(struct span dso) {
    static const char *const user[] = {"unknown", "vdso",    "vdso32",   "vdsox32",
                                       "vvar",    "anon",    "vsyscall", "vectors",
                                       "sigpage", "uprobes", "heap",     "stack"};
    if (span_starts(dso, SPAN("[kernel.")) || span_starts(dso, SPAN("[guest.kernel.")))
        return true;
    if (!span_eat(&dso, SPAN("[")) || !span_eat_end(&dso, SPAN("]")))
        return false;
    for (size_t i = 0; i < ARRAY_SIZE(user); i++)
        if (span_equal(dso, span_of(user[i])))
            return false;
    return span_all(dso, is_in_module_name);
}

static bool is_kernel_file(struct span dso) {
    static const char *const endings[] = {".ko",     ".ko.gz",    ".ko.xz",
                                          ".ko.zst", ".ko.debug", "vmlinux"};
    struct span file = span_basename(dso);
    for (size_t i = 0; i < ARRAY_SIZE(endings); i++)
        if (span_ends(file, span_of(endings[i])))
            return true;
    return span_starts(file, SPAN("vmlinux")) || span_starts(dso, SPAN("bpf_")) ||
           span_equal(dso, SPAN("/proc/kcore"));
}

static bool is_jit_file(struct span dso) {
    struct span file = span_basename(dso), pid = file;
    if (span_eat(&pid, SPAN("perf-")) && span_eat_end(&pid, SPAN(".map")))
        return span_all(pid, is_digit);
    return span_starts(dso, SPAN("[JIT")) ||
           (span_starts(file, SPAN("jitted-")) && span_ends(file, SPAN(".so")));
}

enum space space_of_dso(struct span dso) {
    if (is_jit_file(dso))
        return SPACE_JIT;
    return is_kernel_pseudo_file(dso) || is_kernel_file(dso) ? SPACE_KERNEL : SPACE_USER;
}
