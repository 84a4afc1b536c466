/* Seeded random inputs, against rules that hold for all of them. */
#include <inttypes.h>
#include <stdlib.h>

#include "collapse/readers/perf_script/heading_model.h"
#include "tests/support/support.h"

enum { SEEDS = 25, SAMPLES = 300 };

static const char *const comms[] = {"a", "a b", "pool 7", "#x", "", "rx;tx", "dd"};
static const char *const symbols[] = {"read",
                                      "read64",
                                      "read!",
                                      "f(int) const",
                                      "[unknown]",
                                      "_Z1fi",
                                      "La/B;::f->Lc/D;::g",
                                      "a_very_long_name_that_fills_the_key_1",
                                      "a_very_long_name_that_fills_the_key_2"};
static const char *const dsos[] = {"/a", "[kernel.kallsyms]", "/tmp/perf-1.map", "inlined"};

/* Returns the sum of the periods. */
static uint64_t add_script(uint64_t *random, struct buffer *text, bool damaged) {
    uint64_t total = 0;
    const char *end = random_below(random, 4) ? "\n" : "\r\n", *comm = comms[0];
    for (int i = 0; i < SAMPLES; i++) {
        uint64_t period = 1 + random_below(random, 20);
        total += period;
        comm = random_below(random, 4) ? comm : RANDOM_ITEM(random, comms);
        buffer_printf(text, "%s %5zu %5d.%06d: %10" PRIu64 " cycles: %s", comm,
                      9 + random_below(random, 3), 7, i * 37, period, end);
        for (size_t depth = random_below(random, 6); depth--;) {
            buffer_printf(text, "\t%16zx %s+0x1 (%s)%s", random_below(random, 2),
                          RANDOM_ITEM(random, symbols), RANDOM_ITEM(random, dsos), end);
            if (!random_below(random, 8))
                buffer_printf(text, "  f.c:%zu%s", random_below(random, 2), end);
            if (damaged && !random_below(random, 40))
                buffer_printf(text, "stray words%s", end);
        }
        /* Deep stacks share their outer frames. */
        for (size_t depth = random_below(random, 4) ? 8 + random_below(random, 12) : 0; depth--;)
            buffer_printf(text, "\t%16zx outer%zu+0x1 (/a)%s%s", depth,
                          depth + !random_below(random, 30), end,
                          random_below(random, 60) ? "" : "  g.c:1\n");
        buffer_add_string(text, end);
    }
    return total;
}

static struct fold_settings random_settings(uint64_t *random) {
    struct fold_settings settings = {.load = LOAD_DEFAULTS};
    settings.load.naming.tid = random_below(random, 2);
    settings.load.naming.tag = random_below(random, 2);
    settings.load.srcline = random_below(random, 2);
    settings.load.selection.keep_order = random_below(random, 2);
    return settings;
}

static uint64_t total_of(struct span folded) {
    uint64_t total = 0, count;
    while (folded.size) {
        struct span line = span_cut(&folded, '\n');
        assert_true(span_to_decimal(span_cut_last_word(&line), &count));
        total += count;
    }
    return total;
}

static void assert_sorted(struct span folded) {
    for (struct span previous = SPAN(""); folded.size;) {
        struct span stack = span_cut(&folded, '\n');
        span_cut_last_word(&stack);
        assert_true(span_compare(previous, span_trim_end(stack)) < 0);
        previous = span_trim_end(stack);
    }
}

TEST(weight_is_conserved_and_stacks_are_sorted) {
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        uint64_t random = seed << 32;
        struct buffer text = {0};
        uint64_t total = add_script(&random, &text, seed % 2);
        struct fold_settings settings = random_settings(&random);
        struct fold_result result = run_fold(buffer_span(&text), &settings);
        assert_int_equal(total_of(buffer_span(&result.output)), total);
        if (!settings.load.selection.keep_order)
            assert_sorted(buffer_span(&result.output));
        fold_result_deinit(&result);
        buffer_deinit(&text);
    }
}

