#include "collapse/locations/skipped_callers.h"

#include <stdlib.h>

#include "collapse/symbols/dwarf/code_ranges.h"
#include "collapse/symbols/search.h"

/* More calls than this rarely have an inlined call in common, and each costs a look-up. */
enum { MOST_CALLS = 8, CACHE_BITS = 14 };

/* Full DWARF is several times as large as its code. */
enum { CODE_FOR_LITTLE_DWARF = 8 };

/* Values of a cache's leaves. */
enum { LEAF_IS_NEW, LEAF_NEEDS_NOTHING, FIRST_LEAF };

/* Each flag has a second one above it, for leaves in the module of the return address. */
enum { OUTLINE_STAYS = 1, OUTLINE_ASKED = 4 };

/* Further values of a query's caller. */
#define NO_CALLER_SKIPPED (NO_ID - 1)
#define NOT_ANSWERED (NO_ID - 2)

struct frameless_leaf {
    struct code_function *function;
    bool is_at_entry;
};

/* Where a location of a query is. */
struct place {
    struct caller_query *query;
    uint32_t location;
    uint32_t module;
    struct code_file *file; /* NULL if it is in none that has code. */
    uint64_t address;
};

struct opened_code {
    struct code_file *file;
    bool is_tried;
    bool has_sought_dwarf;
    struct ranges described; /* By DWARF. */
};

struct cached_caller {
    uint64_t question;
    uint32_t answer;
};

void skipped_callers_deinit(struct skipped_callers *callers) {
    for (size_t i = 0; i < callers->files.count; i++) {
        code_file_destroy(callers->files.items[i].file);
        ranges_deinit(&callers->files.items[i].described);
    }
    free(callers->files.items);
    caller_search_deinit(&callers->search);
    id_map_deinit(&callers->leaf_keys);
    free(callers->leaves.items);
    free(callers->kinds.items);
    free(callers->places.items);
    id_map_deinit(&callers->questions);
    free(callers->answers.items);
    id_map_deinit(&callers->call_lists);
    free(callers->one_of_locations.items);
}

void caller_cache_deinit(struct caller_cache *cache) {
    free(cache->leaves.items);
    free(cache->slots);
    free(cache->outlines.items);
}

static struct code_file *code_of(struct skipped_callers *callers, uint32_t module) {
    while (callers->files.count <= module)
        *VECTOR_PUSH(callers->files) = (struct opened_code){0};
    struct opened_code *code = &callers->files.items[module];
    if (code->is_tried)
        return code->file;
    struct modules *modules = &callers->shared->locations->modules;
    pthread_mutex_lock(&callers->shared->modules_lock);
    struct elf_file *elf = module_find_file(modules->list.items[module], modules);
    pthread_mutex_unlock(&callers->shared->modules_lock);
    *code = (struct opened_code){.file = code_file_create(elf), .is_tried = true};
    if (code->file)
        code->file->module = module;
    if (code->file && callers->shared->locations->only_modules)
        code_file_save_memory(code->file);
    return code->file;
}

static bool next_file(void *context, const void **position, struct code_file **file) {
    const struct mapped_file *mapped = *position;
    if (!mapped)
        return false;
    *file = code_of(context, mapped->module);
    *position = mapped->earlier;
    return true;
}

static void want_place(struct skipped_callers *callers, struct caller_query *query,
                       uint32_t location) {
    *VECTOR_PUSH(callers->places) = (struct place){.query = query, .location = location};
}

/* Fills in the places that are wanted, and fetches what will be read of them. */
static void find_places(struct skipped_callers *callers, bool reads_code, bool reads_function) {
    struct place *first = VECTOR_RESERVE(callers->places, 0), *end = first + callers->places.count;
    pthread_mutex_lock(&callers->shared->addresses_lock);
    const struct address *addresses = callers->shared->locations->addresses.items;
    for (struct place *place = first; place < end; place++) {
        place->module = addresses[place->location].module;
        place->address = addresses[place->location].offset;
    }
    pthread_mutex_unlock(&callers->shared->addresses_lock);
    for (struct place *place = first; place < end; place++) {
        struct code_file *file = code_of(callers, place->module);
        if (!file || !elf_file_address(file->elf, place->address, &place->address))
            continue;
        place->file = file;
        if (reads_code)
            code_file_prefetch_code(file, place->address - 1);
    }
    for (int step = 0; reads_function && step < CODE_FILE_PREFETCH_STEPS; step++)
        for (const struct place *place = first; place < end; place++)
            if (place->file)
                code_file_prefetch_function(place->file, place->address, step);
}

