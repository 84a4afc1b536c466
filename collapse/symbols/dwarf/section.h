/* One section of debug information, which may be compressed with zlib or zstd. */
#pragma once

#include "collapse/symbols/elf/elf_file.h"

enum section_packing { SECTION_PLAIN, SECTION_ZLIB, SECTION_ZSTD, SECTION_UNREADABLE };

/* All zeros is a section that does not exist. */
struct section {
    struct span stored;
    enum section_packing packing;
    uint64_t size; /* Once it is unpacked. */
    char *unpacked;
    struct unpacker *unpacker; /* While it is unpacked on a thread of its own. */
    bool is_mapped;            /* The stored bytes are mapped from the file. */
    bool may_use_thread;       /* The user may set this, to unpack a large section sooner. */
};

/*
 * Finds .debug_NAME or .zdebug_NAME. The section borrows from the file. Of several with one name it
 * is the last, as GCC puts type units before the compilation unit in a .dwo.
 */
struct section section_find(const struct elf_file *file, const char *name);
void section_deinit(struct section *section);

/*
 * The contents, which are empty if the packing turns out to be SECTION_UNREADABLE. This makes no
 * call to libelf, so sections of one file can be unpacked side by side.
 */
struct span section_unpack(struct section *section);

/*
 * Starts to unpack a large section on a thread of its own, or returns false. section_unpack then
 * waits for that. Call it at most once, and first.
 */
bool section_start_unpacking(struct section *section);

/*
 * These two are for SECTION_ZLIB, between that start and section_unpack. The first waits for the
 * first SIZE bytes, or all if there are fewer, and gives none if the section is unreadable. The
 * second gives back the memory of bytes that it gave, which then cannot be read again.
 */
struct span section_await(const struct section *section, size_t size);
void section_release(const struct section *section, size_t size);

/* Whether the file's byte order is not this machine's. */
bool section_bytes_are_swapped(const struct elf_file *file);
