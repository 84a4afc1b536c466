/* One open ELF file. */
#pragma once

#include <gelf.h>
#include <sys/stat.h>

#include "lib/base/alloc.h"
#include "lib/formats/build_id.h"

struct elf_file {
    Elf *elf;
    char *path;  /* NULL for an image in memory. */
    char *root;  /* Of the container that the path is in, or NULL. */
    char *image; /* Owned. */
    bool is_mapped;
    struct build_id build_id;
    VECTOR(GElf_Phdr) loaded; /* The segments that are loaded into memory. */
    struct stat status;
    uint32_t generation;    /* Of the inode, or 0 if the file system does not tell. */
    bool has_lasting_inode; /* The file system keeps inode numbers on its own medium. */
    int64_t modified_at;    /* In nanoseconds since 1970. */
    int64_t created_at;     /* The same, or 0 if the file system does not tell. */
    uint64_t question;      /* Which search found the file; see symbol_question. */
};

/* These return NULL for what is not ELF. The third takes over IMAGE, which came from malloc. */
struct elf_file *elf_file_open(const char *path);
struct elf_file *elf_file_open_in(const char *root, const char *path); /* ROOT may be NULL. */
struct elf_file *elf_file_from_memory(char *image, size_t size);
void elf_file_close(struct elf_file *file);

/* The whole file. */
struct span elf_file_bytes(const struct elf_file *file);

/* NULL if there is no such section, or if it has no contents in this file. HEADER may be NULL. */
Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header);
struct span elf_file_contents(const struct elf_file *file, const char *name);

/* Whether the file holds machine code. A separate debug file does not. */
bool elf_file_has_code(const struct elf_file *file);
bool elf_file_has_dwarf(const struct elf_file *file);

/* Turns an offset in the file into the address that symbols and DWARF use. */
bool elf_file_address(const struct elf_file *file, uint64_t offset, uint64_t *address);

/* The symbols that Fedora keeps compressed in a stripped file, or NULL. */
struct elf_file *elf_file_mini_debug(const struct elf_file *file);

/* This process's own vDSO, or NULL. */
struct elf_file *elf_file_own_vdso(void);