static uint32_t classify_leaf(struct skipped_callers *callers, const struct place *place) {
    uint64_t address = place->address;
    struct code_function *function = place->file ? code_file_function(place->file, address) : NULL;
    if (!function || code_function_frame(function, address) != RECORD_ABSENT)
        return LEAF_NEEDS_NOTHING;
    bool is_at_entry = address == function->start;
    struct frameless_leaf *leaf =
        ID_MAP_ITEM(&callers->leaf_keys, callers->leaves, (uintptr_t)function + is_at_entry);
    *leaf = (struct frameless_leaf){function, is_at_entry};
    return FIRST_LEAF + (uint32_t)(leaf - callers->leaves.items);
}

static struct address address_in(const struct code_function *function, uint64_t address,
                                 unsigned flags) {
    uint64_t offset = code_file_offset(function->file, address);
    return (struct address){
        .offset = offset, .shown = offset, .module = function->file->module, .flags = flags};
}

static uint32_t locate_call(struct skipped_callers *callers, const struct call_site *site) {
    const struct code_function *function = site->in.function;
    /* A call that never returns may be its function's last instruction. */
    bool is_last = site->returns_to == function->end;
    return shared_locations_add(callers->shared, address_in(function, site->returns_to - is_last,
                                                            is_last ? 0 : ADDRESS_RETURNS));
}

/* Little DWARF beside much code is that of a few static libraries, as in Node, and is soon read. */
static void find_described(struct ranges *described, const struct elf_file *code,
                           const struct elf_file *dwarf) {
    uint64_t size = section_find(dwarf, "info").size;
    if (size < elf_file_contents(code, ".text").size / CODE_FOR_LITTLE_DWARF) {
        code_ranges_of_file(described, dwarf);
    } else {
        ranges_add(described, 0, UINT64_MAX, 0);
        ranges_sort(described);
    }
}

static void seek_dwarf(struct skipped_callers *callers, struct opened_code *code) {
    const struct code_file *file = code->file;
    code->has_sought_dwarf = true;
    if (elf_file_has_dwarf(file->elf)) {
        find_described(&code->described, file->elf, file->elf);
        return;
    }
    const struct modules *modules = &callers->shared->locations->modules;
    pthread_mutex_lock(&callers->shared->modules_lock);
    struct elf_file *debug = search_debug_file(
        modules->options, modules->list.items[file->module]->identity.path, file->elf);
    pthread_mutex_unlock(&callers->shared->modules_lock);
    if (debug)
        find_described(&code->described, file->elf, debug);
    elf_file_close(debug);
}

static bool has_dwarf(struct skipped_callers *callers, const struct code_function *function) {
    struct opened_code *code = &callers->files.items[function->file->module];
    if (!code->has_sought_dwarf)
        seek_dwarf(callers, code);
    return ranges_find_nearest(&code->described, function->start) != NULL;
}

/* Which of its calls the owner made matters only if DWARF can tell them apart. */
static size_t most_calls(struct skipped_callers *callers) {
    const struct locations *locations = callers->shared->locations;
    const struct symbol_options *options = locations->modules.options;
    const visits *candidates = &callers->search.candidates;
    if (locations->only_modules || !(options->inlines || options->lines))
        return 0;
    for (size_t i = 0; i < candidates->count; i++) {
        const struct code_function *function = candidates->items[i].function;
        if (function->may_call_with_record && has_dwarf(callers, function))
            return MOST_CALLS;
    }
    return 0;
}

static uint32_t locate_owner(struct skipped_callers *callers, const struct code_function *owner) {
    const call_sites *sites = &callers->search.sites;
    struct shared_locations *shared = callers->shared;
    struct address address = address_in(owner, owner->start, ADDRESS_FUNCTION_ONLY);
    if (!sites->count || sites->count > most_calls(callers))
        return shared_locations_add(shared, address);
    if (sites->count == 1 && sites->items->in.function == owner)
        return locate_call(callers, sites->items);
    uint32_t calls[MOST_CALLS];
    for (size_t i = 0; i < sites->count; i++)
        calls[i] = locate_call(callers, &sites->items[i]);
    uint32_t id =
        id_map_intern(&callers->call_lists, XXH3_64bits(calls, sites->count * sizeof *calls));
    if (id == callers->one_of_locations.count) {
        pthread_mutex_lock(&shared->addresses_lock);
        *VECTOR_PUSH(callers->one_of_locations) =
            locations_add_one_of(shared->locations, address, calls, sites->count);
        pthread_mutex_unlock(&shared->addresses_lock);
    }
    return callers->one_of_locations.items[id];
}

