#include "collapse/symbols/files/identity.h"

#include <sys/sysmacros.h>

/* overlayfs may put the number of a layer in the highest bits of an inode number. */
static const uint64_t INODE_BITS = (1ULL << 48) - 1;

const char *absence_name(enum absence absence) {
    static const char *const names[ABSENCE_COUNT] = {
        [ABSENCE_NOT_FOUND] = "not found",
        [ABSENCE_UNREADABLE] = "unreadable",
        [ABSENCE_REBUILT] = "rebuilt",
        [ABSENCE_ANOTHER_BUILD] = "another build ran",
        [ABSENCE_ANOTHER_FILE] = "another file ran",
        [ABSENCE_SEVERAL_BUILDS] = "several builds ran",
        [ABSENCE_STRIPPED] = "stripped",
    };
    return names[absence];
}

/* The device is not compared. On btrfs and overlayfs, stat and the kernel's records disagree. */
bool identity_has_inode_of(const struct identity *identity, const struct elf_file *file) {
    return identity->inode && !((identity->inode ^ file->status.st_ino) & INODE_BITS) &&
           (!identity->generation || !file->generation || identity->generation == file->generation);
}

bool identity_excludes(const struct identity *identity, const struct provenance *provenance,
                       const struct elf_file *file) {
    bool comparable = identity->device == file->status.st_dev ||
                      (provenance->is_this_machine && file->has_lasting_inode);
    return identity->inode && comparable && !identity_has_inode_of(identity, file);
}

void identity_add_code(struct identity *identity, uint64_t offset, uint64_t size) {
    identity->code_start = identity->code_end ? MIN(identity->code_start, offset) : offset;
    identity->code_end = MAX(identity->code_end, offset + size);
}

static bool is_mapped_as(const struct identity *identity, uint64_t start, uint64_t end) {
    for (uint64_t page = 4 << 10; page <= 64 << 10; page *= 4)
        if (identity->code_start == start / page * page &&
            identity->code_end == (end + page - 1) / page * page)
            return true;
    return false;
}

/* The file systems of containers have no disk of their own, and so have the major number 0. */
bool identity_may_be_contained(const struct identity *identity) {
    return identity->device && !major(identity->device);
}

bool identity_has_other_layout(const struct identity *identity, const struct elf_file *file) {
    if (!identity_may_be_contained(identity) || !identity->code_end || !file->loaded.count ||
        identity_has_inode_of(identity, file))
        return false;
    uint64_t start = UINT64_MAX, end = 0;
    const GElf_Phdr *first = file->loaded.items, *last = &VECTOR_LAST(file->loaded);
    for (const GElf_Phdr *segment = first; segment <= last; segment++) {
        if (!(segment->p_flags & PF_X))
            continue;
        start = MIN(start, segment->p_offset);
        end = MAX(end, segment->p_offset + segment->p_filesz);
    }
    /* A loader begins by mapping room for all segments, with the rights of the first. */
    return !is_mapped_as(identity, start, end) &&
           !is_mapped_as(identity, first->p_offset,
                         first->p_offset + last->p_vaddr + last->p_memsz - first->p_vaddr);
}

bool provenance_predates_contents(const struct provenance *provenance,
                                  const struct elf_file *file) {
    return provenance->written_at && file->modified_at > provenance->written_at;
}

bool provenance_predates_file(const struct provenance *provenance, const struct elf_file *file) {
    return provenance_predates_contents(provenance, file) ||
           (provenance->written_at && file->created_at > provenance->written_at);
}
