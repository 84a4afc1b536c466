/* The fast path for V8's own spelling gives just what YAJL alone gives, on any text. */
#include "collapse/v8/compact.h"
#include "collapse/v8/document.h"
#include "lib/io/files.h"
#include "tests/support/support.h"

static size_t taken;

static size_t take_and_count(void *document, int place, struct span text) {
    size_t size = v8_compact_take_items(document, place, text);
    taken += size;
    return size;
}

#define ADD_ITEMS(out, vector) \
    buffer_add(                \
        out, (struct span){(const char *)(vector).items, (vector).count * sizeof *(vector).items})

static void describe(const struct v8_document *document, struct buffer *out) {
    buffer_printf(out, "%s\n", document->stop.cause ? document->stop.cause : "whole");
    for (size_t i = 0; i < document->nodes.count; i++) {
        struct v8_node node = document->nodes.items[i];
        buffer_printf(out, "%u %g", node.id, (double)node.own);
        if (node.function == NO_ID)
            continue;
        struct v8_function function = v8_document_function(document, node.function);
        buffer_add(out, names_get(&document->texts, function.name));
        buffer_add(out, names_get(&document->texts, function.url));
        buffer_printf(out, " %u %u\n", function.line, function.column);
    }
    ADD_ITEMS(out, document->children);
    ADD_ITEMS(out, document->lines);
    ADD_ITEMS(out, document->samples);
    ADD_ITEMS(out, document->times);
}

static struct buffer read_with(struct span text, bool is_fast) {
    struct json_format format = v8_format;
    struct v8_document document = {.keeps_lines = true};
    struct memory_file file;
    struct input input;
    struct messages messages;
    struct buffer result = {0};
    format.take_items = is_fast ? take_and_count : NULL;
    memory_file_open(&file, text);
    messages_init(&messages, "test", stderr);
    assert_no_error(input_open(&input, file.path, &messages));
    struct error *error =
        input_close(&input, json_read(&input, &format, &document, &document.stop));
    describe(&document, &result);
    buffer_add_char(&result, error ? 'E' : '.');
    error_destroy(error);
    v8_document_deinit(&document);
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

TEST(with_changes_at_every_byte) {
    static const char *const changes[] = {"",  " ", ",",  "0",  "-",  ".5",  "]",          "}",
                                          "{", "[", "\"", "\\", "e1", ",\n", "99999999999"};
    struct buffer whole = {0}, changed = {0};
    assert_true(file_read_regular("testdata/json/app.cpuprofile", &whole));
    check(buffer_span(&whole));
    assert_true(taken > whole.size * 3 / 4);
    for (size_t at = 0; at < whole.size; at++) {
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
    uint64_t seed = 1;
    buffer_add_string(&text, "{\"timeDeltas\":[");
    for (int i = 0; i < 400000; i++)
        buffer_printf(&text, "%d%s,", (int)random_below(&seed, 5000) - 100,
                      random_below(&seed, 900) ? "" : ".5");
    buffer_add_string(&text, "1]}");
    taken = 0;
    check(buffer_span(&text));
    assert_true(taken > text.size * 9 / 10);
    buffer_deinit(&text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_changes_at_every_byte),
        cmocka_unit_test(across_blocks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
