#include "collapse/locations/outline.h"
#include "tests/support/support.h"

enum { MODULES = 6, LOCATIONS = 30, DEEPEST = 12, STACKS = 5000 };

struct room {
    uint32_t frames[DEEPEST];
    uint32_t depths[DEEPEST];
};

static struct outline reduce(struct outliner *outliner, struct room *room, const uint32_t *frames,
                             uint32_t depth, const struct outline *earlier, uint32_t shared) {
    struct outline outline = {memcpy(room->frames, frames, sizeof room->frames), room->depths,
                              depth};
    outliner_reduce(outliner, &outline, earlier, shared);
    return outline;
}

/* The first locations stand for the modules. */
static struct outliner make_outliner(void) {
    struct outliner outliner = {0};
    for (uint32_t location = 0; location < LOCATIONS; location++) {
        *VECTOR_PUSH(outliner.modules) = location % MODULES;
        *VECTOR_PUSH(outliner.is_kept) = false;
    }
    return outliner;
}

TEST(an_outline_has_the_ends_and_each_other_module_once) {
    static const uint32_t frames[DEEPEST] = {7, 13, 8, 19, 14, 9, 25}, expected[] = {1, 1, 2, 3, 1};
    struct outliner outliner = make_outliner();
    struct room room;
    assert_int_equal(reduce(&outliner, &room, frames, 7, NULL, 0).count, ARRAY_SIZE(expected));
    assert_memory_equal(room.frames, expected, sizeof expected);
    outliner_deinit(&outliner);
}

TEST(a_shared_root_changes_no_outline) {
    struct outliner outliner = make_outliner();
    struct room rooms[2], plain_room;
    struct outline earlier = {0};
    uint32_t frames[DEEPEST] = {0}, depth = 1;
    uint64_t random = 1;
    for (int i = 0; i < STACKS; i++) {
        uint32_t shared = (uint32_t)random_below(&random, depth);
        depth = shared + 1 + (uint32_t)random_below(&random, DEEPEST - shared);
        for (uint32_t at = shared; at < depth; at++)
            frames[at] = (uint32_t)random_below(&random, LOCATIONS);
        struct outline plain = reduce(&outliner, &plain_room, frames, depth, NULL, 0);
        earlier = reduce(&outliner, &rooms[i % 2], frames, depth, &earlier, shared);
        assert_int_equal(earlier.count, plain.count);
        assert_memory_equal(earlier.frames, plain.frames, plain.count * sizeof *frames);
    }
    outliner_deinit(&outliner);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_outline_has_the_ends_and_each_other_module_once),
        cmocka_unit_test(a_shared_root_changes_no_outline),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
