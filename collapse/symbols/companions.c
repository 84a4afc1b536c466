#include "collapse/symbols/companions.h"

/* .debug_sup is DWARF 5's link to an alternate file, which has the same checksum in its own. */
struct supplement {
    const char *name;
    struct span checksum;
    bool is_alternate;
};

static struct supplement read_supplement(const struct elf_file *file, struct section *section) {
    *section = section_find(file, "sup");
    struct cursor cursor = {.rest = section_unpack(section)};
    struct supplement supplement = {0};
    cursor_u16(&cursor); /* The version. */
    supplement.is_alternate = cursor_u8(&cursor);
    supplement.name = cursor_c_string(&cursor);
    supplement.checksum = cursor_bytes(&cursor, cursor_uleb(&cursor));
    return cursor.failed ? (struct supplement){0} : supplement;
}

static bool has_checksum(const struct elf_file *file, void *checksum) {
    struct section section;
    struct supplement own = read_supplement(file, &section);
    bool is_equal = own.is_alternate && span_equal(own.checksum, *(struct span *)checksum);
    section_deinit(&section);
    return is_equal;
}

static struct elf_file *find(const struct companion_search *search, struct companion wanted) {
    return search_companion(search->options, search->binary, search->debug, &wanted);
}

struct elf_file *companions_open_alternate(const struct companion_search *search, char **name) {
    const struct elf_file *file = companions_main_file(search);
    struct cursor link = {.rest = elf_file_contents(file, ".gnu_debugaltlink")};
    struct companion wanted = {.kind = COMPANION_ALTERNATE, .name = cursor_c_string(&link)};
    struct section section;
    struct supplement supplement = read_supplement(file, &section);
    if (wanted.name) {
        wanted.build_id = build_id_of(link.rest);
    } else if (!supplement.is_alternate) {
        wanted.name = supplement.name;
        wanted.accept = has_checksum;
        wanted.context = &supplement.checksum;
    }
    *name = wanted.name ? xasprintf("%s", wanted.name) : NULL;
    struct elf_file *alternate = wanted.name ? find(search, wanted) : NULL;
    section_deinit(&section);
    return alternate;
}

static bool take_package(const struct elf_file *elf, void *context) {
    struct package *package = context;
    package_deinit(package);
    package_init(package, elf);
    return package->index_bytes.size;
}

struct elf_file *companions_open_package(const struct companion_search *search,
                                         struct package *package) {
    struct elf_file *elf =
        find(search,
             (struct companion){.kind = COMPANION_DWP, .accept = take_package, .context = package});
    if (!elf)
        package_deinit(package);
    return elf;
}

/* What to look for in a candidate, and where to keep the candidate that has it. */
struct wanted_unit {
    uint64_t id;
    struct dwarf_file *file;
};

static bool take_dwo(const struct elf_file *elf, void *context) {
    const struct wanted_unit *wanted = context;
    dwarf_file_deinit(wanted->file);
    split_file_init(wanted->file, elf);
    return split_file_has_unit(wanted->file, wanted->id);
}

struct elf_file *companions_open_dwo(const struct companion_search *search,
                                     const struct unit *skeleton, struct dwarf_file *file) {
    struct wanted_unit wanted = {.id = skeleton->dwo_id, .file = file};
    struct companion dwo = {
        .kind = COMPANION_DWO,
        .name = unit_string(skeleton, skeleton->root.of[ATTRIBUTE_DWO_NAME]),
        .directory = unit_string(skeleton, skeleton->root.of[ATTRIBUTE_DIRECTORY]),
        .accept = take_dwo,
        .context = &wanted,
    };
    struct elf_file *elf = dwo.name ? find(search, dwo) : NULL;
    if (!elf)
        dwarf_file_deinit(file);
    return elf;
}
