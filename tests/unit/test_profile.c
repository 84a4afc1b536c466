/* Merging, against a plain table of the same stacks as text. */
#include <stdlib.h>

#include "lib/profile/edit.h"
#include "lib/profile/functions.h"
#include "lib/profile/tree.h"
#include "tests/support/support.h"

enum { DEEPEST = 40, THREADS = 5, COLUMNS = 2 };

struct both {
    struct profile profile;
    struct names texts;
    VECTOR(weight_t) sums; /* By text and then by column. */
    id_list added;         /* The text of each stack that was added. */
    struct buffer text;
};

/* With a separator that is below all bytes, byte order goes frame by frame. */
static struct span spell(struct both *both, const uint32_t *frames, uint32_t depth) {
    both->text.size = 0;
    for (uint32_t at = 0; at < depth; at++) {
        buffer_add(&both->text, profile_frame(&both->profile, frames[at])->text);
        buffer_add_char(&both->text, both->profile.order == ORDER_AS_TEXT ? ';' : '\0');
    }
    return span_head(buffer_span(&both->text), both->text.size - 1);
}

static void add_to_both(struct both *both, uint32_t *frames, uint32_t depth, struct run run) {
    uint32_t id = *VECTOR_PUSH(both->added) =
        names_intern(&both->texts, spell(both, frames, depth));
    while (both->sums.count < (size_t)(id + 1) * COLUMNS)
        *VECTOR_PUSH(both->sums) = 0;
    both->sums.items[id * COLUMNS + run.column] += run.value.weight;
    assert_no_error(profile_need_columns(&both->profile, COLUMNS));
    struct stack rest = {.frames = frames + 1, .depth = depth - 1};
    assert_no_error(profile_add(&both->profile, frames[0], rest, &run));
}

/* Each stack goes on from a part of its thread's last one. Some threads share a lane. */
static void add_random_stacks(uint64_t *random, struct both *both, size_t count) {
    static const char *const names[] = {"read", "read64", "read!", "read~", "a", "b"};
    uint32_t frames[THREADS][DEEPEST], depths[THREADS] = {0};
    while (count--) {
        uint32_t thread = (uint32_t)random_below(random, THREADS);
        uint32_t kept = (uint32_t)random_below(random, depths[thread] + 1);
        uint32_t most = random_below(random, 2) ? MIN(3, DEEPEST - kept) : DEEPEST - kept;
        uint32_t added = (uint32_t)random_below(random, most + 1);
        depths[thread] = MAX(1, kept + added);
        for (uint32_t at = kept; at < depths[thread]; at++)
            frames[thread][at] =
                frame_table_intern(&both->profile.frames, span_of(RANDOM_ITEM(random, names)));
        /* Weights have either sign, and their sums carry into the high half. */
        add_to_both(both, frames[thread], depths[thread],
                    (struct run){.thread = thread * LOG_LANES / 2,
                                 .column = (uint32_t)random_below(random, COLUMNS),
                                 .value.weight = (int64_t)random_next(random)});
    }
}

static void check_and_free(struct both *both) {
    struct profile *profile = &both->profile;
    profile_merge(profile);
    uint32_t *sorted = names_sorted(&both->texts);
    assert_int_equal(profile->stacks.count, names_count(&both->texts));
    FOR_EACH_STACK (stack, &profile->stacks) {
        uint32_t text = sorted[stack.id];
        assert_true(
            span_equal(spell(both, stack.frames, stack.depth), names_get(&both->texts, text)));
        for (size_t column = 0; column < COLUMNS; column++)
            assert_true(profile_weight(profile, column, stack.id) ==
                        both->sums.items[(size_t)text * COLUMNS + column]);
    }
    assert_int_equal(profile->runs.count, profile->runs.options.keep_time ? both->added.count : 0);
    for (size_t i = 0; i < profile->runs.count; i++)
        assert_int_equal(sorted[profile->runs.items[i].stack], both->added.items[i]);
    profile_deinit(profile);
    names_deinit(&both->texts);
    buffer_deinit(&both->text);
    free(both->sums.items);
    free(both->added.items);
    free(sorted);
}

TEST(stacks_are_merged_and_sorted_in_either_order_on_any_number_of_workers) {
    static const size_t counts[] = {0, 1, 2, 3, 50, 5000, 40000};
    static const unsigned workers[] = {1, 2, 3, 7};
    uint64_t random = 1;
    for (size_t i = 0; i < ARRAY_SIZE(counts); i++) {
        for (size_t j = 0; j < ARRAY_SIZE(workers); j++) {
            bool keeps_time = j < 2;
            struct both both = {
                .profile = {
                    .workers = workers[j],
                    .order = j % 2 ? ORDER_AS_TEXT : ORDER_BY_FRAME,
                    .runs.options = {.keep_order = keeps_time, .keep_time = keeps_time},
                }};
            add_random_stacks(&random, &both, counts[i]);
            check_and_free(&both);
        }
    }
}

