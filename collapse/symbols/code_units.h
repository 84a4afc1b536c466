/*
 * The files and jitdumps that the places of frames refer to. They outlive their inputs, so that a
 * function's code comes from the very file that gave its name.
 */
#pragma once

#include "collapse/symbols/module.h"
#include "lib/base/error.h"
#include "lib/base/string_list.h"
#include "lib/frames/frame.h"

struct code_unit {
    struct module *module;
    struct symbol_table slots; /* Of its GOT, once they are needed. */
    bool has_read_slots;
};

/* All zeros has none. */
struct code_units {
    const string_list *patterns; /* Of the only functions that will be listed. NULL for any. */
    pthread_mutex_t lock;
    struct names keys;
    VECTOR(struct code_unit) list; /* Unit 1 is the first. */
    VECTOR(struct modules) inputs;
    uint32_t machine; /* That of some file, for a jitdump that leaves its own out. */
};

void code_units_deinit(struct code_units *units);

/* The unit of an open module, or 0 if it has no code at hand. Any thread may call this. */
uint64_t code_units_add(struct code_units *units, struct module *module);

/* Takes over the modules of a finished input, and leaves MODULES empty. */
void code_units_keep(struct code_units *units, struct modules *modules);

/* The place of an OFFSET in the module of UNIT, which module_resolve has FOUND. */
struct code_place code_units_place(uint64_t unit, const struct module *module,
                                   const struct resolution *found, uint64_t offset, bool returns);

/* A module that was passed over as its file is not the one that ran, or NULL. */
const struct module *code_units_find_changed(const struct code_units *units);

struct function_code {
    struct code_unit *unit;
    struct module *module;
    struct span bytes;
    uint64_t start;
    uint32_t machine; /* As in ELF. */
    uint32_t load;    /* In a jitdump. */
};

MUST_CHECK struct error *code_units_read(const struct code_units *units, struct code_place place,
                                         struct function_code *code);

/* The function at an address that CODE refers to. Its name is NULL if there is none. */
struct symbol function_code_find_symbol(const struct function_code *code, uint64_t address);

/* The function that the linker puts in the pointer at ADDRESS, or NULL. */
const char *function_code_name_slot(const struct function_code *code, uint64_t address);
