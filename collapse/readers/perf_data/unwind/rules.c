#include "collapse/readers/perf_data/unwind/rules.h"

#include <dwarf.h>
#include <stdlib.h>
#include <sys/utsname.h>

#define NONE NO_REGISTER

static const struct architecture X86_64 = {
    .pc = 16,
    .sp = 7,
    .fp = 6,
    .return_address = 16,
    .code_mask = UINT64_MAX,
    .perf_registers = 24,
    .from_perf = {0,    3,    2,    1,    4, 5, 6,  7,  16, NONE, NONE, NONE,
                  NONE, NONE, NONE, NONE, 8, 9, 10, 11, 12, 13,   14,   15},
};

static const struct architecture AARCH64 = {
    .pc = 32,
    .sp = 31,
    .fp = 29,
    .return_address = 30,
    .code_mask = (UINT64_C(1) << 48) - 1,
    .perf_registers = 33,
    .from_perf = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15, 16,
                  17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32},
};

const struct architecture *architecture_named(const char *name) {
    /* A recording that was cut off does not say, and is most likely this machine's. */
    struct utsname system;
    if (!name)
        name = uname(&system) == 0 ? system.machine : "";
    return strcmp(name, "x86_64") == 0                                  ? &X86_64
           : strcmp(name, "aarch64") == 0 || strcmp(name, "arm64") == 0 ? &AARCH64
                                                                        : NULL;
}

void unwind_rules_deinit(struct unwind_rules *rules) {
    for (size_t i = 0; i < rules->list.count; i++) {
        free(rules->list.items[i]->frame);
        free(rules->list.items[i]);
    }
    free(rules->list.items);
    id_map_deinit(&rules->locations);
}

static bool find_recovery(Dwarf_Frame *frame, int number, struct recovery *recovery) {
    Dwarf_Op *ops = NULL;
    *recovery = (struct recovery){.number = number};
    MEMORY_CHECKED(
        dwarf_frame_register(frame, number, recovery->short_ops, &ops, &recovery->count));
    recovery->ops = ops;
    recovery->is_at_offset = recovery->count == 2 && ops[0].atom == DW_OP_call_frame_cfa &&
                             ops[1].atom == DW_OP_plus_uconst;
    recovery->offset = recovery->is_at_offset ? ops[1].number : 0;
    return recovery->count > 0;
}

/* Takes over FRAME, which may be NULL. */
static struct unwind_rule *create_rule(const struct architecture *architecture,
                                       Dwarf_Frame *frame) {
    struct recovery recovery;
    int numbers[MOST_REGISTERS];
    size_t count = 0;
    for (int number = 0; frame && number <= architecture->pc; number++)
        if (find_recovery(frame, number, &recovery))
            numbers[count++] = number;
    struct unwind_rule *rule = xcalloc(1, sizeof *rule + count * sizeof recovery);
    if (!frame || MEMORY_CHECKED(dwarf_frame_cfa(frame, &rule->cfa, &rule->cfa_count)) != 0 ||
        !rule->cfa_count) {
        free(frame);
        return rule;
    }
    rule->frame = frame;
    bool is_plain = rule->cfa_count == 1 && rule->cfa->atom == DW_OP_bregx &&
                    rule->cfa->number < MOST_REGISTERS;
    rule->cfa_register = is_plain ? (int)rule->cfa->number : NO_REGISTER;
    rule->cfa_offset = rule->cfa->number2;
    dwarf_frame_info(frame, NULL, NULL, &rule->is_signal_frame);
    for (; rule->count < count; rule->count++)
        find_recovery(frame, numbers[rule->count], &rule->recoveries[rule->count]);
    rule->saves_return_address = find_recovery(frame, architecture->return_address, &recovery);
    /* With no operations, libdw tells "undefined" from "unchanged" by giving a pointer. */
    rule->is_outermost = !rule->saves_return_address && recovery.ops;
    return rule;
}

static Dwarf_Frame *find_frame(struct modules *modules, struct address address) {
    struct module *module = modules->list.items[address.module];
    uint64_t in_file;
    if (module->kind != MODULE_FILE)
        return NULL;
    module_open(module, modules);
    if (!module->binary || !elf_file_address(module->binary->file, address.offset, &in_file))
        return NULL;
    return binary_call_frame(module->binary, in_file);
}

const struct unwind_rule *unwind_rules_get(struct unwind_rules *rules,
                                           const struct architecture *architecture,
                                           uint32_t location) {
    struct address address = shared_locations_get(rules->shared, location);
    pthread_mutex_lock(&rules->shared->modules_lock);
    uint32_t at = id_map_intern(&rules->locations, location);
    if (at == rules->list.count)
        *VECTOR_PUSH(rules->list) =
            create_rule(architecture, find_frame(&rules->shared->locations->modules, address));
    const struct unwind_rule *rule = rules->list.items[at];
    pthread_mutex_unlock(&rules->shared->modules_lock);
    return rule;
}

bool unwind_rule_lacks_frame(const struct unwind_rule *rule,
                             const struct architecture *architecture) {
    if (!rule->frame || rule->is_outermost || rule->is_signal_frame)
        return false;
    /* Compilers for arm64 count from the stack pointer even in a function that has a record. */
    return architecture == &AARCH64 ? !rule->saves_return_address
                                    : rule->cfa_register == architecture->sp;
}
