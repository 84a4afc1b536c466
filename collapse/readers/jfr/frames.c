#include "collapse/readers/jfr/frames.h"

void jfr_describer_deinit(struct jfr_describer *describer) {
    buffer_deinit(&describer->function);
    buffer_deinit(&describer->module);
    buffer_deinit(&describer->file);
}

/* Replaces the contents of OUT. */
static struct span read_text(const struct jfr_describer *describer, const struct jfr_record *record,
                             enum jfr_role role, struct buffer *out) {
    out->size = 0;
    jfr_pools_add_text(describer->pools, record, role, out);
    return buffer_span(out);
}

/* Spells a class as Java does: `a/B$$Lambda+0x7f01/4711` becomes `a.B$$Lambda/0x7f01`. */
static void tidy_class(struct buffer *name) {
    /* Only the suffix of a hidden class starts with a digit. */
    for (size_t at = 0; at + 1 < name->size; at++)
        if (name->data[at] == '.' || name->data[at] == '/')
            name->data[at] = is_digit(name->data[at + 1]) ? '/' : '.';
    const char *plus = span_search(buffer_span(name), SPAN("+0x"));
    if (!plus)
        return;
    size_t start = (size_t)(plus - name->data), end = start + strlen("+0x");
    while (end < name->size && is_hex_digit(name->data[end]))
        end++;
    if (span_all(span_skip(buffer_span(name), MIN(end + 1, name->size)), is_digit)) {
        name->data[start] = '/';
        name->size = end;
    }
}

/* A recording names no source files. That of `a.B$C` is nearly always a/B.java. */
static struct span guess_file(struct buffer *file, struct span class) {
    class = span_cut(&class, '/');
    file->size = 0;
    for (size_t at = 0; at < class.size; at++) {
        if (class.data[at] == '$' && at && class.data[at - 1] != '.')
            break;
        buffer_add_char(file, (char)(class.data[at] == '.' ? '/' : class.data[at]));
    }
    buffer_add_string(file, ".java");
    return buffer_span(file);
}

static void describe_java(struct jfr_describer *describer, const struct jfr_record *method,
                          struct jfr_record *holder, struct raw_frame *frame) {
    struct buffer *name = &describer->function;
    read_text(describer, holder, ROLE_NAME, name);
    tidy_class(name);
    size_t class_size = name->size;
    if (class_size)
        buffer_add_char(name, '.');
    jfr_pools_add_text(describer->pools, method, ROLE_NAME, name);
    name->size -= span_last(buffer_span(name)) == '.';
    frame->function = buffer_span(name);
    frame->has_line &= class_size > 0;
    if (frame->has_line)
        frame->file = guess_file(&describer->file, span_head(frame->function, class_size));
    jfr_pools_follow(describer->pools, holder, ROLE_PACKAGE, holder);
    jfr_pools_follow(describer->pools, holder, ROLE_MODULE, holder);
    frame->module = read_text(describer, holder, ROLE_NAME, &describer->module);
    if (!frame->module.size && name->size)
        frame->module = SPAN("[java]");
}

/* async-profiler stores the library as the class, without the brackets of `[vdso]`. */
static void describe_native(struct jfr_describer *describer, const struct jfr_record *method,
                            const struct jfr_record *library, struct raw_frame *frame) {
    frame->has_line = false;
    frame->function = read_text(describer, method, ROLE_NAME, &describer->function);
    frame->module = read_text(describer, library, ROLE_NAME, &describer->module);
    if (frame->space == SPACE_KERNEL)
        frame->module = SPAN("[kernel.kallsyms]");
    else if (span_equal(frame->module, SPAN("vdso")))
        frame->module = SPAN("[vdso]");
    /* Where it has no symbol, it gives the path of the library or this word. */
    if (span_starts(frame->function, SPAN("/"))) {
        frame->module = frame->function;
        frame->function = SPAN("");
    } else if (span_equal(frame->function, SPAN("unknown"))) {
        frame->function = SPAN("");
    }
}

