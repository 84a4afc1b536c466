#include "collapse/symbols/elf/elf_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <link.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <lzma.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "lib/base/alloc.h"
#include "lib/io/files.h"

enum { UNPACK_STEP = 1 << 20, LARGEST_MINI_DEBUG = 1 << 30 };

static void start_libelf(void) {
    elf_version(EV_CURRENT);
}

static struct elf_file *create(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_libelf);
    return xcalloc(1, sizeof(struct elf_file));
}

static struct elf_file *identify(struct elf_file *file) {
    if (!file->elf || elf_kind(file->elf) != ELF_K_ELF) {
        elf_file_close(file);
        return NULL;
    }
    const void *bytes;
    ssize_t size = MEMORY_CHECKED(dwelf_elf_gnu_build_id(file->elf, &bytes));
    if (size > 0)
        file->build_id = build_id_of((struct span){bytes, (size_t)size});
    GElf_Phdr segment;
    for (int i = 0; MEMORY_CHECKED(gelf_getphdr(file->elf, i, &segment)); i++)
        if (segment.p_type == PT_LOAD)
            *VECTOR_PUSH(file->loaded) = segment;
    return file;
}

static void describe_inode(struct elf_file *file, int fd) {
    long generation = 0;
    struct statfs system;
    struct statx times;
    if (ioctl(fd, FS_IOC_GETVERSION, &generation) == 0)
        file->generation = (uint32_t)generation;
    if (fstatfs(fd, &system) == 0)
        file->has_lasting_inode = system.f_type == EXT4_SUPER_MAGIC ||
                                  system.f_type == XFS_SUPER_MAGIC ||
                                  system.f_type == BTRFS_SUPER_MAGIC ||
                                  system.f_type == F2FS_SUPER_MAGIC || system.f_type == TMPFS_MAGIC;
    file->modified_at = file_nanoseconds(file->status.st_mtim.tv_sec, file->status.st_mtim.tv_nsec);
    if (statx(fd, "", AT_EMPTY_PATH, STATX_BTIME, &times) == 0 && (times.stx_mask & STATX_BTIME))
        file->created_at = file_nanoseconds(times.stx_btime.tv_sec, times.stx_btime.tv_nsec);
}

struct elf_file *elf_file_open(const char *path) {
    return elf_file_open_in(NULL, path);
}

struct elf_file *elf_file_open_in(const char *root, const char *path) {
    struct stat status;
    int fd = file_open_regular_in(root, path, &status);
    if (fd < 0)
        return NULL;
    struct elf_file *file = create();
    file->status = status;
    file->path = xasprintf("%s", path);
    file->root = root ? xasprintf("%s", root) : NULL;
    describe_inode(file, fd);
    /* A recording can name thousands of files, so none keeps its descriptor. */
    file->elf = MEMORY_CHECKED(elf_begin(fd, ELF_C_READ_MMAP, NULL));
    file->is_mapped = errno == 0; /* If mmap fails, libelf reads the file instead. */
    if (file->elf)
        MEMORY_CHECKED(elf_cntl(file->elf, ELF_C_FDREAD));
    close(fd);
    return identify(file);
}

struct elf_file *elf_file_from_memory(char *image, size_t size) {
    struct elf_file *file = create();
    file->image = image;
    file->elf = MEMORY_CHECKED(elf_memory(image, size));
    return identify(file);
}

void elf_file_close(struct elf_file *file) {
    if (!file)
        return;
    elf_end(file->elf);
    free(file->loaded.items);
    free(file->path);
    free(file->root);
    free(file->image);
    free(file);
}

struct span elf_file_bytes(const struct elf_file *file) {
    size_t size;
    const char *bytes = MEMORY_CHECKED(elf_rawfile(file->elf, &size));
    return bytes ? (struct span){bytes, size} : SPAN("");
}

Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header) {
    size_t names;
    GElf_Shdr own;
    header = header ? header : &own;
    if (MEMORY_CHECKED(elf_getshdrstrndx(file->elf, &names)) != 0)
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        const char *found = MEMORY_CHECKED(gelf_getshdr(section, header))
                                ? MEMORY_CHECKED(elf_strptr(file->elf, names, header->sh_name))
                                : NULL;
        if (found && header->sh_type != SHT_NOBITS && strcmp(found, name) == 0)
            return section;
    }
    return NULL;
}

struct span elf_file_contents(const struct elf_file *file, const char *name) {
    Elf_Data *data = MEMORY_CHECKED(elf_getdata(elf_file_section(file, name, NULL), NULL));
    return data && data->d_buf ? (struct span){data->d_buf, data->d_size} : SPAN("");
}

bool elf_file_has_code(const struct elf_file *file) {
    for (size_t i = 0; i < file->loaded.count; i++) {
        const GElf_Phdr *segment = &file->loaded.items[i];
        if (segment->p_flags & PF_X)
            return segment->p_filesz * 2 > segment->p_memsz;
    }
    return false;
}

bool elf_file_has_dwarf(const struct elf_file *file) {
    return elf_file_section(file, ".debug_info", NULL) ||
           elf_file_section(file, ".zdebug_info", NULL);
}

bool elf_file_address(const struct elf_file *file, uint64_t offset, uint64_t *address) {
    for (size_t i = 0; i < file->loaded.count; i++) {
        const GElf_Phdr *segment = &file->loaded.items[i];
        if (offset - segment->p_offset < segment->p_filesz) {
            *address = offset - segment->p_offset + segment->p_vaddr;
            return true;
        }
    }
    return false;
}

struct elf_file *elf_file_mini_debug(const struct elf_file *file) {
    struct span packed = elf_file_contents(file, ".gnu_debugdata");
    lzma_stream stream = LZMA_STREAM_INIT;
    if (!packed.size)
        return NULL;
    lzma_ret status = lzma_stream_decoder(&stream, LARGEST_MINI_DEBUG, 0);
    struct buffer image = {0};
    stream.next_in = (const uint8_t *)packed.data;
    stream.avail_in = packed.size;
    while (status == LZMA_OK && image.size < LARGEST_MINI_DEBUG) {
        stream.next_out = (uint8_t *)buffer_reserve(&image, UNPACK_STEP);
        stream.avail_out = UNPACK_STEP;
        status = lzma_code(&stream, LZMA_FINISH);
        image.size = stream.total_out;
    }
    if (status == LZMA_MEM_ERROR)
        out_of_memory();
    lzma_end(&stream);
    return elf_file_from_memory(image.data, status == LZMA_STREAM_END ? image.size : 0);
}

struct elf_file *elf_file_own_vdso(void) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): that is how the kernel passes it. */
    const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);
    if (!header)
        return NULL;
    size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
    return elf_file_from_memory(memcpy(xmalloc(size), header, size), size);
}
