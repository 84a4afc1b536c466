#include "collapse/locations/locations.h"
#include "tests/support/support.h"

static const struct frame_detail EVERYTHING = {
    .addresses = true, .lines = true, .pids = true, .tids = true};

static struct raw_frame code_at(uint32_t line) {
    return (struct raw_frame){.function = SPAN("parse"),
                              .module = SPAN("/lib/a.so"),
                              .file = SPAN("/src/a.c"),
                              .line = line,
                              .has_line = true,
                              .inlined = true,
                              .space = SPACE_JIT,
                              .address = line};
}

static uint32_t intern(struct raw_frames *table, struct raw_frame frame) {
    return raw_frames_intern(table, &frame);
}

TEST(a_frame_keeps_its_facts) {
    struct raw_frames table = {.detail = EVERYTHING};
    struct raw_frame frame = raw_frames_get(&table, intern(&table, code_at(12)));
    assert_span_equal(frame.function, "parse");
    assert_span_equal(frame.module, "/lib/a.so");
    assert_span_equal(frame.file, "/src/a.c");
    assert_true(frame.line == 12 && frame.has_line && frame.inlined && frame.space == SPACE_JIT);

    struct task task = {.comm = SPAN("app"), .pid = 3, .tid = -1, .has_pid = true, .has_tid = true};
    frame = raw_frames_get(&table, intern(&table, raw_frame_of_task(&task)));
    assert_int_equal(frame.kind, RAW_TASK);
    assert_true(raw_frames_same_task(&table, &frame.task, &task));
    raw_frames_deinit(&table);
}

TEST(facts_that_no_option_asks_for_make_no_new_frames) {
    struct raw_frames table = {0};
    assert_int_equal(intern(&table, code_at(1)), intern(&table, code_at(2)));
    assert_int_equal(intern(&table, raw_frame_of_task(&(struct task){.pid = 1, .has_pid = true})),
                     intern(&table, raw_frame_of_task(&(struct task){.pid = 2, .has_pid = true})));
    raw_frames_deinit(&table);

    table = (struct raw_frames){.detail.addresses = true};
    assert_int_equal(intern(&table, code_at(1)), intern(&table, code_at(2)));
    assert_int_not_equal(intern(&table, (struct raw_frame){.address = 1}),
                         intern(&table, (struct raw_frame){.address = 2}));
    raw_frames_deinit(&table);
}

TEST(frames_and_addresses_have_different_locations) {
    struct locations locations;
    locations_init(&locations, &(struct symbol_options){0}, EVERYTHING);
    uint32_t frame = locations_add_frame(&locations, code_at(1));
    assert_true(frame != NO_ID && !location_is_address(frame));
    assert_int_equal(frame_of_location(frame), 0);
    assert_true(location_is_address(locations_add_mapped(&locations, NULL, 0x1000, 0)));
    locations_deinit(&locations);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_frame_keeps_its_facts),
        cmocka_unit_test(facts_that_no_option_asks_for_make_no_new_frames),
        cmocka_unit_test(frames_and_addresses_have_different_locations),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
