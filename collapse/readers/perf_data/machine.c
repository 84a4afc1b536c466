#include "collapse/readers/perf_data/machine.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>

static void start_new_version(struct machine *machine, struct address_space *space) {
    space->stable_since = ++machine->versions;
    space->version = ++machine->versions;
}

static void add_map(struct machine *machine, struct address_space *space, struct mapping mapping) {
    if (maps_add(&space->maps, mapping))
        start_new_version(machine, space);
    else
        space->version = ++machine->versions;
}

void machine_init(struct machine *machine, struct locations *locations) {
    size_t cache_size = sizeof *machine->cache << ADDRESS_CACHE_BITS;
    *machine = (struct machine){
        .locations = locations,
        .kernel_module = modules_intern(&locations->modules, SPAN("[kernel.kallsyms]"),
                                        (struct module){.kind = MODULE_KERNEL}),
        .cache = memset(xmalloc_huge(cache_size), 0, cache_size),
    };
    start_new_version(machine, &machine->kernel);
}

void machine_deinit(struct machine *machine) {
    for (size_t i = 0; i < machine->processes.count; i++)
        maps_deinit(&machine->processes.items[i].maps);
    maps_deinit(&machine->kernel.maps);
    names_deinit(&machine->comms);
    id_map_deinit(&machine->tids);
    id_map_deinit(&machine->pids);
    free(machine->threads.items);
    free(machine->processes.items);
    free(machine->cache);
}

static struct thread *thread_of(struct machine *machine, int32_t tid) {
    return ID_MAP_ITEM(&machine->tids, machine->threads, (uint32_t)tid);
}

static struct address_space *process_of(struct machine *machine, int32_t pid) {
    struct address_space *space = ID_MAP_ITEM(&machine->pids, machine->processes, (uint32_t)pid);
    if (!space->version)
        start_new_version(machine, space);
    return space;
}

const struct address_space *machine_process(struct machine *machine, int32_t pid) {
    return process_of(machine, pid);
}

struct span machine_comm(struct machine *machine, int32_t tid) {
    struct thread *thread = thread_of(machine, tid);
    if (!thread->comm.data) {
        char by_id[16];
        snprintf(by_id, sizeof by_id, ":%d", tid);
        uint32_t comm = names_intern(&machine->comms, span_of(tid ? by_id : "swapper"));
        *thread = (struct thread){.comm = names_get(&machine->comms, comm), .is_made_up = tid != 0};
    }
    return thread->comm;
}

static uint32_t locate(struct machine *machine, const struct address_space *space,
                       const struct mapping *mapping, uint64_t address, unsigned flags) {
    if (space != &machine->kernel)
        return locations_add_mapped(machine->locations, mapping, address, flags);
    /* The kernel's record covers its main text only, and its symbols may know more. */
    const struct mapping beyond = {.module = machine->kernel_module};
    return locations_add_mapped(machine->locations, mapping ? mapping : &beyond, address,
                                flags | ADDRESS_KERNEL | (mapping ? 0 : ADDRESS_UNMAPPED));
}

void machine_fill_slot(struct machine *machine, struct cached_address *slot,
                       const struct address_space *space, uint64_t address, unsigned flags) {
    if (slot->address == address && slot->key == machine_key(space->version, flags))
        return;
    const struct mapping *mapping = maps_find(&space->maps, address);
    *slot = (struct cached_address){
        .address = address,
        .key = machine_key(mapping ? space->stable_since : space->version, flags),
        .location = locate(machine, space, mapping, address, flags)};
}

static void apply_comm(struct machine *machine, struct cursor *body) {
    cursor_u32(body);
    struct thread *thread = thread_of(machine, (int32_t)cursor_u32(body));
    uint32_t comm = names_intern(&machine->comms, cursor_string(body));
    if (!body->failed)
        *thread = (struct thread){.comm = names_get(&machine->comms, comm)};
}

static void apply_fork(struct machine *machine, struct record *record) {
    struct cursor *body = &record->body;
    int32_t pid = (int32_t)cursor_u32(body), parent_pid = (int32_t)cursor_u32(body);
    int32_t tid = (int32_t)cursor_u32(body), parent_tid = (int32_t)cursor_u32(body);
    if (body->failed)
        return;
    struct span comm = machine_comm(machine, parent_tid);
    bool inherits = !thread_of(machine, parent_tid)->is_made_up;
    *thread_of(machine, tid) = inherits ? (struct thread){.comm = comm} : (struct thread){0};
    if (pid == parent_pid || pid != tid)
        return;
    /* For a process that ran before the recording, perf makes up the fork and lists the maps. */
    struct maps inherited = {0};
    if (!(record->misc & PERF_RECORD_MISC_FORK_EXEC))
        inherited = maps_copy(&process_of(machine, parent_pid)->maps);
    struct address_space *child = process_of(machine, pid);
    maps_deinit(&child->maps);
    child->maps = inherited;
    start_new_version(machine, child);
}

struct mmap_record {
    int32_t pid;
    struct mapping mapping;
    uint64_t file_offset;
    struct identity identity;
    bool executable;
    struct span path;
};

