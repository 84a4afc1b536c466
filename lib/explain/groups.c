#include "lib/explain/groups.h"

#include <stdlib.h>

/* A helper is spread if it has this many callers, none of them with more than that part of it. */
enum { FEWEST_PLACES = 4, HEAVIEST_PLACE_PERCENT = 35, LIGHTEST_HELPER_PERCENT = 5 };

static int compare_parts(const void *left, const void *right) {
    const struct part *a = left, *b = right;
    int order = weight_compare(b->weight, a->weight);
    return order ? order : (a->id > b->id) - (a->id < b->id);
}

part_list group_divide(const struct causes *causes, const struct group *group, part_chooser *choose,
                       uint32_t argument) {
    part_list parts = {0};
    struct id_map positions = {0};
    for (size_t i = 0; i < group->causes.count; i++) {
        const struct cause *cause = &causes->list.items[group->causes.items[i]];
        uint32_t id = choose(causes, &cause->key, argument);
        if (id == NO_ID)
            continue;
        struct part *part = ID_MAP_ITEM(&positions, parts, id);
        *part = (struct part){id, part->weight + cause->weight};
    }
    VECTOR_RESERVE(parts, parts.count + 1)[parts.count] = (struct part){NO_ID, 0};
    qsort(parts.items, parts.count, sizeof *parts.items, compare_parts);
    id_map_deinit(&positions);
    return parts;
}

uint32_t by_function_at(const struct causes *causes, const struct cause_key *key,
                        uint32_t argument) {
    uint32_t frame;
    memcpy(&frame, (const char *)key + argument, sizeof frame);
    return causes_function(causes, frame);
}

static void add_cause(struct groups *groups, struct group wanted, uint32_t cause) {
    uint64_t topic = wanted.topic.size ? names_intern(&groups->topics, wanted.topic) + 1 : 0;
    /* A group with a topic has no function. */
    uint64_t subject = topic ? topic << 1 | 1 : (uint64_t)wanted.function << 1;
    uint64_t manner =
        (uint64_t)wanted.kind << 2 | (uint64_t)wanted.is_wait << 1 | (uint64_t)wanted.is_spread;
    uint32_t id = id_map_intern(&groups->keys, subject << 16 | manner);
    if (id == groups->list.count)
        *VECTOR_PUSH(groups->list) = wanted;
    groups->list.items[id].weight += groups->causes->list.items[cause].weight;
    *VECTOR_PUSH(groups->list.items[id].causes) = cause;
}

static bool is_spread(const struct causes *causes, uint32_t function, weight_t weight) {
    struct group own = {0};
    for (uint32_t id = 0; id < causes->list.count; id++) {
        const struct cause_key *key = &causes->list.items[id].key;
        if (key->kind == CAUSE_OWN && causes_function(causes, key->own) == function)
            *VECTOR_PUSH(own.causes) = id;
    }
    part_list places = group_divide(causes, &own, BY_FUNCTION_OF(caller));
    bool result = places.count >= FEWEST_PLACES &&
                  weight_percent(places.items[0].weight, weight) <= HEAVIEST_PLACE_PERCENT;
    free(places.items);
    free(own.causes.items);
    return result;
}

/* By function. */
static bool *find_spread_helpers(const struct causes *causes) {
    size_t count = causes->roles.frames.count;
    bool *are_spread = xcalloc(count, sizeof *are_spread);
    weight_t *selves = xcalloc(count, sizeof *selves);
    for (const struct cause *cause = causes->list.items;
         cause < causes->list.items + causes->list.count; cause++)
        if (cause->key.kind == CAUSE_OWN && cause->key.own != NO_ID)
            selves[causes_function(causes, cause->key.own)] += cause->weight;
    weight_t total = profile_total(causes->profile, MAIN_COLUMN);
    for (uint32_t function = 0; function < count; function++)
        are_spread[function] = selves[function] &&
                               weight_percent(selves[function], total) >= LIGHTEST_HELPER_PERCENT &&
                               is_spread(causes, function, selves[function]);
    free(selves);
    return are_spread;
}

/*
 * Much of a short system call is the way in and out, where no frame names it. That part belongs to
 * the call that the same code makes otherwise, if it makes only one.
 */
struct call_sites {
    struct id_map positions;
    VECTOR(struct call_site {
        struct span name;
        bool has_several;
    })
    list;
};

