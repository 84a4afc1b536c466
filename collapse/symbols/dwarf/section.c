#include "collapse/symbols/dwarf/section.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "collapse/symbols/dwarf/numbers.h"
#include "collapse/symbols/dwarf/pager.h"
#include "lib/base/alloc.h"

enum {
    COMPRESSION_ZSTD = 2, /* ELFCOMPRESS_ZSTD, which older headers lack. */
    ZLIB_HEADER_SIZE = 2,
    SMALLEST_PAGED_SIZE = 16 << 20,
    LARGEST_RATIO = 1032, /* No deflate stream grows more, and no real file in zstd comes near. */
};

bool section_bytes_are_swapped(const struct elf_file *file) {
    const char *identity = elf_getident(file->elf, NULL);
    return identity &&
           (identity[EI_DATA] == ELFDATA2LSB) != (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
}

static void read_compression_header(struct section *section, const struct elf_file *file) {
    struct cursor cursor = {.rest = section->stored, .swap = section_bytes_are_swapped(file)};
    unsigned word = gelf_getclass(file->elf) == ELFCLASS64 ? 8 : 4;
    uint32_t type = cursor_u32(&cursor);
    cursor_bytes(&cursor, word - sizeof type);
    section->size = cursor_unsigned(&cursor, word);
    cursor_bytes(&cursor, word); /* The alignment. */
    section->stored = cursor.rest;
    section->packing = type == ELFCOMPRESS_ZLIB   ? SECTION_ZLIB
                       : type == COMPRESSION_ZSTD ? SECTION_ZSTD
                                                  : SECTION_UNREADABLE;
}

/* A .zdebug section starts with a word and its size, which is big-endian in any file. */
static void read_zdebug_header(struct section *section) {
    if (!span_eat(&section->stored, SPAN("ZLIB")))
        return;
    struct cursor cursor = {.rest = section->stored,
                            .swap = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__};
    section->size = cursor_u64(&cursor);
    section->stored = cursor.rest;
    section->packing = SECTION_ZLIB;
}

static struct section describe(const struct elf_file *file, const GElf_Shdr *header,
                               bool is_zdebug) {
    size_t file_size = 0;
    const char *image = MEMORY_CHECKED(elf_rawfile(file->elf, &file_size));
    if (!image || header->sh_offset > file_size || header->sh_size > file_size - header->sh_offset)
        return (struct section){.packing = SECTION_UNREADABLE};
    struct section section = {.stored = {image + header->sh_offset, header->sh_size},
                              .size = header->sh_size,
                              .is_mapped = file->is_mapped};
    if (header->sh_flags & SHF_COMPRESSED)
        read_compression_header(&section, file);
    else if (is_zdebug)
        read_zdebug_header(&section);
    if (section.size / LARGEST_RATIO > file_size)
        return (struct section){.packing = SECTION_UNREADABLE};
    return section;
}

struct section section_find(const struct elf_file *file, const char *name) {
    struct section section = {0};
    size_t names;
    if (MEMORY_CHECKED(elf_getshdrstrndx(file->elf, &names)) != 0)
        return section;
    for (Elf_Scn *next = NULL; (next = elf_nextscn(file->elf, next));) {
        GElf_Shdr header;
        if (!MEMORY_CHECKED(gelf_getshdr(next, &header)) || header.sh_type == SHT_NOBITS)
            continue;
        const char *text = MEMORY_CHECKED(elf_strptr(file->elf, names, header.sh_name));
        struct span found = span_of(text ? text : "");
        bool is_zdebug = span_eat(&found, SPAN(".zdebug_"));
        if ((is_zdebug || span_eat(&found, SPAN(".debug_"))) && span_equal(found, span_of(name)))
            section = describe(file, &header, is_zdebug);
    }
    return section;
}

/* The stream must give exactly the stated size. Its checksum is not computed. */
static bool unpack_zlib(const struct section *section) {
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    if (!decompressor)
        out_of_memory();
    struct span stream = cursor_at(section->stored, ZLIB_HEADER_SIZE, false).rest;
    enum libdeflate_result result = libdeflate_deflate_decompress(
        decompressor, stream.data, stream.size, section->unpacked, section->size, NULL);
    libdeflate_free_decompressor(decompressor);
    return result == LIBDEFLATE_SUCCESS;
}

static bool unpack_zstd(const struct section *section) {
    size_t size = ZSTD_decompress(section->unpacked, section->size, section->stored.data,
                                  section->stored.size);
    if (ZSTD_getErrorCode(size) == ZSTD_error_memory_allocation)
        out_of_memory();
    return size == section->size;
}

static bool unpack_here(const struct section *section) {
    return section->packing == SECTION_ZLIB ? unpack_zlib(section) : unpack_zstd(section);
}

struct unpacker {
    struct section section;
    struct pager pager;
    pthread_t thread;
    bool has_thread;
    bool is_whole; /* Once the pager is stopped. */
};

static void *run_unpacker(void *context) {
    struct unpacker *unpacker = context;
    unpacker->is_whole = unpack_here(&unpacker->section);
    pager_stop(&unpacker->pager);
    return NULL;
}

bool section_start_unpacking(struct section *section) {
    if (!section->may_use_thread || section->size < SMALLEST_PAGED_SIZE ||
        (section->packing != SECTION_ZLIB && section->packing != SECTION_ZSTD))
        return false;
    struct unpacker *unpacker = section->unpacker = xmalloc(sizeof *unpacker);
    section->unpacked = xcalloc(section->size, 1);
    *unpacker = (struct unpacker){
        .section = *section,
        .pager = {.output = section->unpacked,
                  .output_size = section->size,
                  .mapped_input = section->is_mapped ? section->stored : SPAN("")},
    };
    pager_start(&unpacker->pager);
    unpacker->has_thread = pthread_create(&unpacker->thread, NULL, run_unpacker, unpacker) == 0;
    if (!unpacker->has_thread)
        run_unpacker(unpacker);
    return true;
}

struct span section_await(const struct section *section, size_t size) {
    struct unpacker *unpacker = section->unpacker;
    if (pager_await(&unpacker->pager, size))
        return (struct span){section->unpacked, size};
    return (struct span){section->unpacked, unpacker->is_whole ? MIN(size, section->size) : 0};
}

void section_release(const struct section *section, size_t size) {
    pager_release(&section->unpacker->pager, size);
}

static void join_unpacker(struct section *section) {
    struct unpacker *unpacker = section->unpacker;
    if (!unpacker)
        return;
    if (unpacker->has_thread)
        pthread_join(unpacker->thread, NULL);
    pager_deinit(&unpacker->pager);
    if (!unpacker->is_whole)
        section->packing = SECTION_UNREADABLE;
    free(unpacker);
    section->unpacker = NULL;
}

struct span section_unpack(struct section *section) {
    if (!section->size || section->packing == SECTION_UNREADABLE)
        return SPAN("");
    if (section->packing == SECTION_PLAIN)
        return section->stored;
    if (!section->unpacked && !section_start_unpacking(section)) {
        section->unpacked = xreallocarray(NULL, section->size, 1);
        if (!unpack_here(section))
            section->packing = SECTION_UNREADABLE;
    }
    join_unpacker(section);
    return section->packing == SECTION_UNREADABLE ? SPAN("")
                                                  : (struct span){section->unpacked, section->size};
}

void section_deinit(struct section *section) {
    join_unpacker(section);
    free(section->unpacked);
    *section = (struct section){0};
}
