#include "record/build_ids.h"

#include <elfutils/libdwelf.h>
#include <inttypes.h>
#include <link.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "lib/io/files.h"

/* A process has the same vDSO as this one, unless their addresses differ in width. */
static struct build_id vdso_build_id(uint64_t start) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): getauxval returns addresses as numbers. */
    const char *image = (const char *)getauxval(AT_SYSINFO_EHDR);
    struct build_id id = {0};
    if (!image || (start > UINT32_MAX) != (sizeof image > sizeof(uint32_t)))
        return id;
    const ElfW(Ehdr) *header = (const void *)image;
    const ElfW(Phdr) *segments = (const void *)(image + header->e_phoff);
    for (size_t i = 0; i < header->e_phnum && !id.size; i++)
        if (segments[i].p_type == PT_NOTE)
            id = build_id_in_notes(
                (struct span){image + segments[i].p_offset, segments[i].p_filesz});
    return id;
}

static struct build_id read_build_id(int fd) {
    elf_version(EV_CURRENT);
    Elf *elf = MEMORY_CHECKED(elf_begin(fd, ELF_C_READ, NULL));
    const void *bytes = NULL;
    ssize_t size = elf ? MEMORY_CHECKED(dwelf_elf_gnu_build_id(elf, &bytes)) : 0;
    struct build_id id = build_id_of((struct span){bytes, (size_t)MAX(size, 0)});
    elf_end(elf);
    return id;
}

/* Frees PATH. Returns -1 unless the file has that inode, and that device if it is not 0. */
static int open_matching(char *path, ino_t inode, dev_t device) {
    struct stat status;
    int fd = file_open_regular(path, &status);
    free(path);
    if (fd < 0 || (status.st_ino == inode && (!device || status.st_dev == device)))
        return fd;
    close(fd);
    return -1;
}

static int open_mapped_file(pid_t tid, const struct map_record *map) {
    char *link = xasprintf("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, tid, map->start,
                           map->start + map->size);
    int fd = file_open_regular(link, &(struct stat){0});
    free(link);
    /*
     * Only root may follow that link. Others go by the path, where another file may lie by now. The
     * device is not compared, since stat gives a different one on btrfs and overlayfs.
     */
    if (fd < 0)
        fd =
            open_matching(xasprintf("/proc/%d/root%.*s", tid, SPAN_ARGS(map->path)), map->inode, 0);
    /* The program itself can be reached even after it was deleted. */
    if (fd < 0)
        fd = open_matching(xasprintf("/proc/%d/exe", tid), map->inode,
                           makedev(map->major, map->minor));
    return fd;
}

struct build_id build_ids_find(pid_t tid, const struct map_record *map) {
    if (span_equal(map->path, SPAN("[vdso]")))
        return vdso_build_id(map->start);
    int fd = map->inode ? open_mapped_file(tid, map) : -1;
    if (fd < 0)
        return (struct build_id){0};
    struct build_id id = read_build_id(fd);
    close(fd);
    return id;
}

void build_ids_complete_vdso(struct perf_event_header *record) {
    static const char name[] = "[vdso]";
    struct mmap2_fields *fields = (void *)(record + 1);
    if (record->type == PERF_RECORD_MMAP2 &&
        record->size >= sizeof *record + sizeof *fields + sizeof name &&
        memcmp(fields + 1, name, sizeof name) == 0)
        record->misc |= mmap2_set_build_id(fields, vdso_build_id(fields->start));
}
