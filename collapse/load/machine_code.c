#include "collapse/load/machine_code.h"

#include <endian.h>
#include <inttypes.h>
#include <stdlib.h>

#include "collapse/locations/frame_finder.h"
#include "collapse/symbols/code/disassembler.h"
#include "collapse/symbols/code/instruction.h"
#include "collapse/symbols/files/sources.h"

enum { MOST_BYTES_SHOWN = 15, LOCK_PREFIX = 0xf0, LARGEST_FUNCTION = 16 << 20 };

struct lister {
    struct machine_code *code;
    struct frame_table *frames;
    struct code_listing *listing;
    struct function_code function;
    struct raw_frame common; /* What all frames of the function have. */
    struct namer namer;
    struct buffer text;
    VECTOR(uint64_t) jumps; /* By instruction: where it jumps to, or 0. */
    bool *is_jumped_to;     /* By byte, as far as the function has been read. */
};

void machine_code_deinit(struct machine_code *code) {
    code_units_deinit(&code->units);
    symbol_sources_close(&code->symbols);
    disassembler_destroy(code->disassembler);
}

void machine_code_take_options(struct machine_code *code, const struct symbol_options *symbols,
                               const struct naming_options *naming) {
    code->symbols = *symbols;
    code->naming = *naming;
}

struct error *machine_code_check_files(const struct machine_code *code) {
    const struct module *module = code_units_find_changed(&code->units);
    return module ? error_create("%s has changed since the recording (%s); record again, or point "
                                 "--symfs at the file that ran",
                                 module->identity.path, absence_name(module->absence))
                  : NULL;
}

/* Appends the ids of a frame's names, the innermost first. */
static void name_frame(struct lister *lister, const struct raw_frame *frame, id_list *ids) {
    namer_forget_keys(&lister->namer);
    for (uint32_t i = 0, count = namer_add_frame(&lister->namer, frame); i < count; i++)
        *VECTOR_PUSH(*ids) = frame_table_intern(lister->frames, namer_key(&lister->namer, i));
}

static void add_symbol(struct lister *lister, const char *name, uint64_t offset) {
    struct raw_frame frame = lister->common;
    frame.function = span_of(name);
    id_list ids = {0};
    name_frame(lister, &frame, &ids);
    buffer_printf(&lister->text, " <%.*s",
                  SPAN_ARGS(frame_at(lister->frames, VECTOR_LAST(ids))->function));
    if (offset)
        buffer_printf(&lister->text, "+0x%" PRIx64, offset);
    buffer_add_char(&lister->text, '>');
    free(ids.items);
}

/* Replaces the last operand with `1139 <main+0x19>`, or within the function `1139 <+0x19>`. */
static void name_target(struct lister *lister, uint64_t target) {
    struct buffer *text = &lister->text;
    while (text->size && text->data[text->size - 1] != ' ')
        text->size--;
    buffer_printf(text, "%" PRIx64, target);
    uint64_t offset = target - lister->function.start;
    if (offset && offset < lister->function.bytes.size) {
        buffer_printf(text, " <+0x%" PRIx64 ">", offset);
        return;
    }
    struct symbol symbol = function_code_find_symbol(&lister->function, target);
    if (symbol.name)
        add_symbol(lister, symbol.name, target - symbol.start);
}

/* Names the target of an x86-64 call or jump through the GOT, as Rust and -fno-plt make them. */
static void name_slot(struct lister *lister, struct span bytes, uint64_t address) {
    const uint8_t *end = (const uint8_t *)span_end(bytes);
    if (bytes.size < 6 || end[-6] != 0xff || (end[-5] != 0x15 && end[-5] != 0x25))
        return;
    uint32_t distance;
    memcpy(&distance, end - sizeof distance, sizeof distance);
    const char *name = function_code_name_slot(
        &lister->function, address + bytes.size + (uint64_t)(int32_t)le32toh(distance));
    if (name)
        add_symbol(lister, name, 0);
}

static void add_bytes(struct buffer *text, struct span bytes) {
    buffer_add_string(text, ".byte ");
    for (size_t i = 0; i < MIN(bytes.size, (size_t)MOST_BYTES_SHOWN); i++)
        buffer_printf(text, "%s0x%02x", i ? "," : "", (uint8_t)bytes.data[i]);
    buffer_add_string(text, bytes.size > MOST_BYTES_SHOWN ? ",..." : "");
}

/* How many bytes from OFFSET on, up to MOST, come before the next one that a jump leads to. */
static size_t size_to_target(const struct lister *lister, size_t offset, size_t most) {
    /* Old C libraries jump over a lock prefix, into the middle of an instruction. */
    size_t size = (uint8_t)lister->function.bytes.data[offset] == LOCK_PREFIX ? 2 : 1;
    while (size < most && !lister->is_jumped_to[offset + size])
        size++;
    return MIN(size, most);
}

/*
 * Adds the instruction at OFFSET and returns its size. Sizes are our own, so one that Capstone does
 * not know harms no other. After data, nothing is decoded until a jump shows where code starts.
 */
