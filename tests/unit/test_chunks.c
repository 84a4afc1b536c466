#include <unistd.h>

#include "lib/io/chunks.h"
#include "tests/support/support.h"

enum { TEXT_SIZE = 300000 };

/* Here a record ends with a blank line. */
static size_t cut_at_blank_line(struct span lines, const void *context) {
    (void)context;
    while (lines.size && !span_ends(lines, SPAN("\n\n")))
        lines.size--;
    return lines.size;
}

static void add_records(struct buffer *text) {
    for (uint64_t random = 1; text->size < TEXT_SIZE;) {
        for (size_t size = random_below(&random, 50) ? 20 : 3000; size--;)
            buffer_add_char(text, (char)('a' + random_below(&random, 26)));
        buffer_add_string(text, random_below(&random, 4) ? "\n" : "\n\n");
    }
    buffer_add_string(text, "no newline");
}

TEST(claimed_chunks_are_whole_records_and_make_up_the_text) {
    struct buffer text = {0};
    struct memory_file file;
    add_records(&text);
    memory_file_open(&file, buffer_span(&text));
    for (size_t size = 1; size < TEXT_SIZE / 8; size *= 3) {
        struct input input;
        assert_no_error(input_open(&input, file.path, &(struct messages){0}));
        struct chunker chunker = {.input = &input, .chunk_size = size, .cut = cut_at_blank_line};
        struct chunk chunk = {0};
        struct span rest = buffer_span(&text);
        size_t postponed = 0;
        for (bool goes_on = true; goes_on;) {
            goes_on = chunker_claim(&chunker, &chunk);
            postponed += chunk.gap_size;
            chunker_fill(&chunker, &chunk);
            assert_true(span_eat(&rest, buffer_span(&chunk.text)));
            assert_int_equal(span_ends(buffer_span(&chunk.text), SPAN("\n\n")), goes_on);
        }
        assert_int_equal(rest.size, 0);
        assert_true(size < 10000 || postponed > TEXT_SIZE / 3);
        assert_no_error(input_close(&input, NULL));
        chunker_deinit(&chunker);
        buffer_deinit(&chunk.text);
    }
    memory_file_close(&file);
    buffer_deinit(&text);
}

TEST(a_file_that_loses_claimed_bytes_is_an_error) {
    struct buffer text = {0};
    struct memory_file file;
    struct input input;
    add_records(&text);
    memory_file_open(&file, buffer_span(&text));
    assert_no_error(input_open(&input, file.path, &(struct messages){0}));
    struct chunker chunker = {.input = &input, .chunk_size = 10000};
    struct chunk chunk = {0};
    while (!chunk.gap_size)
        assert_true(chunker_claim(&chunker, &chunk));
    assert_int_equal(ftruncate(file.fd, 0), 0);
    chunker_fill(&chunker, &chunk);
    assert_int_equal(chunk.text.size, 0);
    assert_error(input_close(&input, NULL), "shortened while it was being read");
    chunker_deinit(&chunker);
    buffer_deinit(&chunk.text);
    memory_file_close(&file);
    buffer_deinit(&text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(claimed_chunks_are_whole_records_and_make_up_the_text),
        cmocka_unit_test(a_file_that_loses_claimed_bytes_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
