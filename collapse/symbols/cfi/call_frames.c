#include "collapse/symbols/cfi/call_frames.h"

#include <dwarf.h>
#include <stdlib.h>

#include "collapse/symbols/dwarf/numbers.h"
#include "collapse/symbols/dwarf/section.h"
#include "lib/base/buffer.h"

enum { TABLE_ENTRY_SIZE = 8 };

void call_frames_deinit(struct call_frames *frames) {
    free(frames->is_checked);
    dwarf_cfi_end(frames->eh_frame);
    dwarf_end(frames->debug_frame);
    elf_file_close(frames->debug_image);
}

static struct span file_bytes(const struct elf_file *file, uint64_t offset, uint64_t size) {
    struct span image = SPAN("");
    const char *data = MEMORY_CHECKED(elf_rawfile(file->elf, &image.size));
    image.data = data ? data : image.data;
    return span_head(cursor_at(image, offset, false).rest, size);
}

static uint64_t read_relative(struct cursor *cursor, uint64_t base) {
    return base + (uint64_t)(int32_t)cursor_u32(cursor);
}

/*
 * Reads .eh_frame_hdr, and gives the address of .eh_frame. Returns false unless it is in the form
 * that all linkers write.
 */
static bool read_search_table(struct call_frames *frames, struct cursor header,
                              uint64_t *eh_address) {
    uint8_t version = cursor_u8(&header), pointer = cursor_u8(&header);
    uint8_t count = cursor_u8(&header), entries = cursor_u8(&header);
    *eh_address = read_relative(&header, frames->table_base + 4);
    if (version != 1 || pointer != (DW_EH_PE_pcrel | DW_EH_PE_sdata4))
        return false;
    if (count == DW_EH_PE_omit)
        return true;
    frames->search_table = cursor_part(&header, (uint64_t)cursor_u32(&header) * TABLE_ENTRY_SIZE);
    return count == DW_EH_PE_udata4 && entries == (DW_EH_PE_datarel | DW_EH_PE_sdata4) &&
           !header.failed;
}

static bool locate_by_segment(struct call_frames *frames, const struct elf_file *file) {
    GElf_Phdr segment;
    for (int i = 0; MEMORY_CHECKED(gelf_getphdr(file->elf, i, &segment)); i++) {
        if (segment.p_type != PT_GNU_EH_FRAME)
            continue;
        struct cursor header = {.rest = file_bytes(file, segment.p_offset, segment.p_filesz),
                                .swap = section_bytes_are_swapped(file)};
        frames->table_base = segment.p_vaddr;
        bool is_known = read_search_table(frames, header, &frames->eh_address);
        frames->eh_section.bytes =
            file_bytes(file, frames->eh_address - segment.p_vaddr + segment.p_offset, UINT64_MAX);
        return is_known;
    }
    return false;
}

/* Finds the bytes that libdw will use: those of the sections, or else of the segment. */
bool call_frames_locate(struct call_frames *frames, const struct elf_file *file) {
    frames->eh_section.is_eh_frame = true;
    frames->eh_section.identity = (const unsigned char *)elf_getident(file->elf, NULL);
    size_t names;
    GElf_Shdr section, table = {0};
    if (MEMORY_CHECKED(elf_getshdrstrndx(file->elf, &names)) != 0)
        return false;
    for (Elf_Scn *next = NULL; (next = elf_nextscn(file->elf, next));) {
        const char *name = MEMORY_CHECKED(gelf_getshdr(next, &section))
                               ? MEMORY_CHECKED(elf_strptr(file->elf, names, section.sh_name))
                               : NULL;
        if (name && strcmp(name, ".eh_frame_hdr") == 0)
            table = section;
        if (!name || strcmp(name, ".eh_frame") != 0)
            continue;
        struct cursor header = {.rest = file_bytes(file, table.sh_offset, table.sh_size),
                                .swap = section_bytes_are_swapped(file)};
        uint64_t unused;
        frames->table_base = table.sh_addr;
        frames->eh_address = section.sh_addr;
        frames->eh_section.bytes = file_bytes(file, section.sh_offset, section.sh_size);
        return !table.sh_size ||
               (table.sh_type != SHT_NOBITS && header.rest.size == table.sh_size &&
                read_search_table(frames, header, &unused));
    }
    return locate_by_segment(frames, file);
}

static void read_eh_frame(struct call_frames *frames, const struct elf_file *file) {
    frames->has_read_eh_frame = true;
    if (call_frames_locate(frames, file) &&
        (frames->search_table.rest.size || frame_check_all(&frames->eh_section)))
        frames->eh_frame = MEMORY_CHECKED(dwarf_getcfi_elf(file->elf));
}

