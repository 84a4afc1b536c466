#include "collapse/readers/perf_data/map_records.h"

#include <stdio.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>

#include "collapse/locations/space.h"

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
    /* `perf inject --jit` gives this generation to every file that it makes. */
    if (map.identity.generation == 1 && space_of_module(map.path) == SPACE_JIT)
        map.identity.generation = 0;
    return map;
}

static void map_kernel(struct machine *machine, struct mmap_record *map) {
    struct modules *modules = &machine->shared->locations->modules;
    struct span anchor = map->path;
    if (span_eat(&anchor, SPAN("[kernel.kallsyms]"))) {
        struct kernel_identity *identity = &modules->kernel.identity;
        identity->anchor = arena_copy(&modules->text, anchor.data, anchor.size);
        identity->anchor_address = map->file_offset;
        if (map->identity.build_id.size)
            identity->build_id = map->identity.build_id;
        map->mapping.module = machine->kernel.space.kernel;
        /* To a user who may not see kernel addresses, the range is empty. */
        if (!map->mapping.end)
            map->mapping.end = UINT64_MAX;
    } else if (span_starts(map->path, SPAN("/")) || span_starts(map->path, SPAN("["))) {
        map->mapping.module = modules_intern(
            modules, map->path,
            (struct module){.kind = MODULE_KERNEL_PART, .start = map->mapping.start});
    } else {
        map->mapping.module = machine->kernel.space.kernel;
    }
    machine_add_map(machine, &machine->kernel, map->mapping);
}

static bool is_anonymous(struct span path) {
    static const char *const prefixes[] = {"//anon", "/dev/zero", "/anon_hugepage", "[stack",
                                           "[heap]", "/SYSV",     "[anon:"};
    for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
        if (span_starts(path, span_of(prefixes[i])))
            return true;
    return false;
}

static void map_user(struct machine *machine, struct jit_dumps *dumps, struct mmap_record *map) {
    struct modules *modules = &machine->shared->locations->modules;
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
    if (model.kind == MODULE_JIT && !map->mapping.module->pids.count)
        jit_dumps_expect_map(dumps, map->mapping.module);
    if (model.kind == MODULE_FILE && map->executable)
        identity_add_code(&map->mapping.module->identity, map->file_offset,
                          map->mapping.end - map->mapping.start);
    modules_add_user(modules, map->mapping.module, map->pid, map->mapping.start);
    machine_add_map(machine, machine_process(machine, map->pid), map->mapping);
}

static void apply_mmap(struct machine *machine, struct jit_dumps *dumps, struct record *record) {
    struct mmap_record map = parse_mmap(record);
    unsigned mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
    if (record->body.failed || mode == PERF_RECORD_MISC_GUEST_KERNEL)
        return;
    if (mode == PERF_RECORD_MISC_KERNEL)
        map_kernel(machine, &map);
    else if (jit_dumps_is_path(map.path))
        jit_dumps_attach(dumps, machine, map.pid, map.path);
    else
        map_user(machine, dumps, &map);
}

static void apply_ksymbol(struct machine *machine, struct cursor *body) {
    struct mapping mapping = {.start = cursor_u64(body)};
    mapping.end = mapping.start + cursor_u32(body);
    cursor_u16(body);
    if (!(cursor_u16(body) & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER))
        mapping.module = modules_intern(&machine->shared->locations->modules, cursor_string(body),
                                        (struct module){.kind = MODULE_KERNEL_SYMBOL});
    machine_add_map(machine, &machine->kernel, mapping);
}

bool map_records_apply(struct machine *machine, struct jit_dumps *dumps, struct record record) {
    pthread_mutex_lock(&machine->shared->modules_lock);
    if (record.type == PERF_RECORD_KSYMBOL)
        apply_ksymbol(machine, &record.body);
    else
        apply_mmap(machine, dumps, &record);
    pthread_mutex_unlock(&machine->shared->modules_lock);
    return !record.body.failed;
}