static struct call_site *site_of(struct call_sites *sites, const struct causes *causes,
                                 const struct cause_key *key) {
    bool has_wrapper = key->entry != NO_ID && !causes_role(causes, key->entry)->enters_kernel;
    uint64_t id = (uint64_t)causes_function(causes, key->own) << 32 |
                  causes_function(causes, has_wrapper ? key->entry : NO_ID);
    return ID_MAP_ITEM(&sites->positions, sites->list, id);
}

static void find_call_sites(struct call_sites *sites, const struct causes *causes) {
    for (size_t id = 0; id < causes->list.count; id++) {
        const struct cause_key *key = &causes->list.items[id].key;
        if (key->kind != CAUSE_SYSTEM_CALL || key->detail == NO_ID)
            continue;
        struct call_site *site = site_of(sites, causes, key);
        struct span name = causes->roles.words[key->detail].plain;
        site->has_several |= site->name.size && !span_equal(site->name, name);
        site->name = name;
    }
}

static struct span name_call(struct call_sites *sites, const struct causes *causes,
                             const struct cause_key *key) {
    if (key->detail != NO_ID)
        return causes->roles.words[key->detail].plain;
    const struct call_site *site = site_of(sites, causes, key);
    if (site->name.size)
        return site->has_several ? SPAN("") : site->name;
    /* Only libc's wrappers have no dot in their names. `syscall` stands for any call. */
    struct span name = causes->roles.words[key->entry].plain;
    span_eat_end(&name, SPAN("_nocancel"));
    bool is_wrapper =
        causes_role(causes, key->entry)->role == ROLE_WRAPPER && !span_find(name, '.');
    return is_wrapper && !span_equal(name, SPAN("syscall")) ? name : SPAN("");
}

static struct span topic_of(const struct causes *causes, uint32_t frame) {
    const char *topic = frame == NO_ID ? NULL : causes->roles.words[frame].topic;
    return span_of(topic ? topic : "");
}

static struct group group_of(const struct causes *causes, const struct cause_key *key,
                             const bool *are_spread, struct call_sites *sites) {
    struct group group = {
        .kind = key->kind, .function = NO_ID, .is_wait = key->is_wait, .topic = SPAN("")};
    switch (group.kind) {
    case CAUSE_OWN:
        group.is_spread = key->own != NO_ID && are_spread[causes_function(causes, key->own)];
        group.function = causes_function(causes, group.is_spread ? key->own : key->holder);
        break;
    case CAUSE_ALLOCATION:
        group.function = causes_function(causes, key->own == NO_ID ? key->entry : key->own);
        break;
    case CAUSE_SYSTEM_CALL:
        group.topic = name_call(sites, causes, key);
        if (!group.topic.size && !causes_role(causes, key->entry)->enters_kernel)
            group.function = causes_function(causes, key->entry);
        break;
    case CAUSE_NO_NAME:
        group.is_wait = false;
        break;
    case CAUSE_LOCKING:
    case CAUSE_CONTENTION:
        group.kind = CAUSE_CONTENTION;
        group.topic = topic_of(causes, key->detail);
        break;
    case CAUSE_LIBRARY:
    case CAUSE_KERNEL:
    case CAUSE_RUNTIME:
        group.topic = topic_of(causes, key->entry);
        group.function = group.topic.size ? NO_ID : causes_function(causes, key->entry);
        break;
    default:
        break;
    }
    return group;
}

static int compare_groups(const void *left, const void *right) {
    const struct group *a = left, *b = right;
    int order = weight_compare(b->weight, a->weight);
    return order ? order : a->causes.items[0] > b->causes.items[0] ? 1 : -1;
}

void groups_init(struct groups *groups, const struct causes *causes) {
    *groups = (struct groups){.causes = causes};
    bool *are_spread = find_spread_helpers(causes);
    struct call_sites sites = {0};
    find_call_sites(&sites, causes);
    for (uint32_t id = 0; id < causes->list.count; id++)
        if (causes->list.items[id].weight > 0)
            add_cause(groups, group_of(causes, &causes->list.items[id].key, are_spread, &sites),
                      id);
    qsort(VECTOR_RESERVE(groups->list, 0), groups->list.count, sizeof *groups->list.items,
          compare_groups);
    id_map_deinit(&sites.positions);
    free(sites.list.items);
    free(are_spread);
}

void groups_deinit(struct groups *groups) {
    for (size_t i = 0; i < groups->list.count; i++)
        free(groups->list.items[i].causes.items);
    free(groups->list.items);
    names_deinit(&groups->topics);
    id_map_deinit(&groups->keys);
}
