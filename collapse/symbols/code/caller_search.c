#include "collapse/symbols/code/caller_search.h"

#include <stdlib.h>

/* A walk that comes to more functions than this may go anywhere. */
enum { MOST_VISITS = 64 };

/* A stretch of the search's targets. It is empty if they are not known. */
struct slot_targets {
    uint32_t first;
    uint32_t count;
    bool is_looked_up;
};

enum reach {
    REACH_NEVER,
    REACH_BY_CALLBACK, /* Only if another file calls back into the leaf's. */
    REACH_POSSIBLE,
};

void caller_search_deinit(struct caller_search *search) {
    id_map_deinit(&search->slot_keys);
    free(search->candidates.items);
    free(search->reached.items);
    free(search->sites.items);
    free(search->callback_sites.items);
    free(search->slots.items);
    free(search->targets.items);
    free(search->exports.items);
}

/* An ifunc may be any function whose address its resolver takes. Returns false if not known. */
static bool add_targets(struct caller_search *search, struct code_file *file,
                        struct code_export export) {
    struct code_function *function = code_file_function(file, export.address);
    if (!function)
        return false;
    if (!export.is_ifunc) {
        *VECTOR_PUSH(search->targets) = function;
        return true;
    }
    code_function_decode(function);
    size_t before = search->targets.count;
    for (size_t i = 0; i < function->edge_count; i++) {
        struct code_edge *edge = &function->edges[i];
        if (edge->kind != INSTRUCTION_ADDRESS)
            return false;
        if (code_edge_function(function, edge) && edge->function->start == edge->target)
            *VECTOR_PUSH(search->targets) = edge->function;
    }
    return search->targets.count > before;
}

/* The recording does not say which definition the dynamic linker took, so all count. */
static bool add_definitions(struct caller_search *search, const char *name) {
    const struct code_process *process = search->process;
    const void *position = process->first;
    for (struct code_file *file; process->next_file(process->context, &position, &file);) {
        search->exports.count = 0;
        if (file)
            code_file_find_exports(file, name, &search->exports);
        for (size_t i = 0; i < search->exports.count; i++)
            if (!add_targets(search, file, search->exports.items[i]))
                return false;
    }
    return true;
}

static struct slot_targets targets_of(struct caller_search *search,
                                      const struct code_function *function) {
    const struct plt_slot *slot = function->slot;
    const uint64_t key[] = {search->process->key, function->file->module, slot->start};
    struct slot_targets *targets =
        ID_MAP_ITEM(&search->slot_keys, search->slots, XXH3_64bits(key, sizeof key));
    if (!targets->is_looked_up) {
        *targets =
            (struct slot_targets){.first = (uint32_t)search->targets.count, .is_looked_up = true};
        if (slot->name
                ? add_definitions(search, slot->name)
                : add_targets(search, function->file, (struct code_export){slot->resolver, true}))
            targets->count = (uint32_t)search->targets.count - targets->first;
    }
    return *targets;
}

/* These two return false if the walk may now go anywhere. OWNER is NULL for the function itself. */
static bool visit(struct caller_search *search, visits *list, struct code_function *function,
                  struct code_function *owner) {
    if (function && function->mark != search->mark) {
        function->mark = search->mark;
        *VECTOR_PUSH(*list) = (struct visit){function, owner ? owner : function};
    }
    return function && list->count <= MOST_VISITS;
}

static bool visit_targets(struct caller_search *search, visits *list,
                          const struct code_function *slot) {
    struct slot_targets targets = targets_of(search, slot);
    for (uint32_t i = 0; i < targets.count; i++)
        if (!visit(search, list, search->targets.items[targets.first + i], NULL))
            return false;
    return targets.count > 0;
}

static void start_walk(struct caller_search *search, visits *list) {
    search->mark++;
    list->count = 0;
}

/* A jump that keeps the frame record leads to a part of the function, or to a case of a switch. */
static bool visit_jumps(struct caller_search *search, struct visit from) {
    code_function_decode(from.function);
    for (size_t i = 0; i < from.function->edge_count; i++) {
        struct code_edge *edge = &from.function->edges[i];
        bool stays = edge->frame == RECORD_PRESENT;
        if (edge->kind == INSTRUCTION_JUMP && (edge->target || !stays) &&
            !visit(search, &search->candidates, code_edge_function(from.function, edge),
                   stays ? from.owner : NULL))
            return false;
    }
    return true;
}

bool caller_search_start(struct caller_search *search, const struct code_process *process,
                         struct code_function *called) {
    visits *list = &search->candidates;
    search->process = process;
    start_walk(search, list);
    bool is_known = visit(search, list, called, NULL);
    for (size_t i = 0; is_known && i < list->count; i++)
        is_known = list->items[i].function->slot
                       ? visit_targets(search, list, list->items[i].function)
                       : visit_jumps(search, list->items[i]);
    return is_known;
}

bool caller_search_has_candidate(const struct caller_search *search,
                                 const struct code_function *function) {
    for (size_t i = 0; i < search->candidates.count; i++)
        if (search->candidates.items[i].function == function)
            return true;
    return false;
}

bool caller_search_has_slot(const struct caller_search *search) {
    for (size_t i = 0; i < search->candidates.count; i++)
        if (search->candidates.items[i].function->slot)
            return true;
    return false;
}

