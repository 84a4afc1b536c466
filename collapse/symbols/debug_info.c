#include "collapse/symbols/debug_info.h"

#include <stdlib.h>

#include "collapse/symbols/dwarf/code_ranges.h"
#include "collapse/symbols/dwarf/numbers.h"
#include "lib/threads/pipeline.h"

enum { UNITS_IN_PIECE = 32, SMALLEST_SHARED_SECTION = 64 << 10, BYTES_IN_PIECE = 8 << 20 };

struct unpacking {
    struct debug_info *info;
    struct extra_work extra_work;
};

/* The first task is .debug_info, which is the longest. The second is the extra work. */
static void run_task(void *context, size_t task, size_t end) {
    const struct unpacking *unpacking = context;
    struct debug_info *info = unpacking->info;
    (void)end;
    if (task == 1) {
        unpacking->extra_work.run(unpacking->extra_work.context);
        return;
    }
    if (!task && info->is_unpacking)
        return;
    size_t section = task ? task - 1 : 0;
    dwarf_file_unpack(section < DEBUG_SECTION_COUNT ? &info->main : &info->alternate,
                      (enum dwarf_section)(section % DEBUG_SECTION_COUNT));
}

struct scan {
    struct debug_info *info;
    struct slicer slicer;
    bool has_skeletons;
};

struct scanner {
    struct scan *scan;
    struct slice slice;
    struct unit_cache cache;
    struct ranges code;
    bool has_skeletons;
};

static void init_scanner(void *context) {
    struct scanner *scanner = context;
    scanner->cache.only_roots = true;
    debug_info_allow(scanner->scan->info, &scanner->cache);
}

static void deinit_scanner(void *context) {
    struct scanner *scanner = context;
    unit_cache_deinit(&scanner->cache);
    ranges_deinit(&scanner->code);
}

static bool take_units(void *context) {
    struct scanner *scanner = context;
    return slicer_next(&scanner->scan->slicer, &scanner->slice);
}

/* .debug_aranges would say the same, but clang does not write it. */
static void scan_units(void *context) {
    struct scanner *scanner = context;
    scanner->code.list.count = 0;
    for (size_t i = scanner->slice.first; i < scanner->slice.end; i++) {
        const struct unit *unit = unit_cache_open(&scanner->cache, &scanner->scan->info->main, i);
        if (unit) {
            code_ranges_add(&scanner->code, unit, &unit->root, (uint32_t)i);
            scanner->has_skeletons |= unit->root.of[ATTRIBUTE_DWO_NAME].form != 0;
        }
        unit_cache_close_units(&scanner->cache);
    }
}

static struct error *commit_units(void *context) {
    const struct scanner *scanner = context;
    struct debug_info *info = scanner->scan->info;
    for (size_t i = 0; i < scanner->code.list.count; i++) {
        const struct range *range = &scanner->code.list.items[i];
        ranges_add(&info->unit_code, range->start, range->end, range->value);
    }
    scanner->scan->has_skeletons |= scanner->has_skeletons;
    debug_info_add_problems(info, &scanner->cache.state);
    return NULL;
}

static void find_unit_code(struct debug_info *info, unsigned workers) {
    static const struct pipeline_steps steps = {
        .worker_size = sizeof(struct scanner),
        .init_worker = init_scanner,
        .deinit_worker = deinit_scanner,
        .take = take_units,
        .process = scan_units,
        .commit = commit_units,
    };
    size_t count = info->main.unit_offsets.count;
    struct scan scan = {.info = info, .slicer = {.count = count, .piece = UNITS_IN_PIECE}};
    error_destroy(pipeline_run(&steps, &scan, workers));
    ranges_sort(&info->unit_code);
    if (scan.has_skeletons && !info->main.is_piece && info->search.options->inlines) {
        info->splits = xcalloc(count, sizeof(struct split_unit *));
        info->package_elf = companions_open_package(&info->search, &info->package);
    }
}

static void list_units(struct debug_info *info, unsigned workers) {
    dwarf_file_list_units(&info->main);
    info->found_damage |= info->main.is_damaged;
    find_unit_code(info, workers);
}

struct debug_info *debug_info_create(struct companion_search search, struct extra_work extra_work,
                                     unsigned workers) {
    struct debug_info *info = xcalloc(1, sizeof *info);
    info->search = search;
    dwarf_file_init(&info->main, companions_main_file(&search), false, search.options->lines);
    info->alternate_elf = companions_open_alternate(&search, &info->alternate_name);
    if (info->alternate_elf) {
        dwarf_file_init(&info->alternate, info->alternate_elf, false, false);
        info->main.alternate = &info->alternate;
    }
    if (info->main.stored[DEBUG_INFO].size < SMALLEST_SHARED_SECTION)
        workers = 1;
    for (int i = 0; i < DEBUG_SECTION_COUNT; i++)
        info->main.stored[i].may_use_thread = workers != 1;
    info->is_unpacking = section_start_unpacking(&info->main.stored[DEBUG_INFO]);
    pipeline_for(1 + 2 * DEBUG_SECTION_COUNT, 1, run_task,
                 &(struct unpacking){.info = info, .extra_work = extra_work}, workers);
    dwarf_file_list_units(&info->alternate);
    info->found_damage = info->alternate.is_damaged;
    info->can_go_in_pieces = info->is_unpacking &&
                             info->main.stored[DEBUG_INFO].packing == SECTION_ZLIB &&
                             abbreviations_keep_units_apart(info->main.sections[DEBUG_ABBREV]);
    if (!info->is_unpacking)
        list_units(info, workers);
    return info;
}

