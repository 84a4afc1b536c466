/* The text of an instruction, from Capstone, in the syntax that objdump has by default. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/base/error.h"

struct disassembler;

MUST_CHECK struct error *disassembler_create(struct disassembler **disassembler);
void disassembler_destroy(struct disassembler *disassembler);

/* Appends the text, and returns true, if Capstone takes BYTES for just one instruction. */
bool disassembler_format(struct disassembler *disassembler, bool is_aarch64, struct span bytes,
                         uint64_t address, struct buffer *out);