static bool leaves_file_of_leaf(struct caller_search *search, const struct code_function *slot) {
    if (slot->file != search->leaf->file || !slot->slot->name)
        return false;
    search->exports.count = 0;
    code_file_find_exports(slot->file, slot->slot->name, &search->exports);
    return !search->exports.count;
}

/* Whether a call to CALLED, which may be NULL, can get to the leaf with no new frame record. */
static enum reach reach_of(struct caller_search *search, struct code_function *called) {
    visits *list = &search->reached;
    enum reach reach = REACH_NEVER;
    start_walk(search, list);
    bool is_known = visit(search, list, called, NULL);
    for (size_t i = 0; is_known && i < list->count && search->leaf->mark != search->mark; i++) {
        struct code_function *function = list->items[i].function;
        if (function->slot && leaves_file_of_leaf(search, function))
            reach = REACH_BY_CALLBACK;
        else if (function->slot)
            is_known = visit_targets(search, list, function);
        code_function_decode(function);
        for (size_t at = 0; is_known && at < function->edge_count; at++) {
            struct code_edge *edge = &function->edges[at];
            /* A part that was split off may hold the epilogue, and the tail call after it. */
            if (edge->kind != INSTRUCTION_ADDRESS &&
                (edge->frame != RECORD_PRESENT || (edge->kind == INSTRUCTION_JUMP && edge->target)))
                is_known = visit(search, list, code_edge_function(function, edge), NULL);
        }
    }
    return !is_known || search->leaf->mark == search->mark ? REACH_POSSIBLE : reach;
}

static bool takes_address(const struct code_function *function, const struct code_function *of) {
    for (size_t i = 0; function->file == of->file && i < function->edge_count; i++)
        if (function->edges[i].kind == INSTRUCTION_ADDRESS &&
            function->edges[i].target == of->start)
            return true;
    return false;
}

static void add_sites(struct caller_search *search, struct visit in, size_t most_sites) {
    struct code_function *function = in.function;
    bool hands_out_leaf = takes_address(function, search->leaf);
    for (size_t i = 0, found = 0; i < function->edge_count && found <= most_sites; i++) {
        struct code_edge *edge = &function->edges[i];
        if (edge->kind != INSTRUCTION_CALL || edge->frame == RECORD_ABSENT)
            continue;
        enum reach reach = reach_of(search, code_edge_function(function, edge));
        struct call_site site = {in, function->start + edge->next};
        /* Such a call may or may not have a record under it, so it only stands in the way. */
        if (edge->frame == RECORD_UNKNOWN)
            site.in.owner = NULL;
        if (reach == REACH_BY_CALLBACK && !hands_out_leaf) {
            *VECTOR_PUSH(search->callback_sites) = site;
        } else if (reach != REACH_NEVER) {
            *VECTOR_PUSH(search->sites) = site;
            found++;
        }
    }
}

static bool is_slot_for_leaf(struct caller_search *search, const struct code_function *from,
                             struct code_edge *edge) {
    if (!code_file_is_plt(from->file, edge->target) || !code_edge_function(from, edge))
        return false;
    struct slot_targets targets = targets_of(search, edge->function);
    for (uint32_t i = 0; i < targets.count; i++)
        if (search->targets.items[targets.first + i] == search->leaf)
            return true;
    return false;
}

/* Whether one call may enter the leaf. Unlike reach_of, this decodes no function that is called. */
static bool may_call_leaf(struct caller_search *search, const struct code_function *function) {
    bool is_there = function->file == search->leaf->file;
    for (size_t i = 0; i < function->edge_count; i++) {
        struct code_edge *edge = &function->edges[i];
        if (edge->kind == INSTRUCTION_CALL && edge->frame == RECORD_PRESENT &&
            (!edge->target || (is_there ? edge->target == search->leaf->start
                                        : is_slot_for_leaf(search, function, edge))))
            return true;
    }
    return false;
}

/* The only candidate that ever makes a call with a frame record, or NULL. */
static struct code_function *sole_owner(const struct caller_search *search) {
    struct code_function *owner = NULL;
    for (size_t i = 0; i < search->candidates.count; i++) {
        struct visit candidate = search->candidates.items[i];
        if (!candidate.function->may_call_with_record)
            continue;
        if (owner && owner != candidate.owner)
            return NULL;
        owner = candidate.owner;
    }
    return owner;
}

struct code_function *caller_search_finish(struct caller_search *search, struct code_function *leaf,
                                           size_t most_sites) {
    call_sites *sites = &search->sites;
    search->leaf = leaf;
    sites->count = search->callback_sites.count = 0;
    struct code_function *sole = most_sites ? NULL : sole_owner(search);
    if (sole && may_call_leaf(search, sole))
        return sole;
    for (size_t i = 0; i < search->candidates.count; i++)
        add_sites(search, search->candidates.items[i], most_sites);
    /* Callbacks count if nothing else explains the leaf, or if they would change the owner. */
    struct code_function *owner = sites->count ? sites->items[0].in.owner : NULL;
    for (size_t i = 0; i < search->callback_sites.count; i++)
        if (!owner || search->callback_sites.items[i].in.owner != owner)
            *VECTOR_PUSH(*sites) = search->callback_sites.items[i];
    for (size_t i = 1; i < sites->count; i++)
        if (sites->items[i].in.owner != sites->items[0].in.owner)
            return NULL;
    return sites->count ? sites->items[0].in.owner : NULL;
}