void debug_info_finish(struct debug_info *info, unsigned workers) {
    if (!info->is_unpacking)
        return;
    info->is_unpacking = info->can_go_in_pieces = false;
    dwarf_file_unpack(&info->main, DEBUG_INFO);
    list_units(info, workers);
}

/* The units at the start of BYTES that are whole. */
static struct span whole_units(struct span bytes, bool swap) {
    struct cursor cursor = {.rest = bytes, .swap = swap};
    size_t size = 0;
    for (uint8_t offset_size; !cursor.failed; cursor_table(&cursor, &offset_size))
        size = bytes.size - cursor.rest.size;
    return span_head(bytes, size);
}

bool debug_info_next_piece(const struct debug_info *info, size_t *offset, struct span *units) {
    bool has_more = true;
    *units = SPAN("");
    for (size_t end = *offset + BYTES_IN_PIECE; has_more && !units->size; end += BYTES_IN_PIECE) {
        struct span ready = section_await(&info->main.stored[DEBUG_INFO], end);
        has_more = ready.size == end;
        *units = span_skip(ready, MIN(*offset, ready.size));
        if (has_more)
            *units = whole_units(*units, info->main.swap);
    }
    *offset += units->size;
    return has_more;
}

void debug_info_init_piece(struct debug_info *piece, const struct debug_info *whole,
                           struct span units) {
    *piece = (struct debug_info){.search = whole->search,
                                 .main = whole->main,
                                 .alternate = whole->alternate,
                                 .alternate_name = whole->alternate_name};
    piece->main.sections[DEBUG_INFO] = units;
    piece->main.is_piece = true;
    list_units(piece, 1);
}

void debug_info_deinit_piece(struct debug_info *piece) {
    free(piece->main.unit_offsets.items);
    ranges_deinit(&piece->unit_code);
}

void debug_info_destroy(struct debug_info *info) {
    if (!info)
        return;
    for (size_t i = 0; info->splits && i < info->main.unit_offsets.count; i++) {
        if (info->splits[i]) {
            dwarf_file_deinit(&info->splits[i]->file);
            elf_file_close(info->splits[i]->dwo);
            free(info->splits[i]);
        }
    }
    free(info->splits);
    ranges_deinit(&info->unit_code);
    package_deinit(&info->package);
    dwarf_file_deinit(&info->alternate);
    dwarf_file_deinit(&info->main);
    elf_file_close(info->package_elf);
    elf_file_close(info->alternate_elf);
    free(info->alternate_name);
    free(info);
}

void debug_info_allow(const struct debug_info *info, struct unit_cache *cache) {
    unit_cache_allow(cache, &info->main);
    unit_cache_allow(cache, &info->alternate);
}

const struct unit *debug_info_full_unit(struct debug_info *info, struct unit_cache *cache,
                                        const struct unit *unit, uint32_t position) {
    struct value name = unit->root.of[ATTRIBUTE_DWO_NAME];
    if (!name.form || !info->splits)
        return unit;
    struct split_unit *split = info->splits[position];
    if (!split) {
        split = info->splits[position] = xcalloc(1, sizeof *split);
        if (!package_find(&info->package, unit->dwo_id, &split->file))
            split->dwo = companions_open_dwo(&info->search, unit, &split->file);
    }
    const struct unit *full = split_file_open_unit(&split->file, unit, cache);
    if (!full) {
        split->missing_name = unit_string(unit, name);
        info->missing_splits++;
    }
    /* With -fsplit-dwarf-inlining, clang keeps the inlined calls in the skeleton too. */
    return full ? full : unit;
}

void debug_info_add_problems(struct debug_info *info, const struct reading_state *state) {
    info->found_damage |= state->found_damage;
    info->lacked_alternate |= state->lacked_alternate && info->alternate_name;
    info->found_damage |= state->lacked_alternate && !info->alternate_name;
}

static char *describe_missing_units(const struct debug_info *info) {
    const char *first = NULL;
    size_t count = 0;
    for (size_t i = 0; info->splits && i < info->main.unit_offsets.count; i++)
        if (info->splits[i] && info->splits[i]->missing_name && !count++)
            first = info->splits[i]->missing_name;
    if (!count)
        return NULL;
    char *others = count > 1 ? xasprintf(" and %zu more", count - 1) : NULL;
    char *text = xasprintf("its split DWARF (%s%s) is missing or from another build; put the .dwo "
                           "files back, or a .dwp from llvm-dwp beside the binary",
                           first, others ? others : "");
    free(others);
    return text;
}

char *debug_info_describe_problem(const struct debug_info *info) {
    if (info->lacked_alternate)
        return xasprintf("its dwz file %s is missing or from another build; install the debug "
                         "package that has it, or point --symfs at it",
                         info->alternate_name);
    char *missing = describe_missing_units(info);
    if (missing || !info->found_damage)
        return missing;
    const char *path = companions_main_file(&info->search)->path;
    return xasprintf("the DWARF in %s is damaged or in an unknown form; install or build it again",
                     path ? path : "it");
}