static void assert_independent_of_splits(uint64_t *random, struct span input,
                                         struct fold_settings settings) {
    settings.load.parallelism.workers = 1;
    struct fold_result plain = run_fold(input, &settings);
    assert_int_equal(plain.status, 0);
    /* The smallest chunks hold one sample, too little for any fast path, so this checks those too.
     */
    const size_t sizes[] = {1, 2 + random_below(random, 200), 200 + random_below(random, 5000)};
    for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
        settings.load.parallelism = (struct parallelism){
            .workers = 1 + (unsigned)random_below(random, 5), .chunk_size = sizes[i]};
        struct fold_result split = run_fold(input, &settings);
        assert_string_equal(buffer_string(&split.output), buffer_string(&plain.output));
        assert_string_equal(split.messages, plain.messages);
        fold_result_deinit(&split);
    }
    fold_result_deinit(&plain);
}

TEST(workers_and_splits_change_nothing) {
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        uint64_t random = seed << 32;
        struct buffer text = {0};
        add_script(&random, &text, seed % 2);
        struct fold_settings settings = random_settings(&random);
        assert_independent_of_splits(&random, buffer_span(&text), settings);
        struct fold_result folded = run_fold(buffer_span(&text), &settings);
        buffer_add_string(&folded.output, "stray words\nlast 1.5");
        assert_independent_of_splits(&random, buffer_span(&folded.output), settings);
        fold_result_deinit(&folded);
        buffer_deinit(&text);
    }
}

TEST(folding_folded_text_changes_nothing) {
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        uint64_t random = seed << 32;
        struct buffer text = {0};
        add_script(&random, &text, false);
        struct fold_settings settings = random_settings(&random);
        settings.header = seed % 2;
        struct fold_result once = run_fold(buffer_span(&text), &settings);
        const char *folded = buffer_string(&once.output);
        assert_folds(span_of(folded), &settings, folded, NULL);
        fold_result_deinit(&once);
        buffer_deinit(&text);
    }
}

/* Few callers, which have the same size and first line, under several leaves, tasks and events. */
static void add_repeats(uint64_t *random, struct buffer *text) {
    for (int i = 0; i < 4 * SAMPLES; i++) {
        buffer_printf(text, "%s %5zu/%-5zu 7.%06d: %10zu %s: \n", comms[random_below(random, 2)],
                      8 + random_below(random, 2), 10 + random_below(random, 2), i * 37,
                      random_below(random, 3), random_below(random, 5) ? "cycles" : "faults");
        size_t leaf = random_below(random, 4), callers = random_below(random, 6);
        buffer_printf(text, "\t%16zx leaf%zu+0x1 (/a)\n", leaf, leaf / 2);
        if (callers)
            buffer_printf(text, "\t%16x inner+0x1 (%s)\n%s\t%16x outer%zu+0x1 (/a)\n", 16,
                          callers == 1 ? "inlined" : "/a", callers == 2 ? "  f.c:1\n" : "", 16,
                          callers);
        buffer_add_string(text, random_below(random, 50)  ? "\n"
                                : random_below(random, 2) ? ""
                                                          : "\n\n");
    }
}

TEST(stacks_that_repeat_fold_as_they_do_one_by_one) {
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        uint64_t random = seed << 32;
        struct buffer text = {0};
        add_repeats(&random, &text);
        struct fold_settings settings = random_settings(&random);
        settings.header = true;
        settings.load.naming.pid = random_below(&random, 2);
        settings.load.naming.dso = random_below(&random, 2);
        settings.load.selection.count_samples = random_below(&random, 2);
        assert_independent_of_splits(&random, buffer_span(&text), settings);
        buffer_deinit(&text);
    }
}

/* There are more than a worker keeps, of callers and of sums. */
TEST(many_stacks_that_repeat_keep_their_weights) {
    enum { STACKS = 20000, REPEATS = 5, WIDTH = 200 };
    struct buffer text = {0}, expected = {0};
    for (int stack = 0; stack < STACKS; stack++) {
        for (int period = 1; period <= REPEATS; period++)
            buffer_printf(&text,
                          "a 1 7.000001: %d cycles: \n\t%16x leaf (/a)\n\t%16x f%0*d (/a)\n\n",
                          period, 1, stack, WIDTH, stack);
        buffer_printf(&expected, "a;f%0*d;leaf %d\n", WIDTH, stack, REPEATS * (REPEATS + 1) / 2);
    }
    for (unsigned workers = 1; workers <= 3; workers += 2) {
        struct fold_settings settings = {.load = LOAD_DEFAULTS};
        settings.load.parallelism.workers = workers;
        assert_folds(buffer_span(&text), &settings, buffer_string(&expected), NULL);
    }
    buffer_deinit(&text);
    buffer_deinit(&expected);
}

