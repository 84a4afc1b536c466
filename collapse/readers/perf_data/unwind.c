#include "collapse/readers/perf_data/unwind.h"

#include <dwarf.h>
#include <stdlib.h>
#include <sys/utsname.h>

#include "collapse/readers/perf_data/expression.h"

enum { NONE = -1, MOST_STEPS = 8192 };

/* Register numbers are DWARF's. */
struct architecture {
    int pc, sp, fp, return_address;
    uint64_t code_mask; /* Pointer authentication keeps a signature in the other bits. */
    int count;
    int8_t from_perf[MOST_REGISTERS];
};

static const struct architecture X86_64 = {
    .pc = 16,
    .sp = 7,
    .fp = 6,
    .return_address = 16,
    .code_mask = UINT64_MAX,
    .count = 24,
    .from_perf = {0,    3,    2,    1,    4, 5, 6,  7,  16, NONE, NONE, NONE,
                  NONE, NONE, NONE, NONE, 8, 9, 10, 11, 12, 13,   14,   15}};

static const struct architecture AARCH64 = {
    .pc = 32,
    .sp = 31,
    .fp = 29,
    .return_address = 30,
    .code_mask = (UINT64_C(1) << 48) - 1,
    .count = 33,
    .from_perf = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15, 16,
                  17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32}};

/* How to get one of the caller's registers. */
struct recovery {
    int number;
    size_t count;
    const Dwarf_Op *ops; /* Points to the short ones below, or into libdw's memory. */
    Dwarf_Op short_ops[3];
};

struct unwind_rule {
    Dwarf_Frame *frame; /* NULL if there is no information, so that the frame pointer must serve. */
    Dwarf_Op *cfa;
    size_t cfa_count;
    bool is_signal_frame;
    bool is_outermost;
    size_t count;
    struct recovery recoveries[];
};

void unwinder_deinit(struct unwinder *unwinder) {
    for (size_t i = 0; i < unwinder->rules.count; i++) {
        if (unwinder->rules.items[i])
            free(unwinder->rules.items[i]->frame);
        free(unwinder->rules.items[i]);
    }
    free(unwinder->rules.items);
}

static bool find_recovery(Dwarf_Frame *frame, int number, struct recovery *recovery) {
    Dwarf_Op *ops = NULL;
    *recovery = (struct recovery){.number = number};
    MEMORY_CHECKED(
        dwarf_frame_register(frame, number, recovery->short_ops, &ops, &recovery->count));
    recovery->ops = ops;
    return recovery->count > 0;
}

static struct unwind_rule *create_rule(const struct architecture *architecture,
                                       Dwarf_Frame *frame) {
    struct recovery recovery;
    size_t count = 0;
    for (int number = 0; frame && number <= architecture->pc; number++)
        count += find_recovery(frame, number, &recovery);
    struct unwind_rule *rule = xcalloc(1, sizeof *rule + count * sizeof recovery);
    if (!frame || MEMORY_CHECKED(dwarf_frame_cfa(frame, &rule->cfa, &rule->cfa_count)) != 0 ||
        !rule->cfa_count) {
        free(frame);
        return rule;
    }
    rule->frame = frame;
    dwarf_frame_info(frame, NULL, NULL, &rule->is_signal_frame);
    for (int number = 0; rule->count < count; number++)
        rule->count += find_recovery(frame, number, &rule->recoveries[rule->count]);
    /* With no operations, libdw tells "undefined" from "unchanged" by giving a pointer. */
    rule->is_outermost =
        !find_recovery(frame, architecture->return_address, &recovery) && recovery.ops;
    return rule;
}

static const struct unwind_rule *rule_for(struct unwinder *unwinder,
                                          const struct architecture *architecture,
                                          struct locations *locations, uint32_t id) {
    while (unwinder->rules.count <= id)
        *VECTOR_PUSH(unwinder->rules) = NULL;
    if (!unwinder->rules.items[id]) {
        const struct address *location = &locations->addresses.items[id];
        struct module *module = locations->modules.list.items[location->module];
        uint64_t address;
        if (module->kind == MODULE_FILE)
            module_open(module, &locations->modules);
        bool mapped =
            module->binary && elf_file_address(module->binary->file, location->offset, &address);
        unwinder->rules.items[id] =
            create_rule(architecture, mapped ? binary_call_frame(module->binary, address) : NULL);
    }
    return unwinder->rules.items[id];
}

