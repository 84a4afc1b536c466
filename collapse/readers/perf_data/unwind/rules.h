/* How to get from a frame to its caller's, at each location: the call frame information of DWARF.
 */
#pragma once

#include "collapse/locations/address_cache.h"
#include "collapse/readers/perf_data/unwind/expression.h"

enum { NO_REGISTER = -1 };

/* Register numbers are DWARF's. */
struct architecture {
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
    bool is_at_offset; /* It is saved at the CFA plus the offset, as nearly all are. */
    uint64_t offset;
    size_t count;
    const Dwarf_Op *ops; /* Points to the short ones below, or into libdw's memory. */
    Dwarf_Op short_ops[3];
};

/* The CFA, or canonical frame address, is the caller's stack pointer. */
struct unwind_rule {
    Dwarf_Frame *frame; /* NULL if there is no information, so that the frame pointer must serve. */
    Dwarf_Op *cfa;
    size_t cfa_count;
    int cfa_register; /* The CFA is this plus the offset, unless this is NO_REGISTER. */
    uint64_t cfa_offset;
    bool is_signal_frame;
    bool is_outermost;
    bool saves_return_address; /* If not, it is still in the register that the call put it in. */
    size_t count;
    struct recovery recoveries[];
};

/* The rules of one recording, for all threads. Set the first two members and zero the rest. */
struct unwind_rules {
    struct shared_locations *shared;
    bool swap; /* The recording's byte order is not this machine's. */
    struct id_map locations;
    VECTOR(struct unwind_rule *) list;
};

void unwind_rules_deinit(struct unwind_rules *rules);

/* Works a rule out when it is first asked for. It lasts as long as the rules. */
const struct unwind_rule *unwind_rules_get(struct unwind_rules *rules,
                                           const struct architecture *architecture,
                                           uint32_t location);

/* Whether the rule shows that its function has set up no frame record, there or at all. */
bool unwind_rule_lacks_frame(const struct unwind_rule *rule,
                             const struct architecture *architecture);
