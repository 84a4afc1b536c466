#include "collapse/locations/maps.h"
#include "tests/support/support.h"

enum { SPACES = 4, ADDRESSES = 200, CHANGES = 5000 };

/* The plain twin of the maps: the bias at each address, or 0 where nothing is mapped. */
struct twins {
    struct maps maps;
    uint64_t biases[ADDRESSES];
};

static void assert_twins_agree(const struct twins *space) {
    for (uint64_t address = 0; address < ADDRESSES; address++) {
        const struct mapping *found = maps_find(&space->maps, address);
        assert_int_equal(found ? found->bias : 0, space->biases[address]);
    }
}

static void map_at_random(struct twins *space, uint64_t *random, uint64_t bias) {
    static struct module module;
    struct mapping mapping = {.start = random_below(random, ADDRESSES), .bias = bias};
    mapping.end = mapping.start + random_below(random, MIN(20, ADDRESSES - mapping.start + 1));
    mapping.module = random_below(random, 5) ? &module : NULL;
    bool overlaps = false;
    for (uint64_t address = mapping.start; address < mapping.end; address++) {
        overlaps |= space->biases[address] != 0;
        space->biases[address] = mapping.module ? bias : 0;
    }
    assert_int_equal(maps_add(&space->maps, mapping), overlaps);
}

TEST(copies_change_apart_and_the_newest_mapping_wins) {
    struct twins spaces[SPACES] = {0};
    uint64_t random = 1;
    for (uint64_t change = 1; change <= CHANGES; change++) {
        struct twins *space = &RANDOM_ITEM(&random, spaces), copy = RANDOM_ITEM(&random, spaces);
        if (random_below(&random, 10)) {
            map_at_random(space, &random, change);
        } else {
            copy.maps = maps_copy(&copy.maps);
            maps_deinit(&space->maps);
            *space = copy;
        }
        for (int i = 0; i < SPACES; i++)
            assert_twins_agree(&spaces[i]);
    }
    for (int i = 0; i < SPACES; i++)
        maps_deinit(&spaces[i].maps);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(copies_change_apart_and_the_newest_mapping_wins),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