TEST(repeats_are_merged_before_they_take_much_memory) {
    enum { DEPTH = 1000, KINDS = 700, MEGABYTES = 120 };
    struct both both = {.profile.workers = 2};
    uint32_t frames[DEPTH];
    for (size_t i = 0; i < (MEGABYTES << 20) / sizeof frames; i++) {
        char name[8];
        snprintf(name, sizeof name, "%zu", i % KINDS);
        uint32_t frame = frame_table_intern(&both.profile.frames, span_of(name));
        for (uint32_t at = 0; at < DEPTH; at++)
            frames[at] = frame;
        add_to_both(&both, frames, DEPTH, (struct run){.value.weight = WEIGHT_ONE});
        assert_in_range(both.profile.log.memory.total, 0, 20 << 20);
    }
    check_and_free(&both);
}

static void add_text(struct profile *profile, const char *text, uint32_t column, uint64_t count) {
    uint32_t frames[DEEPEST] = {0}, depth = 0;
    for (struct span rest = span_of(text); rest.size;)
        frames[depth++] = frame_table_intern(&profile->frames, span_cut(&rest, ';'));
    assert_no_error(profile_need_columns(profile, column + 1));
    assert_no_error(profile_add(profile, frames[0],
                                (struct stack){.frames = frames + 1, .depth = depth - 1},
                                &(struct run){.column = column, .value.weight = weight_of(count)}));
}

static void add_example(struct profile *profile) {
    add_text(profile, "main;parse;parse;read", 0, 4);
    add_text(profile, "main;parse", 0, 2);
    add_text(profile, "main;read", 1, 30);
    add_text(profile, "main;parse", 1, 10);
    profile_merge(profile);
}

TEST(the_tree_has_every_column) {
    struct profile profile = {0};
    struct tree tree;
    struct buffer text = {0};
    add_example(&profile);
    tree_init(&tree, &profile, false);
    for (size_t i = 0; i < tree.branches.count; i++) {
        const struct branch *branch = &tree.branches.items[i];
        buffer_printf(&text, "%s+%u",
                      profile_frame(&profile, tree_frames(&tree, branch)[0])->text.data,
                      branch->to - branch->from);
        for (size_t column = 0; column < COLUMNS; column++)
            buffer_printf(&text, " %g/%g", weight_to_double(tree_self(&tree, column, branch)),
                          weight_to_double(tree_weight(&tree, column, branch)));
        buffer_add_char(&text, ',');
    }
    assert_span_equal(buffer_span(&text),
                      "main+1 0/6 0/40,parse+1 2/6 10/10,parse+2 4/4 0/0,read+1 0/0 30/30,");
    buffer_deinit(&text);
    tree_deinit(&tree);
    profile_deinit(&profile);
}

TEST(frames_are_numbered_by_the_stacks_and_not_by_the_input) {
    struct profile profile = {0};
    struct buffer text = {0};
    frame_table_intern(&profile.frames, SPAN("unused"));
    add_text(&profile, "z;a", 0, 1);
    add_text(&profile, "m;y;a", 0, 1);
    profile_merge(&profile);
    profile_renumber_frames(&profile);
    assert_int_equal(frame_count(&profile.frames), 4);
    FOR_EACH_STACK (stack, &profile.stacks)
        for (uint32_t at = 0; at < stack.depth; at++)
            buffer_printf(&text, "%s%u ", profile_frame(&profile, stack.frames[at])->text.data,
                          stack.frames[at]);
    assert_span_equal(buffer_span(&text), "m0 y1 a2 z3 a2 ");
    assert_int_equal(frame_table_intern(&profile.frames, SPAN("z")), 3);
    buffer_deinit(&text);
    profile_deinit(&profile);
}

TEST(a_key_counts_once_in_each_stack) {
    struct profile profile = {0};
    add_example(&profile);
    /* The frames are main, parse and read. */
    weight_t *totals = totals_by_key(&profile, (uint32_t[]){2, 2, 0}, 3);
    assert_true(totals[0] == weight_of(4) && totals[1] == 0 && totals[2] == weight_of(6));
    free(totals);
    profile_deinit(&profile);
}

TEST(a_function_counts_once_in_each_stack_of_each_column) {
    struct profile profile = {0};
    struct functions functions;
    struct buffer text = {0};
    add_example(&profile);
    functions_init(&functions, &profile, (struct function_choice){0});
    for (size_t i = 0; i < functions.list.count; i++) {
        const struct function *function = &functions.list.items[i];
        buffer_add(&text, function->name);
        for (size_t column = 0; column < COLUMNS; column++)
            buffer_printf(&text, " %g/%g", weight_to_double(function->self[column]),
                          weight_to_double(function->total[column]));
        buffer_add_char(&text, ',');
    }
    assert_span_equal(buffer_span(&text), "main 0/6 0/40,parse 2/6 10/10,read 4/4 30/30,");
    buffer_deinit(&text);
    functions_deinit(&functions);
    profile_deinit(&profile);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stacks_are_merged_and_sorted_in_either_order_on_any_number_of_workers),
        cmocka_unit_test(repeats_are_merged_before_they_take_much_memory),
        cmocka_unit_test(the_tree_has_every_column),
        cmocka_unit_test(frames_are_numbered_by_the_stacks_and_not_by_the_input),
        cmocka_unit_test(a_key_counts_once_in_each_stack),
        cmocka_unit_test(a_function_counts_once_in_each_stack_of_each_column),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