struct raw_frame jfr_describe_frame(struct jfr_describer *describer,
                                    const struct jfr_record *entry) {
    struct span type = read_text(describer, entry, ROLE_TYPE, &describer->function);
    bool is_native = span_equal(type, SPAN("Native")), is_kernel = span_equal(type, SPAN("Kernel"));
    /* To the JDK, a native frame is a Java method that was declared so. */
    bool is_java =
        !is_kernel && !span_equal(type, SPAN("C++")) && !(is_native && describer->is_async);
    int32_t line = (int32_t)entry->values[ROLE_LINE];
    struct raw_frame frame = {
        .space = is_kernel               ? SPACE_KERNEL
                 : is_java && !is_native ? SPACE_JIT
                                         : SPACE_USER,
        .inlined = span_equal(type, SPAN("Inlined")),
        .line = (uint32_t)line,
        .has_line = line > 0,
    };
    struct jfr_record method, holder;
    jfr_pools_follow(describer->pools, entry, ROLE_METHOD, &method);
    jfr_pools_follow(describer->pools, &method, ROLE_TYPE, &holder);
    if (is_java)
        describe_java(describer, &method, &holder, &frame);
    else
        describe_native(describer, &method, &holder, &frame);
    return frame;
}

struct span jfr_describe_leaf(struct jfr_describer *describer, const struct jfr_record *event) {
    const struct jfr_metadata *metadata = &describer->pools->chunk->metadata;
    struct jfr_record trace;
    bool is_found = jfr_pools_follow(describer->pools, event, ROLE_STACK, &trace);
    const struct jfr_field *field = jfr_type_field(trace.type, ROLE_FRAMES);
    if (!is_found || !field || !field->is_array || field->form != FORM_FIELDS)
        return SPAN("");
    struct jfr_cursor cursor = jfr_record_cursor(&trace, ROLE_FRAMES);
    struct jfr_record entry = {.type = &metadata->types.items[field->type]};
    if (!jfr_count(&cursor))
        return SPAN("");
    jfr_read_fields(metadata, &cursor, &entry);
    return jfr_describe_frame(describer, &entry).function;
}

struct task jfr_describe_thread(struct jfr_describer *describer, const struct jfr_record *thread) {
    struct task task = {.comm = read_text(describer, thread, ROLE_NAME, &describer->function),
                        .tid = (int32_t)thread->values[ROLE_OS_ID]};
    if (!task.comm.size)
        task.comm = read_text(describer, thread, ROLE_OS_NAME, &describer->function);
    /* async-profiler keeps a thread's last name, and the main thread takes this one as it ends. */
    if (describer->is_async && span_equal(task.comm, SPAN("DestroyJavaVM")))
        task.comm = SPAN("main");
    task.has_tid = task.tid > 0;
    /* A virtual thread has no id in the system. Its own still gives it a lane in a flame chart. */
    if (!task.has_tid && thread->values[ROLE_JAVA_ID]) {
        task.tid = (int32_t)~thread->values[ROLE_JAVA_ID];
        task.comm = task.comm.size ? task.comm : SPAN("[virtual]");
    }
    return task;
}

/* As source code has it: `[[B` is byte[][], and `[Ljava.lang.String;` is java.lang.String[]. */
static struct span spell_array(struct buffer *out, struct span name) {
    static const char *const primitives[] = {"Bbyte", "Cchar", "Ddouble", "Ffloat",
                                             "Iint",  "Jlong", "Sshort",  "Zboolean"};
    size_t dimensions = 0;
    while (span_eat(&name, SPAN("[")))
        dimensions++;
    if (dimensions && span_eat(&name, SPAN("L")))
        span_eat_end(&name, SPAN(";"));
    else
        for (size_t i = 0; dimensions && i < ARRAY_SIZE(primitives); i++)
            if (name.size == 1 && name.data[0] == primitives[i][0])
                name = span_of(primitives[i] + 1);
    out->size = 0;
    buffer_add(out, name);
    while (dimensions--)
        buffer_add_string(out, "[]");
    return buffer_span(out);
}

struct label jfr_describe_label(struct jfr_describer *describer, const struct jfr_record *event) {
    struct buffer *text = &describer->function;
    struct jfr_record class;
    if (jfr_pools_follow(describer->pools, event, ROLE_CLASS, &class)) {
        read_text(describer, &class, ROLE_NAME, text);
        tidy_class(text);
        return (struct label){.key = SPAN("class"),
                              .value = spell_array(&describer->file, buffer_span(text))};
    }
    struct span state = read_text(describer, event, ROLE_STATE, text);
    span_eat(&state, SPAN("STATE_"));
    return (struct label){.key = SPAN("state"),
                          .value = span_equal(state, SPAN("DEFAULT")) ? SPAN("") : state};
}
