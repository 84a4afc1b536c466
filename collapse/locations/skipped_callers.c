#include "collapse/locations/skipped_callers.h"

#include <stdlib.h>

/* More calls than this rarely have an inlined call in common, and each costs a look-up. */
enum { MOST_CALLS = 8, CACHE_BITS = 14 };

/* Values of a cache's leaves. */
enum { LEAF_IS_NEW, LEAF_NEEDS_NOTHING, FIRST_LEAF };

struct opened_code {
    struct code_file *file;
    bool is_tried;
};

struct cached_caller {
    uint64_t question;
    uint32_t answer;
};

void skipped_callers_deinit(struct skipped_callers *callers) {
    for (size_t i = 0; i < callers->files.count; i++)
        code_file_destroy(callers->files.items[i].file);
    free(callers->files.items);
    caller_search_deinit(&callers->search);
    id_map_deinit(&callers->leaf_keys);
    free(callers->leaves.items);
    free(callers->kinds.items);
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

/* The file that a location is in, or NULL. */
static struct code_file *place_of(struct skipped_callers *callers, uint32_t location,
                                  uint64_t *address) {
    struct address place = shared_locations_get(callers->shared, location);
    struct code_file *file = code_of(callers, place.module);
    return file && elf_file_address(file->elf, place.offset, address) ? file : NULL;
}

static uint32_t classify_leaf(struct skipped_callers *callers, uint32_t location) {
    uint64_t address;
    struct code_file *file = place_of(callers, location, &address);
    struct code_function *function = file ? code_file_function(file, address) : NULL;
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

static size_t most_calls(const struct locations *locations) {
    const struct symbol_options *options = locations->modules.options;
    return !locations->only_modules && (options->inlines || options->lines) ? MOST_CALLS : 0;
}

static uint32_t locate_owner(struct skipped_callers *callers, const struct code_function *owner) {
    const call_sites *sites = &callers->search.sites;
    struct shared_locations *shared = callers->shared;
    struct address address = address_in(owner, owner->start, ADDRESS_FUNCTION_ONLY);
    if (!sites->count || sites->count > most_calls(shared->locations))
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

static uint32_t search_for(struct skipped_callers *callers, const struct mapped_file *files,
                           struct frameless_leaf leaf, uint32_t above) {
    struct caller_search *search = &callers->search;
    struct code_process process = {
        .key = files->key, .next_file = next_file, .context = callers, .first = files};
    uint64_t address;
    struct code_file *file = place_of(callers, above, &address);
    struct code_function *called = file ? code_file_called_before(file, address) : NULL;
    if (!caller_search_start(search, &process, called))
        return CALLER_UNKNOWN;
    /* For a uprobe at a function's entry, newer kernels add the return address themselves. */
    if (leaf.is_at_entry && caller_search_has_candidate(search, leaf.function))
        return NO_CALLER_SKIPPED;

    const struct code_function *owner =
        caller_search_finish(search, leaf.function, most_calls(callers->shared->locations));
    return owner ? locate_owner(callers, owner) : CALLER_UNKNOWN;
}

static uint32_t answer(struct skipped_callers *callers, uint64_t question,
                       const struct mapped_file *files, uint32_t leaf, uint32_t above) {
    pthread_mutex_lock(&callers->lock);
    uint32_t id = id_map_intern(&callers->questions, question);
    if (id == callers->answers.count)
        *VECTOR_PUSH(callers->answers) =
            search_for(callers, files, callers->leaves.items[leaf - FIRST_LEAF], above);
    uint32_t location = callers->answers.items[id];
    pthread_mutex_unlock(&callers->lock);
    return location;
}

/* Under outlines this spares most searches, and for a leaf in the same module all decoding. */
static bool may_leave_module(struct skipped_callers *callers, uint32_t above, bool is_leaf_there) {
    static const struct code_process NO_FILES = {.next_file = next_file};
    uint64_t address;
    struct code_file *file = place_of(callers, above, &address);
    if (!file || is_leaf_there)
        return file && code_file_calls_plt_before(file, address);
    struct code_function *called = code_file_called_before(file, address);
    caller_search_start(&callers->search, &NO_FILES, called);
    return caller_search_has_slot(&callers->search);
}

bool caller_cache_settle_module(struct caller_cache *cache, uint32_t above, bool is_leaf_there) {
    while (cache->outlines.count <= above)
        *VECTOR_PUSH(cache->outlines) = 0;
    uint8_t *flags = &cache->outlines.items[above];
    if (!(*flags & OUTLINE_ASKED << is_leaf_there)) {
        pthread_mutex_lock(&cache->callers->lock);
        bool may_leave = may_leave_module(cache->callers, above, is_leaf_there);
        pthread_mutex_unlock(&cache->callers->lock);
        *flags |= (uint8_t)((OUTLINE_ASKED | (may_leave ? 0 : OUTLINE_STAYS)) << is_leaf_there);
    }
    return !(*flags & OUTLINE_STAYS << is_leaf_there);
}

/* The item for a location, in a list that grows as needed. */
static inline uint32_t *kind_in(id_list *kinds, uint32_t leaf) {
    if (kinds->count <= leaf) {
        size_t count = 2 * (size_t)leaf + 1;
        memset(VECTOR_RESERVE(*kinds, count) + kinds->count, LEAF_IS_NEW,
               (count - kinds->count) * sizeof(uint32_t));
        kinds->count = count;
    }
    return &kinds->items[leaf];
}

uint32_t caller_cache_find(struct caller_cache *cache, const struct mapped_file *files,
                           uint32_t leaf, uint32_t above) {
    uint32_t *kind = kind_in(&cache->leaves, leaf);
    if (*kind == LEAF_IS_NEW) {
        pthread_mutex_lock(&cache->callers->lock);
        uint32_t *known = kind_in(&cache->callers->kinds, leaf);
        *kind = *known = *known == LEAF_IS_NEW ? classify_leaf(cache->callers, leaf) : *known;
        pthread_mutex_unlock(&cache->callers->lock);
    }
    if (*kind == LEAF_NEEDS_NOTHING)
        return NO_CALLER_SKIPPED;
    if (above == NO_ID || !files)
        return CALLER_UNKNOWN;
    if (!cache->slots)
        cache->slots = xcalloc(1 << CACHE_BITS, sizeof *cache->slots);
    uint64_t question = files->key ^ ((uint64_t)*kind << 32 | above);
    struct cached_caller *slot = &cache->slots[question * HASH_MULTIPLIER >> (64 - CACHE_BITS)];
    if (slot->question != question)
        *slot =
            (struct cached_caller){question, answer(cache->callers, question, files, *kind, above)};
    return slot->answer;
}
