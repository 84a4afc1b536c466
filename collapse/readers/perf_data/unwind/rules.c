#include "collapse/readers/perf_data/unwind/rules.h"

#include <dwarf.h>
#include <stdlib.h>
#include <sys/utsname.h>

#define NONE NO_REGISTER

static const struct architecture X86_64 = {
    .machine = EM_X86_64,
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
    .machine = EM_AARCH64,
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

void unwind_rules_init(struct unwind_rules *rules, struct shared_locations *shared) {
    *rules = (struct unwind_rules){.shared = shared};
    for (size_t i = 0; i < RULE_TABLES; i++)
        rules->tables[i].lock = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
}

void unwind_rules_deinit(struct unwind_rules *rules) {
    for (struct rule_table *table = rules->tables; table < rules->tables + RULE_TABLES; table++) {
        id_map_deinit(&table->locations);
        free(table->list.items);
        id_map_deinit(&table->module_ids);
        free(table->modules.items);
        names_deinit(&table->distinct);
        arena_deinit(&table->operations);
    }
}

static struct recovery copy_operations(struct rule_table *table, int number, const Dwarf_Op *ops,
                                       size_t count) {
    size_t size = count * sizeof *ops;
    return (struct recovery){.number = number,
                             .count = (uint32_t)count,
                             .ops = memcpy(arena_alloc(&table->operations, size), ops, size)};
}

static void add_recovery(struct rule_table *table, const struct architecture *architecture,
                         Dwarf_Frame *frame, int number, struct unwind_rule *rule) {
    Dwarf_Op short_ops[3], *ops = NULL;
    size_t count = 0;
    MEMORY_CHECKED(dwarf_frame_register(frame, number, short_ops, &ops, &count));
    if (number == architecture->return_address) {
        rule->saves_return_address = count > 0;
        /* With no operations, libdw tells "undefined" from "unchanged" by giving a pointer. */
        rule->is_outermost = !count && ops;
    }
    uint8_t after_cfa = count == 2 && ops[0].atom == DW_OP_call_frame_cfa ? ops[1].atom : 0;
    /* A step sets the stack pointer to the CFA in any case. */
    if (!count || (number == architecture->sp && after_cfa == DW_OP_stack_value))
        return;
    rule->recoveries[rule->count++] =
        after_cfa == DW_OP_plus_uconst
            ? (struct recovery){.number = number, .offset = ops[1].number}
            : copy_operations(table, number, ops, count);
}

/* RULE is all zeros, and has room for all registers. */
static void read_rule(struct rule_table *table, const struct architecture *architecture,
                      Dwarf_Frame *frame, struct unwind_rule *rule) {
    Dwarf_Op *cfa;
    size_t count;
    if (MEMORY_CHECKED(dwarf_frame_cfa(frame, &cfa, &count)) != 0 || !count)
        return;
    bool is_plain = count == 1 && cfa->atom == DW_OP_bregx && cfa->number < MOST_REGISTERS;
    rule->is_known = true;
    rule->cfa_register = is_plain ? (int)cfa->number : NO_REGISTER;
    rule->cfa = is_plain ? (struct recovery){.offset = cfa->number2}
                         : copy_operations(table, 0, cfa, count);
    dwarf_frame_info(frame, NULL, NULL, &rule->is_signal_frame);
    for (int number = 0; number <= architecture->pc; number++)
        add_recovery(table, architecture, frame, number, rule);
}

static Dwarf_Frame *find_frame(struct module *module, uint64_t offset, uint16_t machine) {
    uint64_t in_file;
    if (module->kind == MODULE_JIT_DUMP)
        return jit_dump_call_frame(&module->jit_dump, offset, machine);
    if (module->kind != MODULE_FILE || !module->binary ||
        !elf_file_address(module->binary->file, offset, &in_file))
        return NULL;
    return binary_call_frame(module->binary, in_file);
}

static struct module *open_module(struct rule_table *table, struct shared_locations *shared,
                                  uint32_t id) {
    struct module **module = ID_MAP_ITEM(&table->module_ids, table->modules, id);
    if (*module)
        return *module;
    pthread_mutex_lock(&shared->modules_lock);
    *module = shared->locations->modules.list.items[id];
    if ((*module)->kind == MODULE_FILE)
        module_open(*module, &shared->locations->modules);
    pthread_mutex_unlock(&shared->modules_lock);
    return *module;
}

static const struct unwind_rule *intern_rule(struct rule_table *table,
                                             const struct architecture *architecture,
                                             struct module *module, uint64_t offset) {
    struct unwind_rule *rule = xcalloc(1, sizeof *rule + MOST_REGISTERS * sizeof *rule->recoveries);
    rule->is_in_file = module->kind == MODULE_FILE;
    Dwarf_Frame *frame = find_frame(module, offset, architecture->machine);
    if (frame)
        read_rule(table, architecture, frame, rule);
    uint32_t id = names_intern(
        &table->distinct,
        span_between((const char *)rule, (const char *)(rule->recoveries + rule->count)));
    free(rule);
    free(frame);
    return (const void *)names_get(&table->distinct, id).data;
}

const struct unwind_rule *unwind_rules_get(struct unwind_rules *rules,
                                           const struct architecture *architecture,
                                           uint32_t location) {
    struct address address = shared_locations_get(rules->shared, location);
    struct rule_table *table = &rules->tables[address.module % RULE_TABLES];
    pthread_mutex_lock(&table->lock);
    uint32_t at = id_map_intern(&table->locations, location);
    if (at == table->list.count)
        *VECTOR_PUSH(table->list) = intern_rule(
            table, architecture, open_module(table, rules->shared, address.module), address.offset);
    const struct unwind_rule *rule = table->list.items[at];
    pthread_mutex_unlock(&table->lock);
    return rule;
}

bool unwind_rule_lacks_frame(const struct unwind_rule *rule,
                             const struct architecture *architecture) {
    if (!rule->is_known || rule->is_outermost || rule->is_signal_frame)
        return false;
    /* Compilers for arm64 count from the stack pointer even in a function that has a record. */
    return architecture == &AARCH64 ? !rule->saves_return_address
                                    : rule->cfa_register == architecture->sp;
}