static struct code_function *called_before(const struct place *above) {
    return above->file ? code_file_called_before(above->file, above->address) : NULL;
}

static uint32_t search_for(struct skipped_callers *callers, const struct place *above) {
    const struct mapped_file *files = above->query->files;
    struct frameless_leaf leaf = callers->leaves.items[above->query->kind - FIRST_LEAF];
    struct caller_search *search = &callers->search;
    struct code_process process = {
        .key = files->key, .next_file = next_file, .context = callers, .first = files};
    if (!caller_search_start(search, &process, called_before(above)))
        return CALLER_UNKNOWN;
    /* For a uprobe at a function's entry, newer kernels add the return address themselves. */
    if (leaf.is_at_entry && caller_search_has_candidate(search, leaf.function))
        return NO_CALLER_SKIPPED;
    const struct code_function *owner =
        caller_search_finish(search, leaf.function, most_calls(callers));
    return owner ? locate_owner(callers, owner) : CALLER_UNKNOWN;
}

/* Makes a vector that is indexed by location hold LAST. New items are zeros. */
#define GROW_TO(vector, last)                                    \
    do {                                                         \
        size_t old = (vector).count;                             \
        (vector).count = MAX(old, (size_t)(last) + 1);           \
        memset(VECTOR_RESERVE(vector, (vector).count) + old, 0,  \
               ((vector).count - old) * sizeof *(vector).items); \
    } while (0)

static uint32_t highest_location(const caller_queries *queries) {
    uint32_t highest = 0;
    for (size_t i = 0; i < queries->count; i++) {
        const struct caller_query *query = &queries->items[i];
        highest = MAX(highest, MAX(query->leaf, query->above == NO_ID ? 0 : query->above));
    }
    return highest;
}

/* Gives their kinds to the leaves that this thread has not met. */
static void classify_new_leaves(struct caller_cache *cache, caller_queries *queries) {
    struct skipped_callers *callers = cache->callers;
    struct caller_query *first = queries->items, *end = first + queries->count;
    pthread_mutex_lock(&callers->lock);
    GROW_TO(callers->kinds, cache->leaves.count - 1);
    uint32_t *kinds = callers->kinds.items;
    callers->places.count = 0;
    for (struct caller_query *query = first; query < end; query++)
        if (query->kind == LEAF_IS_NEW)
            want_place(callers, query, query->leaf);
    size_t wanted = callers->places.count;
    for (size_t i = 0; i < wanted; i++)
        prefetch(&kinds[callers->places.items[i].location]);
    find_places(callers, false, true);
    for (const struct place *place = callers->places.items; wanted--; place++) {
        if (kinds[place->location] == LEAF_IS_NEW)
            kinds[place->location] = classify_leaf(callers, place);
        place->query->kind = cache->leaves.items[place->location] = kinds[place->location];
    }
    pthread_mutex_unlock(&callers->lock);
}

static uint64_t question_of(const struct caller_query *query) {
    return query->files->key ^ ((uint64_t)query->kind << 32 | query->above);
}

static struct cached_caller *slot_of(const struct caller_cache *cache,
                                     const struct caller_query *query) {
    return &cache->slots[question_of(query) * HASH_MULTIPLIER >> (64 - CACHE_BITS)];
}

/* Answers the queries that this thread's slots could not. */
static void search_for_new(struct caller_cache *cache, caller_queries *queries) {
    struct skipped_callers *callers = cache->callers;
    pthread_mutex_lock(&callers->lock);
    callers->places.count = 0;
    for (size_t i = 0; i < queries->count; i++)
        if (queries->items[i].caller == NOT_ANSWERED)
            want_place(callers, &queries->items[i], queries->items[i].above);
    find_places(callers, true, false);
    for (size_t i = 0; i < callers->places.count; i++) {
        const struct place *place = &callers->places.items[i];
        uint64_t question = question_of(place->query);
        uint32_t id = id_map_intern(&callers->questions, question);
        if (id == callers->answers.count)
            *VECTOR_PUSH(callers->answers) = search_for(callers, place);
        place->query->caller = callers->answers.items[id];
        *slot_of(cache, place->query) = (struct cached_caller){question, place->query->caller};
    }
    pthread_mutex_unlock(&callers->lock);
}