/* Column 0 is the address of the function, and column 1 that of its description. */
static uint64_t table_cell(const struct call_frames *frames, size_t row, size_t column) {
    struct cursor cursor = frames->search_table;
    cursor_bytes(&cursor, row * TABLE_ENTRY_SIZE + column * sizeof(uint32_t));
    return read_relative(&cursor, frames->table_base);
}

static bool check_row(struct call_frames *frames, size_t row) {
    if (!frames->is_checked)
        frames->is_checked =
            xcalloc(frames->search_table.rest.size / TABLE_ENTRY_SIZE, sizeof(bool));
    if (!frames->is_checked[row])
        frames->is_checked[row] = frame_check_function(
            &frames->eh_section, table_cell(frames, row, 1) - frames->eh_address);
    return frames->is_checked[row];
}

/* This stops at the first row that fits, as libdw does even if the table is out of order. */
static bool check_address(struct call_frames *frames, uint64_t address) {
    size_t count = frames->search_table.rest.size / TABLE_ENTRY_SIZE;
    for (size_t low = 0, high = count; low < high;) {
        size_t middle = (low + high) / 2;
        if (address < table_cell(frames, middle, 0))
            high = middle;
        else if ((low = middle + 1) == count || address < table_cell(frames, low, 0))
            return check_row(frames, middle);
    }
    return count == 0;
}

/* Appends numbers in the order of bytes of a file. SIZES has a digit for each of them. */
static void add_numbers(struct buffer *image, const GElf_Ehdr *model, const char *sizes,
                        const uint64_t *numbers) {
    for (; *sizes; sizes++, numbers++)
        for (int i = 0, size = *sizes - '0'; i < size; i++) {
            int byte = model->e_ident[EI_DATA] == ELFDATA2LSB ? i : size - 1 - i;
            buffer_add_char(image, (char)(*numbers >> 8 * byte));
        }
}

/* An ELF file for the same machine as MODEL, with only .debug_frame and the section names. */
static struct elf_file *wrap_debug_frame(const GElf_Ehdr *model, struct span contents) {
    static const char NAMES[] = "\0.debug_frame\0.shstrtab";
    bool is_wide = model->e_ident[EI_CLASS] == ELFCLASS64;
    uint64_t header = is_wide ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr);
    uint64_t row = is_wide ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr), names = header + 3 * row;
    const uint64_t sections[][10] = {
        {0},
        {1, SHT_PROGBITS, 0, 0, names + sizeof NAMES, contents.size, 0, 0, 1, 0},
        {sizeof ".debug_frame" + 1, SHT_STRTAB, 0, 0, names, sizeof NAMES, 0, 0, 1, 0},
    };
    struct buffer image = {0};
    buffer_add(&image, (struct span){(const char *)model->e_ident, EI_NIDENT});
    add_numbers(&image, model, is_wide ? "2248884222222" : "2244444222222",
                (uint64_t[]){model->e_type, model->e_machine, EV_CURRENT, 0, 0, header,
                             model->e_flags, header, 0, 0, row, 3, 2});
    for (size_t i = 0; i < ARRAY_SIZE(sections); i++)
        add_numbers(&image, model, is_wide ? "4488884488" : "4444444444", sections[i]);
    buffer_add(&image, (struct span){NAMES, sizeof NAMES});
    buffer_add(&image, contents);
    return elf_file_from_memory(image.data, image.size);
}

static void read_debug_frame(struct call_frames *frames, const struct elf_file *file) {
    frames->has_read_debug_frame = true;
    GElf_Ehdr header;
    struct section stored = section_find(file, "frame");
    struct frame_section section = {.bytes = section_unpack(&stored), .identity = header.e_ident};
    if (section.bytes.size && gelf_getehdr(file->elf, &header) && frame_check_all(&section))
        frames->debug_image = wrap_debug_frame(&header, section.bytes);
    section_deinit(&stored);
    if (frames->debug_image)
        frames->debug_frame =
            MEMORY_CHECKED(dwarf_begin_elf(frames->debug_image->elf, DWARF_C_READ, NULL));
    if (frames->debug_frame)
        dwarf_new_oom_handler(frames->debug_frame, out_of_memory);
}

Dwarf_Frame *call_frames_find(struct call_frames *frames, const struct elf_file *binary,
                              const struct elf_file *debug, uint64_t address) {
    Dwarf_Frame *frame;
    if (!frames->has_read_eh_frame)
        read_eh_frame(frames, binary);
    if (frames->eh_frame && check_address(frames, address) &&
        MEMORY_CHECKED(dwarf_cfi_addrframe(frames->eh_frame, address, &frame)) == 0)
        return frame;
    if (!frames->has_read_debug_frame)
        read_debug_frame(frames, debug);
    Dwarf_CFI *table = MEMORY_CHECKED(dwarf_getcfi(frames->debug_frame));
    return MEMORY_CHECKED(dwarf_cfi_addrframe(table, address, &frame)) == 0 ? frame : NULL;
}
