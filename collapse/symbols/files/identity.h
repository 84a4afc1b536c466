/* What a profile says about a file that ran, and whether a file at hand can be that one. */
#pragma once

#include "collapse/symbols/elf/elf_file.h"

/* Members that the profile does not know are 0. */
struct identity {
    const char *path;
    struct build_id build_id; /* Taken as the file was mapped, so it is certain. */
    uint64_t device;
    uint64_t inode;
    uint32_t generation;
    uint64_t code_start; /* The stretch of the file that was mapped to be run. */
    uint64_t code_end;
    bool deleted;
    bool is_main; /* The program itself, which --binary replaces. */
};

/* When and where a profile was made. */
struct provenance {
    int64_t written_at;   /* In nanoseconds since 1970, or 0 if that is not known. */
    bool is_this_kernel;  /* The kernel that this program runs on. */
    bool is_this_machine; /* That kernel and this host name, so inode numbers can be compared. */
};

/* Why a file gives no names. */
enum absence {
    ABSENCE_NOT_FOUND,
    ABSENCE_UNREADABLE,
    ABSENCE_REBUILT,       /* The file at its path is newer than the profile. */
    ABSENCE_ANOTHER_BUILD, /* The file at its path has another build id. */
    ABSENCE_ANOTHER_FILE,  /* The file at its path has another inode. */
    ABSENCE_SEVERAL_BUILDS,
    ABSENCE_STRIPPED,
    ABSENCE_COUNT,
};

/* The words for users. */
const char *absence_name(enum absence absence);

/* Whether FILE has the recorded inode. False if none was recorded. */
bool identity_has_inode_of(const struct identity *identity, const struct elf_file *file);

/* Whether the inode numbers prove that FILE is not the one that ran. */
bool identity_excludes(const struct identity *identity, const struct provenance *provenance,
                       const struct elf_file *file);

void identity_add_code(struct identity *identity, uint64_t offset, uint64_t size);
bool identity_may_be_contained(const struct identity *identity);

/*
 * Whether the file that ran may have been in a container, and had its code elsewhere than FILE has.
 * Unlike an inode number, this shows on any machine.
 */
bool identity_has_other_layout(const struct identity *identity, const struct elf_file *file);

/* Whether FILE's contents were changed after the profile was written. */
bool provenance_predates_contents(const struct provenance *provenance, const struct elf_file *file);

/* Whether FILE was changed or created after the profile was written. */
bool provenance_predates_file(const struct provenance *provenance, const struct elf_file *file);
