#include "collapse/symbols/cfi/jit_frames.h"

#include <stddef.h>

#include "lib/base/buffer.h"

/* Its addresses are relative, and count as if it followed its code at the next multiple of 8. */
static const uint64_t EH_FRAME_AT = UINT64_C(1) << 40;

#define NAMES "\0.eh_frame\0.shstrtab"

struct image_head {
    Elf64_Ehdr file;
    Elf64_Shdr sections[3];
    char names[sizeof NAMES];
};

/* libdw reads only ELF files, so this makes one with nothing else in it. */
static struct elf_file *wrap(uint16_t machine, struct span eh_frame) {
    const struct image_head head = {
        .file = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64,
                             BYTE_ORDER == LITTLE_ENDIAN ? ELFDATA2LSB : ELFDATA2MSB, EV_CURRENT},
                 .e_type = ET_DYN,
                 .e_machine = machine,
                 .e_version = EV_CURRENT,
                 .e_shoff = offsetof(struct image_head, sections),
                 .e_ehsize = sizeof head.file,
                 .e_shentsize = sizeof *head.sections,
                 .e_shnum = 3,
                 .e_shstrndx = 2},
        .sections[1] = {.sh_name = 1,
                        .sh_type = SHT_PROGBITS,
                        .sh_addr = EH_FRAME_AT,
                        .sh_offset = sizeof head,
                        .sh_size = eh_frame.size},
        .sections[2] = {.sh_name = sizeof ".eh_frame" + 1,
                        .sh_type = SHT_STRTAB,
                        .sh_offset = offsetof(struct image_head, names),
                        .sh_size = sizeof head.names},
        .names = NAMES,
    };
    struct buffer image = {0};
    buffer_add(&image, (struct span){(const char *)&head, sizeof head});
    buffer_add(&image, eh_frame);
    return elf_file_from_memory(image.data, image.size);
}

void jit_frames_deinit(struct jit_frames *frames) {
    call_frames_deinit(&frames->frames);
    elf_file_close(frames->image);
}

Dwarf_Frame *jit_frames_find(struct jit_frames *frames, uint16_t machine, struct span eh_frame,
                             uint32_t code_size, uint32_t offset) {
    if (frames->source != eh_frame.data) {
        jit_frames_deinit(frames);
        *frames = (struct jit_frames){.source = eh_frame.data, .image = wrap(machine, eh_frame)};
    }
    uint64_t code_at = EH_FRAME_AT - ((uint64_t)code_size + 7) / 8 * 8;
    return frames->image
               ? call_frames_find(&frames->frames, frames->image, frames->image, code_at + offset)
               : NULL;
}
