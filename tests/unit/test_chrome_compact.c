/* The fast path for trace events gives just what YAJL alone gives, on any text. */
#include "collapse/readers/chrome/compact.h"
#include "collapse/readers/chrome/document.h"
#include "lib/io/files.h"
#include "tests/support/support.h"

static size_t taken;

static size_t take_and_count(void *document, int role, struct span text) {
    size_t size = chrome_compact_take_items(document, role, text);
    taken += size;
    return size;
}

static void describe_thread(const struct chrome_document *document, uint32_t at,
                            struct buffer *out) {
    const struct chrome_thread *thread = &document->threads.list.items[at];
    struct task task = chrome_threads_task(&document->threads, at);
    buffer_printf(out, "%.*s %d %d\n", SPAN_ARGS(task.comm), task.pid, task.tid);
    for (size_t i = 0; i < thread->spans.count; i++) {
        struct chrome_span span = thread->spans.items[i];
        buffer_printf(out, "%ju %ju ", (uintmax_t)span.start, (uintmax_t)span.end);
        buffer_add(out, names_get(&document->names, span.name));
    }
    for (size_t i = 0; i < thread->edges.count; i++) {
        struct chrome_edge edge = thread->edges.items[i];
        buffer_printf(out, "%ju %d ", (uintmax_t)edge.time, edge.is_end);
        buffer_add(out, names_get(&document->names, edge.name));
    }
}

static struct buffer read_with(struct span text, bool is_fast) {
    struct json_format format = chrome_format;
    struct chrome_document document = {0};
    struct buffer result = {0};
    struct memory_file file;
    struct input input;
    struct messages messages;
    format.take_items = is_fast ? take_and_count : NULL;
    memory_file_open(&file, text);
    messages_init(&messages, "test", stderr);
    assert_no_error(input_open(&input, file.path, &messages));
    struct error *error =
        input_close(&input, json_read(&input, &format, &document, &document.stop));
    buffer_printf(&result, "%d %s %ju %ju\n", error != NULL,
                  document.stop.cause ? document.stop.cause : "whole", (uintmax_t)document.events,
                  (uintmax_t)document.incomplete);
    for (uint32_t at = 0; at < document.threads.list.count; at++)
        describe_thread(&document, at, &result);
    buffer_add(&result,
               (struct span){(const char *)document.profiles.samples.items,
                             document.profiles.samples.count * sizeof(struct chrome_sample)});
    error_destroy(error);
    chrome_document_deinit(&document);
    memory_file_close(&file);
    return result;
}

static void check(struct span text) {
    struct buffer plain = read_with(text, false), fast = read_with(text, true);
    if (!span_equal(buffer_span(&plain), buffer_span(&fast)))
        fail_msg("they differ on %.*s", SPAN_ARGS(span_head(text, 2000)));
    buffer_deinit(&plain);
    buffer_deinit(&fast);
}

TEST(with_a_change_or_a_cut_at_every_byte) {
    static const char *const changes[] = {"",  " ", ",",  "0",  "-",  ".5",  "]", "}",
                                          "{", "[", "\"", "\\", "e1", ",\n", ":"};
    struct buffer whole = {0}, changed = {0};
    assert_true(file_read_regular("testdata/json/page.trace", &whole));
    check(buffer_span(&whole));
    assert_true(taken > whole.size / 4);
    for (size_t at = 0; at < whole.size; at++) {
        check(span_head(buffer_span(&whole), at));
        for (size_t i = at % 3; i < 2 * ARRAY_SIZE(changes); i += 3) {
            changed.size = 0;
            buffer_add(&changed, span_head(buffer_span(&whole), at));
            buffer_add_string(&changed, changes[i / 2]);
            buffer_add(&changed, span_skip(buffer_span(&whole), at + i % 2));
            check(buffer_span(&changed));
        }
    }
    buffer_deinit(&whole);
    buffer_deinit(&changed);
}

TEST(across_blocks) {
    struct buffer text = {0};
    buffer_add_char(&text, '[');
    for (int i = 0; i < 40000; i++)
        buffer_printf(&text, "{\"ph\":\"X\",\"name\":\"f%s%d\",\"ts\":%d,\"dur\":%d},\n",
                      i % 900 ? "" : "\\t", i % 70, i, i % 13);
    taken = 0;
    check(buffer_span(&text));
    assert_true(taken > text.size * 9 / 10);
    buffer_deinit(&text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_a_change_or_a_cut_at_every_byte),
        cmocka_unit_test(across_blocks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
