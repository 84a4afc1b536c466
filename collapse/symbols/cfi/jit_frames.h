/* The rules for unwinding from generated code, for which a jitdump has an .eh_frame of its own. */
#pragma once

#include "collapse/symbols/cfi/call_frames.h"

/* It holds one .eh_frame at a time, and all zeros holds none. One thread at a time. */
struct jit_frames {
    const char *source;
    struct elf_file *image;
    struct call_frames frames;
};

void jit_frames_deinit(struct jit_frames *frames);

/*
 * The rules at OFFSET in code of CODE_SIZE bytes for a 64-bit ELF MACHINE, or NULL. EH_FRAME has
 * this machine's byte order. The caller frees the result before the next call.
 */
Dwarf_Frame *jit_frames_find(struct jit_frames *frames, uint16_t machine, struct span eh_frame,
                             uint32_t code_size, uint32_t offset);
