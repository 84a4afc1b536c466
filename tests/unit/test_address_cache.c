#include "collapse/locations/address_cache.h"
#include "tests/support/support.h"

enum { SIZE = 0x3000, LOW = 0x10000, HIGH = 0x70000000 };

struct world {
    struct symbol_options options;
    struct locations locations;
    struct shared_locations shared;
    struct address_cache cache;
    struct address_space one, other;
    struct module *a, *b;
};

static void map(struct address_space *space, struct module *module, uint64_t start, uint64_t size,
                uint32_t version) {
    maps_add(&space->maps, (struct mapping){start, start + size, start, module});
    space->version = space->stable_since = version;
}

static void world_init(struct world *world) {
    const struct module file = {.kind = MODULE_FILE};
    *world = (struct world){.shared.locations = &world->locations};
    locations_init(&world->locations, &world->options, (struct frame_detail){0});
    address_cache_init(&world->cache, &world->shared);
    world->a = modules_intern(&world->locations.modules, SPAN("/a"), file);
    world->b = modules_intern(&world->locations.modules, SPAN("/b"), file);
}

static void world_deinit(struct world *world) {
    maps_deinit(&world->one.maps);
    maps_deinit(&world->other.maps);
    address_cache_deinit(&world->cache);
    locations_deinit(&world->locations);
}

/* A new look-up, a cached one and a queued one must all find OFFSET in MODULE. */
static void assert_found(struct world *world, const struct address_space *space, uint64_t address,
                         const struct module *module, uint64_t offset) {
    for (unsigned flags = 0; flags <= ADDRESS_RETURNS; flags += ADDRESS_RETURNS) {
        uint32_t location = address_cache_locate(&world->cache, space, address, flags), queued;
        struct address found = shared_locations_get(&world->shared, location);
        assert_int_equal(found.module, module->id);
        assert_int_equal(found.offset, offset);
        assert_int_equal(found.flags, flags);
        assert_int_equal(address_cache_locate(&world->cache, space, address, flags), location);
        *VECTOR_PUSH(world->cache.queue) = queued_address_of(space, address, flags, 0);
        address_cache_look_up_queue(&world->cache, &queued);
        assert_int_equal(queued, location);
    }
}

TEST(processes_share_a_file_but_not_its_addresses) {
    struct world world;
    world_init(&world);
    /* With these versions, both spaces use the same cached mapping for an address. */
    map(&world.one, world.a, LOW, SIZE, 1);
    map(&world.other, world.b, LOW, SIZE, 1 + CACHED_MAPPINGS);
    map(&world.other, world.a, HIGH, SIZE, 1 + CACHED_MAPPINGS);
    for (uint64_t offset = 0; offset < SIZE; offset++) {
        assert_found(&world, &world.one, LOW + offset, world.a, offset);
        assert_found(&world, &world.other, LOW + offset, world.b, offset);
        assert_found(&world, &world.other, HIGH + offset, world.a, offset);
    }
    world_deinit(&world);
}

TEST(a_cached_mapping_ends_at_its_bounds_and_when_it_is_mapped_over) {
    struct world world;
    world_init(&world);
    map(&world.one, world.a, LOW, SIZE, 1);
    assert_found(&world, &world.one, LOW + SIZE - 1, world.a, SIZE - 1);
    assert_found(&world, &world.one, LOW + SIZE, world.locations.nowhere, 0);
    assert_found(&world, &world.one, LOW - 1, world.locations.nowhere, 0);
    map(&world.one, world.b, LOW + 0x1000, 0x1000, 1 + CACHED_MAPPINGS);
    assert_found(&world, &world.one, LOW + 0x1008, world.b, 8);
    assert_found(&world, &world.one, LOW + 0x2008, world.a, 0x2008);
    assert_found(&world, &world.one, LOW + 0x1010, world.b, 0x10);
    world_deinit(&world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(processes_share_a_file_but_not_its_addresses),
        cmocka_unit_test(a_cached_mapping_ends_at_its_bounds_and_when_it_is_mapped_over),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
