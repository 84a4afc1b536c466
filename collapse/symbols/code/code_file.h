/*
 * The functions of a program or library, and how they lead to each other. This needs no symbol
 * table: .eh_frame says where each function is, and its code is decoded when it is first needed.
 */
#pragma once

#include "collapse/symbols/cfi/call_frames.h"
#include "collapse/symbols/code/frame_states.h"
#include "collapse/symbols/code/instruction.h"
#include "collapse/symbols/elf/elf_plt.h"
#include "lib/base/arena.h"
#include "lib/base/buffer.h"

/* A call, a jump out of the function, or the taking of an address in the file's code. */
struct code_edge {
    uint64_t target;                /* 0 if it is indirect. */
    struct code_function *function; /* At the target, once code_edge_function has found it. */
    uint32_t next;                  /* The offset of the instruction after it. */
    enum instruction_kind kind;     /* A call, a jump or an address. */
    enum frame_state frame;
};

/* A part that the compiler split off, such as `f.cold`, and a PLT slot are functions too. */
struct code_function {
    struct code_file *file;
    uint64_t start;
    uint64_t end;
    const struct plt_slot *slot; /* NULL unless it is one. */
    const struct frame_change *changes;
    size_t change_count;

    struct code_edge *edges; /* See code_function_decode. */
    size_t edge_count;
    bool may_call_with_record;
    bool is_decoded;
    uint64_t mark; /* For the user. It starts as 0. */
};

/* One thread at a time. Addresses are those of the ELF file. */
struct code_file {
    struct elf_file *elf;
    uint32_t module; /* For the user. */
    bool is_aarch64;
    struct call_frames frames;
    struct span table;                  /* As in .eh_frame_hdr. */
    VECTOR(struct table_row) own_table; /* For a file that has none. */
    GElf_Shdr plt_sections[4];
    plt_slots slots;

    Elf_Data *symbols, *strings;
    struct span hash_table;
    struct code_function **functions; /* By row of the table. */
    struct code_function **slot_functions;
    uint32_t *directory; /* For equal stretches of the code: how many rows start before each. */
    unsigned stretch_bits;
    frame_changes changes; /* These two are scratch space. */
    VECTOR(struct code_edge) edges;
    struct arena memory;
    int fd; /* -1 while the code is read from the file's mapping. */
    struct buffer copy;
};

/* Takes over ELF, which may be NULL. Returns NULL unless it has code for x86-64 or aarch64. */
struct code_file *code_file_create(struct elf_file *elf);
void code_file_destroy(struct code_file *file);

/*
 * Has the code of a large file copied piece by piece. That is slower than using its mapping, where
 * a look at one byte may bring in 2 MB.
 */
void code_file_save_memory(struct code_file *file);

bool code_file_is_plt(const struct code_file *file, uint64_t address);

/* The function that holds ADDRESS, or NULL. It lasts as long as the file. */
struct code_function *code_file_function(struct code_file *file, uint64_t address);

/* These fetch what a look-up will read. Each step of the second reads what the one before fetched.
 */
enum { CODE_FILE_PREFETCH_STEPS = 3 };
void code_file_prefetch_code(const struct code_file *file, uint64_t address);
void code_file_prefetch_function(struct code_file *file, uint64_t address, int step);

/* The target of the direct call that returns to ADDRESS, or NULL. */
struct code_function *code_file_called_before(struct code_file *file, uint64_t address);

/* Whether that target is a PLT slot, which is quicker to tell. */
bool code_file_calls_plt_before(struct code_file *file, uint64_t address);

/* The offset in the file of an address in one of its functions. */
uint64_t code_file_offset(const struct code_file *file, uint64_t address);

struct code_export {
    uint64_t address;
    bool is_ifunc; /* The address is that of a resolver, which picks the real function. */
};

typedef VECTOR(struct code_export) code_exports;

/* Appends each version of NAME that the file exports. */
void code_file_find_exports(const struct code_file *file, const char *name, code_exports *exports);

/* Whether a thread that is about to run ADDRESS has the function's frame record. */
enum frame_state code_function_frame(const struct code_function *function, uint64_t address);

/* Fills in the edges, unless that is done. Code that cannot be decoded jumps to anywhere. */
void code_function_decode(struct code_function *function);

/* The function that an edge of FROM leads to, or NULL if that is not known. */
static inline struct code_function *code_edge_function(const struct code_function *from,
                                                       struct code_edge *edge) {
    if (!edge->function && edge->target)
        edge->function = code_file_function(from->file, edge->target);
    return edge->function;
}
