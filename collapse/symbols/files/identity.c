#include "collapse/symbols/files/identity.h"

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

bool provenance_predates_contents(const struct provenance *provenance,
                                  const struct elf_file *file) {
    return provenance->written_at && file->modified_at > provenance->written_at;
}

bool provenance_predates_file(const struct provenance *provenance, const struct elf_file *file) {
    return provenance_predates_contents(provenance, file) ||
           (provenance->written_at && file->created_at > provenance->written_at);
}