/* Their sizes and addresses, which are all that a look-up goes by at first, are the same. */
TEST(deep_stacks_that_differ_in_one_letter_stay_apart) {
    enum { DEPTH = 26, LETTERS = 20, REPEATS = 4 };
    struct buffer text = {0}, expected = {0};
    for (int i = 0; i < REPEATS * DEPTH * LETTERS; i++) {
        int odd = i / LETTERS % DEPTH, letter = 'a' + i % LETTERS;
        buffer_add_string(&text, "a 1 7.000001: 1 cycles: \n");
        for (int at = DEPTH; at--;)
            buffer_printf(&text, "\t%16x f%c (/a)\n", 16, at == odd ? letter : 'z');
        buffer_add_char(&text, '\n');
        if (i >= DEPTH * LETTERS)
            continue;
        buffer_add_char(&expected, 'a');
        for (int at = 0; at < DEPTH; at++)
            buffer_printf(&expected, ";f%c", at == odd ? letter : 'z');
        buffer_printf(&expected, " %d\n", REPEATS);
    }
    assert_folds(buffer_span(&text), &(struct fold_settings){.load = LOAD_DEFAULTS},
                 buffer_string(&expected), NULL);
    buffer_deinit(&text);
    buffer_deinit(&expected);
}

static void assert_model_agrees(const char *first) {
    uint64_t random = 0;
    unsigned matched = 0;
    size_t size = strlen(first);
    for (int i = 0; i < 20000; i++) {
        char text[3 * MODEL_MOST_BYTES] = {0};
        snprintf(text, sizeof text, "%s\n%s\n", first, first);
        struct span line = {text + size + 1, size};
        for (size_t changes = random_below(&random, 4); changes--;)
            text[size + 1 + random_below(&random, size)] = RANDOM_ITEM(&random, "0123456789 :/x");
        struct heading_model model;
        struct heading fast, plain;
        heading_parse((struct span){text, size}, &plain);
        heading_model_set(&model, (struct span){text, size}, &plain);
        if (!heading_model_fits(&model, (struct span){line.data, MODEL_MOST_BYTES}))
            continue;
        matched++;
        heading_model_parse(&model, line.data, &fast);
        heading_parse(line, &plain);
        assert_true(fast.fields == plain.fields && fast.time == plain.time &&
                    fast.period == plain.period && fast.cpu == plain.cpu);
        assert_true(fast.task.pid == plain.task.pid && fast.task.tid == plain.task.tid);
        assert_true(span_equal(fast.task.comm, plain.task.comm) &&
                    span_equal(fast.event, plain.event));
    }
    assert_in_range(matched, 6000, 15000);
}

TEST(the_heading_model_agrees_with_the_parser) {
    assert_model_agrees("pool 7  4100/4101  [003] U     9999.123456:    1000000 cycles:u: ");
    assert_model_agrees("a 4194000 1700000000.123456789: 123456789012 cycles: ");
    assert_model_agrees(
        "a-command-name 4100/4101  [003] U     9999.123456789:             1000000 cycles:u: ");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(weight_is_conserved_and_stacks_are_sorted),
        cmocka_unit_test(workers_and_splits_change_nothing),
        cmocka_unit_test(folding_folded_text_changes_nothing),
        cmocka_unit_test(stacks_that_repeat_fold_as_they_do_one_by_one),
        cmocka_unit_test(many_stacks_that_repeat_keep_their_weights),
        cmocka_unit_test(deep_stacks_that_differ_in_one_letter_stay_apart),
        cmocka_unit_test(the_heading_model_agrees_with_the_parser),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