static size_t add_instruction(struct lister *lister, size_t offset) {
    const struct function_code *function = &lister->function;
    bool is_aarch64 = function->machine == EM_AARCH64;
    struct span rest = span_skip(function->bytes, offset);
    struct listed_instruction listed = {.address = function->start + offset, .target = NO_ID};
    struct instruction read;
    size_t own_size = instruction_read_one(is_aarch64, rest, listed.address, &read);
    struct span bytes =
        span_head(rest, size_to_target(lister, offset, own_size ? own_size : rest.size));
    lister->text.size = 0;
    listed.is_decoded =
        bytes.size == own_size && disassembler_format(lister->code->disassembler, is_aarch64, bytes,
                                                      listed.address, &lister->text);
    if (!listed.is_decoded) {
        add_bytes(&lister->text, bytes);
        read = (struct instruction){0};
    }
    bool jumps = read.kind == INSTRUCTION_JUMP || read.kind == INSTRUCTION_BRANCH;
    if (read.target && (jumps || read.kind == INSTRUCTION_CALL))
        name_target(lister, read.target);
    else if (jumps || read.kind == INSTRUCTION_CALL)
        name_slot(lister, bytes, listed.address);
    if (jumps && read.target - function->start < function->bytes.size)
        lister->is_jumped_to[read.target - function->start] = true;
    *VECTOR_PUSH(lister->jumps) = jumps ? read.target : 0;
    listed.falls_through = read.kind != INSTRUCTION_JUMP && read.kind != INSTRUCTION_RETURN;
    listed.jumps_by_register = jumps && !read.target;
    listed.text =
        (struct span){arena_copy(&lister->listing->text, lister->text.data, lister->text.size),
                      lister->text.size};
    *VECTOR_PUSH(lister->listing->instructions) = listed;
    return bytes.size;
}

static void link_jumps(struct lister *lister) {
    struct listed_instruction *list = lister->listing->instructions.items;
    for (size_t i = 0; i < lister->jumps.count; i++) {
        list[i].target = code_listing_find(lister->listing, lister->jumps.items[i]);
        if (list[i].target != NO_ID)
            list[list[i].target].is_target = true;
    }
    code_listing_find_loops(lister->listing);
}

static void find_sources(const struct lister *lister, struct source_batch *batch) {
    const struct code_listing *listing = lister->listing;
    uint64_t *addresses = xcalloc(listing->instructions.count, sizeof *addresses);
    for (size_t i = 0; i < listing->instructions.count; i++)
        addresses[i] = listing->instructions.items[i].address;
    binary_find_sources(lister->function.module->binary, addresses, listing->instructions.count, 1,
                        batch);
    free(addresses);
}

static void set_jit_source(struct raw_frame *frame, const struct function_code *function,
                           uint64_t address) {
    const struct jit_dump *dump = &function->module->jit_dump;
    struct source_frame source = {0};
    source.file =
        jit_dump_source(dump, jit_dump_offset(dump, function->load, address), &source.line);
    frame_finder_set_source(frame, &source);
}

/* Each instruction gets the frames that a sample there would have. */
static void add_frames(struct lister *lister) {
    struct code_listing *listing = lister->listing;
    struct resolution found = {.binary = lister->function.module->binary};
    struct source_batch batch = {0};
    if (found.binary && binary_dwarf_size(found.binary))
        find_sources(lister, &batch);
    struct raw_frames table = {.detail.lines = true};
    struct frame_finder finder = {.options = &lister->code->symbols, .table = &table};
    id_list ids = {0};
    for (size_t i = 0; i < listing->instructions.count; i++, ids.count = 0) {
        struct listed_instruction *listed = &listing->instructions.items[i];
        struct raw_frame frame = lister->common;
        if (!found.binary)
            set_jit_source(&frame, &lister->function, listed->address);
        frame_finder_add(&finder, &frame, &found,
                         batch.stacks ? batch.stacks[i] : (struct source_stack){0}, &ids);
        listed->first_frame = (uint32_t)listing->frames.count;
        for (size_t at = 0; at < ids.count; at++) {
            frame = raw_frames_get(&table, ids.items[at]);
            name_frame(lister, &frame, &listing->frames);
        }
        listed->frame_count = (uint32_t)listing->frames.count - listed->first_frame;
    }
    free(ids.items);
    raw_frames_deinit(&table);
    source_batch_deinit(&batch);
}

static void list_function(struct lister *lister) {
    const struct function_code *function = &lister->function;
    const char *name = function_code_find_symbol(function, function->start).name;
    lister->common = (struct raw_frame){.function = span_of(name ? name : ""),
                                        .module = span_of(function->module->identity.path),
                                        .space = function->module->binary ? SPACE_USER : SPACE_JIT};
    lister->is_jumped_to = xcalloc(function->bytes.size, sizeof *lister->is_jumped_to);
    for (size_t offset = 0; offset < function->bytes.size;)
        offset += add_instruction(lister, offset);
    lister->listing->end = function->start + function->bytes.size;
    link_jumps(lister);
    add_frames(lister);
    free(lister->is_jumped_to);
    free(lister->jumps.items);
    buffer_deinit(&lister->text);
    namer_deinit(&lister->namer);
}

struct error *machine_code_list(struct machine_code *code, struct code_place place,
                                struct frame_table *frames, struct code_listing *listing) {
    struct lister lister = {
        .code = code, .frames = frames, .listing = listing, .namer.options = &code->naming};
    TRY(code_units_read(&code->units, place, &lister.function));
    if (lister.function.machine != EM_X86_64 && lister.function.machine != EM_AARCH64)
        return error_create("its code is neither x86-64 nor aarch64; use perf annotate");
    if (lister.function.bytes.size > LARGEST_FUNCTION)
        return error_create("it is over the limit of 16 MiB; use perf annotate");
    if (!code->disassembler)
        TRY(disassembler_create(&code->disassembler));
    list_function(&lister);
    return NULL;
}