static struct mmap_record parse_mmap(struct record *record) {
    struct cursor *body = &record->body;
    struct mmap_record map = {.pid = (int32_t)cursor_u32(body),
                              .executable = !(record->misc & PERF_RECORD_MISC_MMAP_DATA)};
    cursor_u32(body);
    map.mapping.start = cursor_u64(body);
    if (__builtin_add_overflow(map.mapping.start, cursor_u64(body), &map.mapping.end))
        map.mapping.end = UINT64_MAX;
    map.file_offset = cursor_u64(body);
    if (record->type == PERF_RECORD_MMAP2) {
        struct cursor file = cursor_part(body, 24);
        if (!(record->misc & MISC_MMAP_BUILD_ID)) {
            uint32_t major = cursor_u32(&file);
            map.identity.device = makedev(major, cursor_u32(&file));
            map.identity.inode = cursor_u64(&file);
            map.identity.generation = (uint32_t)cursor_u64(&file);
        } else if (!file.failed) {
            map.identity.build_id =
                build_id_of(span_head(span_skip(file.rest, 4), (uint8_t)file.rest.data[0]));
        }
        map.executable = cursor_u32(body) & PROT_EXEC;
        cursor_u32(body);
    }
    map.path = cursor_string(body);
    return map;
}

static void map_kernel(struct machine *machine, struct mmap_record *map) {
    struct modules *modules = &machine->locations->modules;
    struct span anchor = map->path;
    if (span_eat(&anchor, SPAN("[kernel.kallsyms]"))) {
        struct kernel_identity *identity = &modules->kernel.identity;
        identity->anchor = arena_copy(&modules->text, anchor.data, anchor.size);
        identity->anchor_address = map->file_offset;
        if (map->identity.build_id.size)
            identity->build_id = map->identity.build_id;
        map->mapping.module = machine->kernel_module;
        /* To a user who may not see kernel addresses, the range is empty. */
        if (!map->mapping.end)
            map->mapping.end = UINT64_MAX;
    } else if (span_starts(map->path, SPAN("/")) || span_starts(map->path, SPAN("["))) {
        map->mapping.module = modules_intern(
            modules, map->path,
            (struct module){.kind = MODULE_KERNEL_PART, .start = map->mapping.start});
    } else {
        map->mapping.module = machine->kernel_module;
    }
    add_map(machine, &machine->kernel, map->mapping);
}

static bool is_anonymous(struct span path) {
    static const char *const prefixes[] = {"//anon", "/dev/zero", "/anon_hugepage", "[stack",
                                           "[heap]", "/SYSV",     "[anon:"};
    for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
        if (span_starts(path, span_of(prefixes[i])))
            return true;
    return false;
}

static void map_user(struct machine *machine, struct mmap_record *map) {
    struct modules *modules = &machine->locations->modules;
    struct module model = {0};
    struct span path = map->path;
    char jit_path[32];
    if (is_anonymous(map->path) && map->executable) {
        snprintf(jit_path, sizeof jit_path, "/tmp/perf-%d.map", map->pid);
        path = span_of(jit_path);
        model.kind = MODULE_JIT;
    } else if (!is_anonymous(map->path)) {
        bool vdso = span_equal(map->path, SPAN("[vdso]"));
        /* This program's own vDSO is the 64-bit one, which a 32-bit process does not have. */
        if (span_starts(map->path, SPAN("/")) || (vdso && map->mapping.start > UINT32_MAX))
            model = (struct module){.kind = MODULE_FILE, .identity = map->identity};
        map->mapping.bias = map->mapping.start - (vdso ? 0 : map->file_offset);
    }
    map->mapping.module = modules_intern(modules, path, model);
    add_map(machine, process_of(machine, map->pid), map->mapping);
}

static void apply_mmap(struct machine *machine, struct record *record) {
    struct mmap_record map = parse_mmap(record);
    unsigned mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
    if (record->body.failed || mode == PERF_RECORD_MISC_GUEST_KERNEL)
        return;
    if (mode == PERF_RECORD_MISC_KERNEL)
        map_kernel(machine, &map);
    else
        map_user(machine, &map);
}

static void apply_ksymbol(struct machine *machine, struct cursor *body) {
    struct mapping mapping = {.start = cursor_u64(body)};
    mapping.end = mapping.start + cursor_u32(body);
    cursor_u16(body);
    if (!(cursor_u16(body) & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER))
        mapping.module = modules_intern(&machine->locations->modules, cursor_string(body),
                                        (struct module){.kind = MODULE_KERNEL_SYMBOL});
    add_map(machine, &machine->kernel, mapping);
}

bool machine_apply(struct machine *machine, struct record record) {
    struct cursor *body = &record.body;
    if (record.type == PERF_RECORD_MMAP || record.type == PERF_RECORD_MMAP2) {
        apply_mmap(machine, &record);
    } else if (record.type == PERF_RECORD_COMM) {
        apply_comm(machine, body);
    } else if (record.type == PERF_RECORD_FORK) {
        apply_fork(machine, &record);
    } else if (record.type == PERF_RECORD_KSYMBOL) {
        apply_ksymbol(machine, body);
    } else if (record.type == PERF_RECORD_LOST) {
        cursor_u64(body);
        machine->lost_records += cursor_u64(body);
    } else if (record.type == PERF_RECORD_LOST_SAMPLES && !(record.misc & MISC_LOST_BY_FILTER)) {
        machine->lost_samples += cursor_u64(body);
    } else {
        return true;
    }
    return !body->failed;
}