static void keep_frameless(struct caller_cache *cache, caller_queries *queries) {
    struct caller_query *first = queries->items, *end = first + queries->count;
    GROW_TO(cache->leaves, highest_location(queries));
    bool has_new = false;
    for (struct caller_query *query = first; query < end; query++) {
        query->kind = cache->leaves.items[query->leaf];
        has_new |= query->kind == LEAF_IS_NEW;
    }
    if (has_new)
        classify_new_leaves(cache, queries);
    queries->count = 0;
    for (const struct caller_query *query = first; query < end; query++) {
        first[queries->count] = *query;
        queries->count += query->kind != LEAF_NEEDS_NOTHING;
    }
}

void caller_cache_answer(struct caller_cache *cache, caller_queries *queries) {
    if (!queries->count)
        return;
    keep_frameless(cache, queries);
    struct caller_query *first = queries->items, *end = first + queries->count;
    if (!cache->slots)
        cache->slots = xcalloc(1 << CACHE_BITS, sizeof *cache->slots);
    bool has_new = false;
    for (struct caller_query *query = first; query < end; query++) {
        const struct cached_caller *slot = slot_of(cache, query);
        uint32_t answer = slot->question == question_of(query) ? slot->answer : NOT_ANSWERED;
        query->caller = query->above == NO_ID ? CALLER_UNKNOWN : answer;
        has_new |= query->caller == NOT_ANSWERED;
    }
    if (has_new)
        search_for_new(cache, queries);
    queries->count = 0;
    for (const struct caller_query *query = first; query < end; query++)
        if (query->caller != NO_CALLER_SKIPPED)
            first[queries->count++] = *query;
}

/* For a leaf in the same module this decodes no function. */
static bool may_leave_module(struct skipped_callers *callers, const struct place *above,
                             bool is_leaf_there) {
    static const struct code_process NO_FILES = {.next_file = next_file};
    if (!above->file || is_leaf_there)
        return above->file && code_file_calls_plt_before(above->file, above->address);
    caller_search_start(&callers->search, &NO_FILES, called_before(above));
    return caller_search_has_slot(&callers->search);
}

/* Each query's kind says whether its leaf is in the module of `above`. */
static void settle_outline_flags(struct caller_cache *cache, caller_queries *queries) {
    struct skipped_callers *callers = cache->callers;
    pthread_mutex_lock(&callers->lock);
    callers->places.count = 0;
    for (struct caller_query *query = queries->items; query < queries->items + queries->count;
         query++) {
        uint8_t *flags = &cache->outlines.items[query->above];
        if (!(*flags >> query->kind & OUTLINE_ASKED))
            want_place(callers, query, query->above);
        *flags |= (uint8_t)(OUTLINE_ASKED << query->kind);
    }
    find_places(callers, true, false);
    for (size_t i = 0; i < callers->places.count; i++) {
        const struct place *place = &callers->places.items[i];
        if (!may_leave_module(callers, place, place->query->kind))
            cache->outlines.items[place->location] |=
                (uint8_t)(OUTLINE_STAYS << place->query->kind);
    }
    pthread_mutex_unlock(&callers->lock);
}

static void drop_those_that_stay(const struct caller_cache *cache, caller_queries *queries,
                                 const uint32_t *modules) {
    size_t kept = 0;
    for (size_t i = 0; i < queries->count; i++) {
        struct caller_query query = queries->items[i];
        uint32_t above = query.above == NO_ID ? query.leaf : query.above;
        query.kind = modules[query.leaf] == modules[above];
        queries->items[kept] = query;
        /* A leaf that stands for all of its module, as in JIT code, has no code to read. */
        kept += (query.above != NO_ID) & (modules[query.leaf] != query.leaf) &
                !(cache->outlines.items[above] >> query.kind & OUTLINE_STAYS);
    }
    queries->count = kept;
}

void caller_cache_keep_for_outlines(struct caller_cache *cache, caller_queries *queries,
                                    const uint32_t *modules) {
    GROW_TO(cache->outlines, highest_location(queries));
    drop_those_that_stay(cache, queries, modules);
    if (!queries->count)
        return;
    settle_outline_flags(cache, queries);
    drop_those_that_stay(cache, queries, modules);
}
