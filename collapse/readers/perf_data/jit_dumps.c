#include "collapse/readers/perf_data/jit_dumps.h"

#include <stdlib.h>
#include <time.h>

struct unused_dump {
    const char *path;
    const char *cause; /* With its remedy. */
};

struct awaited_map {
    const struct module *module;
    uint64_t batches; /* Since its code was mapped. */
};

void jit_dumps_deinit(struct jit_dumps *dumps) {
    free(dumps->awaited.items);
    free(dumps->unused.items);
}

bool jit_dumps_is_path(struct span path) {
    struct span pid = span_basename(path);
    span_eat_end(&pid, SPAN(" (deleted)"));
    return span_eat(&pid, SPAN("jit-")) && span_eat_end(&pid, SPAN(".dump")) &&
           span_all(pid, is_digit);
}

static bool read_dump(struct jit_dumps *dumps, struct modules *modules, int32_t pid,
                      const char *path, struct buffer *bytes) {
    bool found = modules_read_process_file(modules, pid, path, bytes);
    /*
     * Runtimes buffer what they write, so a dump lags behind a live recording. It is read again
     * when the recording has ended. The first copy serves if the dump has gone with its container.
     */
    if (!input_await_end(dumps->input))
        return found;
    struct buffer later = {0};
    bool found_later = modules_read_process_file(modules, pid, path, &later);
    buffer_deinit(found_later ? bytes : &later);
    if (found_later)
        *bytes = later;
    return found || found_later;
}

/* Puts the dump's times on the recording's clock. Returns false if they cannot be compared. */
static bool align_clocks(const struct recording *recording, struct jit_dump *dump) {
    const struct attr *attr = recording->attrs.count ? recording->attrs.items[0] : NULL;
    if (!attr || !(attr->sample_type & PERF_SAMPLE_TIME))
        return false;
    bool has_own_clock = attr_flag(attr, ATTR_USE_CLOCK);
    if (!dump->counts_ticks)
        return has_own_clock && attr->clock == CLOCK_MONOTONIC;
    const struct tick_scale *scale = &recording->ticks;
    if (has_own_clock || !scale->multiplier || scale->shift >= 64)
        return false;
    for (size_t i = 0; i < dump->loads.count; i++) {
        uint64_t *time = &dump->loads.items[i].time;
        *time =
            scale->zero +
            (uint64_t)(__extension__(unsigned __int128) * time * scale->multiplier >> scale->shift);
    }
    return true;
}

/* Returns what is wrong with the dump, or NULL. It has no loads if it cannot be used at all. */
static const char *load(struct jit_dumps *dumps, struct modules *modules, int32_t pid,
                        struct module *module) {
    struct jit_dump *dump = &module->jit_dump;
    struct buffer bytes = {0};
    bool found = read_dump(dumps, modules, pid, module->identity.path, &bytes);
    bool valid = found && jit_dump_parse(dump, buffer_span(&bytes), modules->options->lines);
    buffer_deinit(&bytes);
    module->state = MODULE_FOUND;
    if (!found)
        return "was not found; keep it until the recording is folded, or give --symfs";
    if (!valid)
        return "is empty or is no jitdump; let the runtime exit before folding";
    if (!align_clocks(dumps->recording, dump)) {
        dump->loads.count = 0;
        return dump->counts_ticks
                   ? "counts CPU ticks, which this recording cannot convert; record without -k"
                   : "has another clock than the recording; record with perf record -k mono";
    }
    return dump->is_damaged ? "is damaged, so later code may have an earlier function's name"
                            : NULL;
}

void jit_dumps_attach(struct jit_dumps *dumps, struct machine *machine, int32_t pid,
                      struct span path) {
    /* A dump lags behind, so it might give new code the name of what it has replaced. */
    if (input_is_live(dumps->input))
        return;
    struct modules *modules = &machine->shared->locations->modules;
    /* Processes in different containers can have dumps of the same path. */
    struct module *module = modules_intern(
        modules, path, (struct module){.kind = MODULE_JIT_DUMP, .start = (uint32_t)pid});
    module->jit_dump.keeps_code = machine->shared->locations->code_units != NULL;
    const char *cause = module->state == MODULE_UNOPENED ? load(dumps, modules, pid, module) : NULL;
    if (cause)
        *VECTOR_PUSH(dumps->unused) =
            (struct unused_dump){.path = module->identity.path, .cause = cause};
    struct process *process = machine_process(machine, pid);
    if (!module->jit_dump.loads.count || process->space.jit_dump == module)
        return;
    process->space.jit_dump = module;
    process->space.jit_loads = 0;
    process->jit_load_count = (uint32_t)module->jit_dump.loads.count;
    machine_space_changed(machine, &process->space, false);
}

void jit_dumps_expect_map(struct jit_dumps *dumps, struct module *module) {
    *VECTOR_PUSH(dumps->awaited) = (struct awaited_map){.module = module};
}

/* Most JITs write no map and need no wait, so each is looked for less and less often. */
bool jit_dumps_await_maps(struct jit_dumps *dumps) {
    for (size_t i = 0; i < dumps->awaited.count && !dumps->has_whole_maps; i++) {
        struct awaited_map *map = &dumps->awaited.items[i];
        if (__builtin_popcountll(++map->batches) == 1 &&
            (input_size(dumps->input) ||
             module_has_jit_map(map->module, dumps->recording->modules))) {
            input_await_end(dumps->input);
            dumps->has_whole_maps = true;
        }
    }
    return dumps->has_whole_maps;
}

void jit_dumps_report(const struct jit_dumps *dumps) {
    if (!dumps->unused.count)
        return;
    const struct unused_dump *first = dumps->unused.items;
    char others[64] = "";
    if (dumps->unused.count > 1)
        snprintf(others, sizeof others, " (%zu dumps have such faults)", dumps->unused.count);
    messages_note(dumps->input->messages, "%s: the jitdump %s %s%s", dumps->input->name,
                  first->path, first->cause, others);
}
