#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "record/kernel_maps.h"
#include "tests/support/support.h"

static void make_file(const char *root, const char *name, struct span text) {
    char *path = xasprintf("%s/%s", root, name);
    for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    FILE *file = fopen(path, "we");
    assert_non_null(file);
    assert_int_equal(fwrite(text.data, 1, text.size, file), text.size);
    assert_int_equal(fclose(file), 0);
    free(path);
}

static void make_notes(const char *root, const char *name, const char id[static 4]) {
    struct {
        uint32_t name_size, id_size, type;
        char name[4], id[4];
    } note = {.name_size = 4, .id_size = 4, .type = 3, .name = "GNU"};
    memcpy(note.id, id, sizeof note.id);
    make_file(root, name, (struct span){(const char *)&note, sizeof note});
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

/* EXPECTED has a line `START-END@OFFSET BUILD_ID NAME` for each map. */
static void assert_maps(struct span kallsyms, struct span modules, const char *expected) {
    char root[] = "/tmp/flamekit-XXXXXX";
    assert_non_null(mkdtemp(root));
    make_file(root, "proc/kallsyms", kallsyms);
    make_file(root, "proc/modules", modules);
    make_notes(root, "sys/kernel/notes", "kern");
    make_notes(root, "sys/module/xfs/notes/.note.gnu.build-id", "xfs1");
    struct buffer records = {0}, text = {0};
    kernel_maps_describe(&(struct pipe_writer){.out = &records}, root);
    assert_int_equal(nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0);
    for (size_t at = 0; at < records.size;) {
        const struct perf_event_header *header = (const void *)(records.data + at);
        const struct mmap2_fields *map = (const void *)(header + 1);
        assert_int_equal(header->misc & PERF_RECORD_MISC_CPUMODE_MASK, PERF_RECORD_MISC_KERNEL);
        buffer_printf(&text, "%jx-%jx@%jx %.*s %s\n", (uintmax_t)map->start,
                      (uintmax_t)(map->start + map->size), (uintmax_t)map->offset,
                      header->misc & MISC_MMAP_BUILD_ID ? map->build_id_size : 0,
                      (const char *)map->build_id, (const char *)(map + 1));
        at += header->size;
    }
    assert_string_equal(buffer_string(&text), expected);
    buffer_deinit(&records);
    buffer_deinit(&text);
}

static void each_map_ends_before_the_next(void **state) {
    (void)state;
    assert_maps(SPAN("ffffffff81000000 T _stext\nffffffff81000000 T _text\n"),
                SPAN("loop 8192 0 - Live 0xffffffffc0300000\n"
                     "xfs 2097152 1 - Live 0xffffffffc0000000 (E)\n"
                     "crc 4096 1 xfs, Live 0xffffffffc0100000\n"),
                "ffffffff81000000-ffffffffc0000000@ffffffff81000000 kern [kernel.kallsyms]_text\n"
                "ffffffffc0000000-ffffffffc0100000@0 xfs1 [xfs]\n"
                "ffffffffc0100000-ffffffffc0101000@0  [crc]\n"
                "ffffffffc0300000-ffffffffc0302000@0  [loop]\n");
}

static void modules_may_lie_below_the_kernel(void **state) {
    (void)state;
    assert_maps(SPAN("ffff800080000000 T _text\n"),
                SPAN("xfs 2097152 1 - Live 0xffff80007ff00000\n"),
                "ffff80007ff00000-ffff800080000000@0 xfs1 [xfs]\n"
                "ffff800080000000-ffffffffffffffff@ffff800080000000 kern [kernel.kallsyms]_text\n");
}

static void hidden_addresses_give_no_modules(void **state) {
    (void)state;
    assert_maps(SPAN("0000000000000000 T _text\n"),
                SPAN("xfs 2097152 1 - Live 0x0000000000000000\n"),
                "0-0@0 kern [kernel.kallsyms]_text\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_map_ends_before_the_next),
        cmocka_unit_test(modules_may_lie_below_the_kernel),
        cmocka_unit_test(hidden_addresses_give_no_modules),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
