/* How to get from a frame to its caller's, at each location: the call frame information of DWARF.
 */
#pragma once

#include "collapse/locations/address_cache.h"
#include "collapse/readers/perf_data/unwind/expression.h"

enum { NO_REGISTER = -1 };

/* Register numbers are DWARF's. */
struct architecture {
    uint16_t machine; /* As ELF numbers it. */
    int pc;
    int sp;
    int fp;
    int return_address;
    uint64_t code_mask; /* Pointer authentication keeps a signature in the other bits. */
    int perf_registers;
    int8_t from_perf[MOST_REGISTERS];
};

/* NAME is as uname gives it, or NULL for this machine. Returns NULL if it cannot be unwound. */
const struct architecture *architecture_named(const char *name);

/* How to get one of the caller's registers. */
struct recovery {
    int number;
    /* Of the operations. It is 0 for nearly all registers, which are saved at CFA + offset. */
    uint32_t count;
    union {
        uint64_t offset;
        const Dwarf_Op *ops;
    };
};

/* The CFA, or canonical frame address, is the caller's stack pointer. */
struct unwind_rule {
    bool is_known; /* If not, the frame pointer must serve. */
    bool is_in_file;
    bool is_signal_frame;
    bool is_outermost;
    bool saves_return_address; /* If not, it is still in the register that the call put it in. */
    /* The CFA is this plus the offset below or, with NO_REGISTER, what its operations give. */
    int cfa_register;
    struct recovery cfa;
    size_t count;
    struct recovery recoveries[];
};

/* The rules of some modules. libdw lets only one thread at a time read those of a file. */
struct rule_table {
    pthread_mutex_t lock;
    struct id_map locations;
    VECTOR(const struct unwind_rule *) list;
    struct id_map module_ids;
    VECTOR(struct module *) modules; /* They are open. */
    /* The bytes of the rules. Most locations share a few, so those stay in the cache. */
    struct names distinct;
    struct arena operations;
};

enum { RULE_TABLES = 32 };

/* The rules of one recording, for all threads. */
struct unwind_rules {
    struct shared_locations *shared;
    bool swap;                             /* The recording's byte order is not this machine's. */
    struct rule_table tables[RULE_TABLES]; /* By the low bits of the module's id. */
};

void unwind_rules_init(struct unwind_rules *rules, struct shared_locations *shared);
void unwind_rules_deinit(struct unwind_rules *rules);

/* Works a rule out when it is first asked for. It lasts as long as the rules. */
const struct unwind_rule *unwind_rules_get(struct unwind_rules *rules,
                                           const struct architecture *architecture,
                                           uint32_t location);

/* Whether the rule shows that its function has set up no frame record, there or at all. */
bool unwind_rule_lacks_frame(const struct unwind_rule *rule,
                             const struct architecture *architecture);