static bool step_by_rule(const struct architecture *architecture, const struct unwind_rule *rule,
                         struct cpu_state *state) {
    uint64_t cfa, values[MOST_REGISTERS];
    bool is_value;
    if (rule->is_outermost ||
        !expression_evaluate(rule->cfa, rule->cfa_count, state, 0, &cfa, &is_value))
        return false;
    for (size_t i = 0; i < rule->count; i++) {
        const struct recovery *recovery = &rule->recoveries[i];
        if (expression_evaluate(recovery->ops, recovery->count, state, cfa, &values[i],
                                &is_value) &&
            (is_value || cpu_state_read(state, values[i], &values[i])))
            continue;
        if (recovery->number == architecture->return_address)
            return false;
        /* In an epilogue a register is restored already, and its slot is below the sampled stack.
         */
        values[i] = state->registers[recovery->number];
    }
    state->registers[architecture->sp] = cfa;
    bool has_pc = false;
    for (size_t i = 0; i < rule->count; i++) {
        state->registers[rule->recoveries[i].number] = values[i];
        has_pc |= rule->recoveries[i].number == architecture->pc;
    }
    if (!has_pc)
        state->registers[architecture->pc] = state->registers[architecture->return_address];
    return true;
}

/* On both architectures the frame pointer points to the caller's, with the return address above. */
static bool step_by_frame_pointer(const struct architecture *architecture,
                                  struct cpu_state *state) {
    uint64_t *registers = state->registers, record = registers[architecture->fp];
    if (record < registers[architecture->sp])
        return false;
    registers[architecture->sp] = record + 16;
    return cpu_state_read(state, record, &registers[architecture->fp]) &&
           cpu_state_read(state, record + 8, &registers[architecture->pc]);
}

static const struct architecture *architecture_of(const struct recording *recording,
                                                  const struct raw_sample *sample) {
    /* A recording that was cut off does not say, and is most likely this machine's. */
    struct utsname system;
    const char *name = recording->arch       ? recording->arch
                       : uname(&system) == 0 ? system.machine
                                             : "";
    if (sample->register_abi != PERF_SAMPLE_REGS_ABI_64)
        return NULL;
    return strcmp(name, "x86_64") == 0                                  ? &X86_64
           : strcmp(name, "aarch64") == 0 || strcmp(name, "arm64") == 0 ? &AARCH64
                                                                        : NULL;
}

static void load_state(struct cpu_state *state, const struct architecture *architecture,
                       const struct raw_sample *sample, bool swap) {
    struct cursor values = {.rest = sample->registers, .swap = swap};
    *state = (struct cpu_state){.stack = sample->stack, .swap = swap};
    for (int bit = 0; bit < architecture->count; bit++) {
        uint64_t value = sample->stamp.attr->user_registers >> bit & 1 ? cursor_u64(&values) : 0;
        if (architecture->from_perf[bit] != NONE)
            state->registers[architecture->from_perf[bit]] = value;
    }
    state->stack_address = state->registers[architecture->sp];
}

bool unwinder_walk(struct unwinder *unwinder, struct machine *machine,
                   const struct recording *recording, const struct raw_sample *sample,
                   id_list *frames) {
    const struct architecture *architecture = architecture_of(recording, sample);
    if (!architecture)
        return false;
    const struct address_space *space = machine_process(machine, sample->stamp.pid);
    struct cpu_state state;
    load_state(&state, architecture, sample, recording->swap);
    /* A return address is past its call, but a signal resumes at the very instruction. */
    bool exact = true;
    for (int steps = 0; steps < MOST_STEPS; steps++) {
        uint64_t pc = state.registers[architecture->pc] & architecture->code_mask,
                 sp = state.registers[architecture->sp];
        if (!pc)
            break;
        uint32_t location = machine_locate(machine, space, pc - !exact, 0);
        const struct unwind_rule *rule =
            rule_for(unwinder, architecture, machine->locations, location);
        *VECTOR_PUSH(*frames) =
            rule->is_signal_frame ? machine_locate(machine, space, pc, 0) : location;
        if (!(rule->frame ? step_by_rule(architecture, rule, &state)
                          : step_by_frame_pointer(architecture, &state)))
            break;
        /* Only a leaf may have no frame. Anything else that stays in place would loop. */
        if (state.registers[architecture->sp] <= sp && !exact && !rule->is_signal_frame)
            break;
        exact = rule->is_signal_frame;
    }
    return true;
}
