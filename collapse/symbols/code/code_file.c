#include "collapse/symbols/code/code_file.h"

#include <stdlib.h>
#include <unistd.h>

#include "collapse/symbols/dwarf/numbers.h"
#include "collapse/symbols/dwarf/section.h"
#include "lib/io/files.h"

/* Both count from the table's base. */
struct table_row {
    int32_t function;
    int32_t entry;
};

static const char *const PLT_SECTIONS[] = {".plt", ".plt.sec", ".plt.got", ".iplt"};
static const struct frame_change NO_FRAME = {.state = RECORD_ABSENT};

/* How many instructions may come between setting the frame pointer and the rule that says so. */
enum { LONGEST_PROLOGUE = 4 };

/* See the node.data rows of `make bench`. */
enum { ROWS_IN_STRETCH = 4, BYTES_AHEAD = 1024, LARGE_FILE = 16 << 20 };

/* Reads the entry at OFFSET, if it is a function's and has the bounds that compilers write. */
static bool read_function(const struct code_file *file, uint64_t offset, Dwarf_Off *next,
                          struct frame_program *program, uint64_t *start, uint64_t *size) {
    const struct frame_section *section = &file->frames.eh_section;
    Dwarf_CFI_Entry entry;
    if (frame_entry_read(section, offset, next, &entry) != 0 || dwarf_cfi_cie_p(&entry) ||
        !frame_program_init(program, section, &entry.fde) || program->address_size != 4 ||
        program->common_size > 1024 || program->own.failed)
        return false;
    *start = file->frames.eh_address + (uint64_t)(program->bounds.rest.data - section->bytes.data);
    *start += (uint64_t)(int32_t)cursor_u32(&program->bounds);
    *size = cursor_u32(&program->bounds);
    return true;
}

static int compare_rows(const void *a, const void *b) {
    const struct table_row *left = a, *right = b;
    return (left->function > right->function) - (left->function < right->function);
}

/* A static program may have no search table. */
static void make_table(struct code_file *file) {
    uint64_t base = file->frames.table_base = file->frames.eh_address, start, size;
    struct frame_program program;
    for (Dwarf_Off offset = 0, next = 0;; offset = next) {
        if (read_function(file, offset, &next, &program, &start, &size) && size)
            *VECTOR_PUSH(file->own_table) =
                (struct table_row){(int32_t)(start - base), (int32_t)offset};
        if (next <= offset)
            break;
    }
    struct table_row *rows = VECTOR_RESERVE(file->own_table, 0);
    qsort(rows, file->own_table.count, sizeof *rows, compare_rows);
    file->table = (struct span){(const char *)rows, file->own_table.count * sizeof *rows};
}

static void find_dynamic_symbols(struct code_file *file) {
    GElf_Shdr header = {0};
    file->symbols =
        MEMORY_CHECKED(elf_getdata(elf_file_section(file->elf, ".dynsym", &header), NULL));
    file->strings = MEMORY_CHECKED(elf_getdata(elf_getscn(file->elf->elf, header.sh_link), NULL));
    if (!file->strings || !file->strings->d_buf ||
        span_last((struct span){file->strings->d_buf, file->strings->d_size}))
        file->symbols = NULL;
    file->hash_table = elf_file_contents(file->elf, ".gnu.hash");
}

struct code_file *code_file_create(struct elf_file *elf) {
    GElf_Ehdr header;
    if (!elf || !elf_file_has_code(elf) || !gelf_getehdr(elf->elf, &header) ||
        (header.e_machine != EM_X86_64 && header.e_machine != EM_AARCH64) ||
        header.e_ident[EI_CLASS] != ELFCLASS64 || section_bytes_are_swapped(elf)) {
        elf_file_close(elf);
        return NULL;
    }
    struct code_file *file = xcalloc(1, sizeof *file);
    file->elf = elf;
    file->fd = -1;
    file->is_aarch64 = header.e_machine == EM_AARCH64;
    if (call_frames_locate(&file->frames, elf)) {
        file->table = file->frames.search_table.rest;
        if (!file->table.size)
            make_table(file);
    }
    for (size_t i = 0; i < ARRAY_SIZE(PLT_SECTIONS); i++)
        if (!elf_file_section(elf, PLT_SECTIONS[i], &file->plt_sections[i]))
            file->plt_sections[i].sh_size = 0;
    find_dynamic_symbols(file);
    return file;
}

void code_file_destroy(struct code_file *file) {
    if (!file)
        return;
    if (file->fd >= 0)
        close(file->fd);
    buffer_deinit(&file->copy);
    elf_file_close(file->elf);
    free(file->slot_functions);
    free(file->directory);
    arena_deinit(&file->memory);
    free(file->own_table.items);
    free(file->slots.items);
    free(file->functions);
    free(file->changes.items);
    free(file->edges.items);
    free(file);
}

void code_file_save_memory(struct code_file *file) {
    const struct elf_file *elf = file->elf;
    struct stat status;
    int fd = elf->path && elf->status.st_size > LARGE_FILE
                 ? file_open_regular_in(elf->root, elf->path, &status)
                 : -1;
    if (fd >= 0 && status.st_dev == elf->status.st_dev && status.st_ino == elf->status.st_ino)
        file->fd = fd;
    else if (fd >= 0)
        close(fd);
}

static const GElf_Phdr *segment_at(const struct code_file *file, uint64_t address) {
    for (size_t i = 0; i < file->elf->loaded.count; i++) {
        const GElf_Phdr *segment = &file->elf->loaded.items[i];
        if (address - segment->p_vaddr < segment->p_filesz && (segment->p_flags & PF_X))
            return segment;
    }
    return NULL;
}

uint64_t code_file_offset(const struct code_file *file, uint64_t address) {
    const GElf_Phdr *segment = segment_at(file, address);
    return segment ? address - segment->p_vaddr + segment->p_offset : UINT64_MAX;
}

static struct span mapped_code(const struct code_file *file, uint64_t address) {
    return cursor_at(elf_file_bytes(file->elf), code_file_offset(file, address), false).rest;
}

/* It lasts until the next one is made. */
static struct instruction_reader reader_of(struct code_file *file, uint64_t start, uint64_t end) {
    struct span code = span_head(mapped_code(file, start), end - start);
    if (file->fd >= 0 && code.size &&
        pread(file->fd, buffer_reserve(&file->copy, code.size), code.size,
              (off_t)code_file_offset(file, start)) == (ssize_t)code.size)
        code.data = file->copy.data;
    return (struct instruction_reader){
        .is_aarch64 = file->is_aarch64, .code = code, .address = start};
}

static void *keep(struct code_file *file, const void *bytes, size_t size) {
    return size ? memcpy(arena_alloc(&file->memory, size), bytes, size) : NULL;
}

static int compare_slots(const void *a, const void *b) {
    const struct plt_slot *left = a, *right = b;
    return (left->start > right->start) - (left->start < right->start);
}

static int compare_with_slot(const void *key, const void *item) {
    const struct plt_slot *slot = item;
    uint64_t address = *(const uint64_t *)key;
    return address < slot->start ? -1 : address - slot->start >= slot->size;
}

static struct code_function *find_slot(struct code_file *file, uint64_t address) {
    if (!file->slot_functions) {
        elf_plt_read(&file->slots, file->elf);
        qsort(VECTOR_RESERVE(file->slots, 0), file->slots.count, sizeof(struct plt_slot),
              compare_slots);
        file->slot_functions = xcalloc(file->slots.count, sizeof(struct code_function *));
    }
    const struct plt_slot *slot =
        bsearch(&address, file->slots.items, file->slots.count, sizeof *slot, compare_with_slot);
    if (!slot)
        return NULL;
    struct code_function **known = &file->slot_functions[slot - file->slots.items];
    struct code_function function = {.file = file,
                                     .start = slot->start,
                                     .end = slot->start + slot->size,
                                     .slot = slot,
                                     .changes = &NO_FRAME,
                                     .change_count = 1,
                                     .is_decoded = true};
    return *known ? *known : (*known = keep(file, &function, sizeof function));
}

static size_t row_count(const struct code_file *file) {
    return file->table.size / sizeof(struct table_row);
}

static struct table_row row_at(const struct code_file *file, size_t at) {
    struct table_row row;
    memcpy(&row, file->table.data + at * sizeof row, sizeof row);
    return row;
}

/* Where the function in a row starts. Beyond the last row it is the highest address. */
static uint64_t row_start(const struct code_file *file, size_t at) {
    return at < row_count(file) ? file->frames.table_base + (uint64_t)row_at(file, at).function
                                : UINT64_MAX;
}

/* A search through the whole table of a large program would mostly wait for memory. */
static void make_directory(struct code_file *file) {
    size_t count = row_count(file), stretches = count / ROWS_IN_STRETCH + 1;
    uint64_t first = row_start(file, 0), extent = row_start(file, count - 1) - first;
    while (file->stretch_bits < 63 && extent >> file->stretch_bits >= stretches)
        file->stretch_bits++;
    file->functions = xcalloc(count, sizeof(struct code_function *));
    file->directory = xcalloc(stretches + 1, sizeof *file->directory);
    for (size_t row = 0; row < count; row++)
        file->directory[MIN((row_start(file, row) - first) >> file->stretch_bits, stretches - 1) +
                        1]++;
    for (size_t i = 0; i < stretches; i++)
        file->directory[i + 1] += file->directory[i];
}

static size_t stretch_of(const struct code_file *file, uint64_t address) {
    return MIN((address - row_start(file, 0)) >> file->stretch_bits,
               row_count(file) / ROWS_IN_STRETCH);
}

/* The last row that starts at or before ADDRESS. The first row must be such. */
static size_t find_row(struct code_file *file, uint64_t address) {
    if (!file->directory)
        make_directory(file);
    size_t stretch = stretch_of(file, address), at = MAX(file->directory[stretch], 1) - 1;
    for (size_t count = file->directory[stretch + 1] - at; count > 1; count -= count / 2)
        at += row_start(file, at + count / 2) <= address ? count / 2 : 0;
    return at;
}

/* A function whose entry is damaged holds no address. */
static struct code_function *add_function(struct code_file *file, size_t row) {
    struct code_function function = {.file = file};
    struct frame_program program;
    uint64_t size, entry = file->frames.table_base + (uint64_t)row_at(file, row).entry;
    if (read_function(file, entry - file->frames.eh_address, &(Dwarf_Off){0}, &program,
                      &function.start, &size) &&
        function.start == row_start(file, row)) {
        function.end = MIN(function.start + size, row_start(file, row + 1));
        file->changes.count = 0;
        frame_states_read(&file->changes, program, file->is_aarch64);
        function.change_count = file->changes.count;
        function.changes =
            keep(file, file->changes.items, file->changes.count * sizeof *function.changes);
    }
    return keep(file, &function, sizeof function);
}

bool code_file_is_plt(const struct code_file *file, uint64_t address) {
    for (size_t i = 0; i < ARRAY_SIZE(PLT_SECTIONS); i++)
        if (address - file->plt_sections[i].sh_addr < file->plt_sections[i].sh_size)
            return true;
    return false;
}

struct code_function *code_file_function(struct code_file *file, uint64_t address) {
    if (code_file_is_plt(file, address))
        return find_slot(file, address);
    if (!row_count(file) || address < row_start(file, 0))
        return NULL;
    size_t row = find_row(file, address);
    struct code_function **known = &file->functions[row];
    if (!*known)
        *known = add_function(file, row);
    return address >= (*known)->start && address < (*known)->end ? *known : NULL;
}

void code_file_prefetch_code(const struct code_file *file, uint64_t address) {
    prefetch(mapped_code(file, address).data);
}

void code_file_prefetch_function(struct code_file *file, uint64_t address, int step) {
    if (!file->directory)
        return;
    const uint32_t *first = &file->directory[stretch_of(file, address)];
    if (step == 0) {
        prefetch(first);
    } else if (step == 1) {
        prefetch(file->table.data + *first * sizeof(struct table_row));
        prefetch(file->functions + *first);
    } else {
        size_t row = find_row(file, address);
        const struct code_function *function = file->functions[row];
        uint64_t entry = file->frames.table_base + (uint64_t)row_at(file, row).entry;
        prefetch(function ? (const void *)function
                          : cursor_at(file->frames.eh_section.bytes,
                                      entry - file->frames.eh_address, false)
                                .rest.data);
    }
}

/* The target of the direct call that returns to ADDRESS, or 0. */
static uint64_t target_before(struct code_file *file, uint64_t address) {
    struct instruction_reader reader =
        reader_of(file, address - (file->is_aarch64 ? 4 : 5), address);
    struct instruction call;
    bool may_be_call = file->is_aarch64 || span_starts(reader.code, SPAN("\xe8"));
    return may_be_call && instruction_read(&reader, &call) && call.kind == INSTRUCTION_CALL
               ? call.target
               : 0;
}

struct code_function *code_file_called_before(struct code_file *file, uint64_t address) {
    uint64_t target = target_before(file, address);
    /* The end of a longer instruction may look like a call, but hardly like one to a function. */
    struct code_function *function = target ? code_file_function(file, target) : NULL;
    return function && function->start == target ? function : NULL;
}

bool code_file_calls_plt_before(struct code_file *file, uint64_t address) {
    return code_file_is_plt(file, target_before(file, address));
}

/* The symbols from *FIRST up to *END may have NAME. Without a hash table, all may. */
static void narrow_by_hash(struct span table, const char *name, uint32_t *first, uint32_t *end) {
    struct cursor cursor = {.rest = table};
    uint32_t buckets = cursor_u32(&cursor), unhashed = cursor_u32(&cursor), hash = 5381;
    uint32_t filter_words = cursor_u32(&cursor);
    cursor_u32(&cursor);
    cursor_array(&cursor, filter_words, sizeof(uint64_t));
    struct span heads = cursor_array(&cursor, buckets, sizeof(uint32_t));
    if (cursor.failed || !buckets)
        return;
    for (; *name; name++)
        hash = hash * 33 + (uint8_t)*name;
    struct cursor head = cursor_at(heads, hash % buckets * sizeof(uint32_t), false);
    *first = *end = cursor_u32(&head);
    cursor_array(&cursor, *first - unhashed, sizeof(uint32_t));
    /* The lowest bit marks the last symbol of a bucket. */
    for (bool is_last = !*first; !is_last && !cursor.failed; ++*end)
        is_last = cursor_u32(&cursor) & 1;
}

void code_file_find_exports(const struct code_file *file, const char *name, code_exports *exports) {
    uint32_t at = 0, end = INT32_MAX;
    narrow_by_hash(file->hash_table, name, &at, &end);
    for (GElf_Sym symbol; at < end && gelf_getsym(file->symbols, (int)at, &symbol); at++)
        if (symbol.st_shndx != SHN_UNDEF && symbol.st_name < file->strings->d_size &&
            strcmp((const char *)file->strings->d_buf + symbol.st_name, name) == 0)
            *VECTOR_PUSH(*exports) =
                (struct code_export){.address = symbol.st_value,
                                     .is_ifunc = GELF_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC};
}

static enum frame_state stated_frame(const struct code_function *function, uint64_t address) {
    return frame_state_at(function->changes, function->change_count, address - function->start);
}

enum frame_state code_function_frame(const struct code_function *function, uint64_t address) {
    enum frame_state state = stated_frame(function, address);
    if (state != RECORD_ABSENT || !function->file->is_aarch64)
        return state;
    /* For aarch64, clang states the rules only after the whole prologue. */
    uint64_t before = MIN(address - function->start, UINT64_C(4) * LONGEST_PROLOGUE);
    struct instruction_reader reader = reader_of(function->file, address - before, address);
    for (struct instruction step; instruction_read(&reader, &step);)
        state = step.kind == INSTRUCTION_ENTERS_FRAME   ? RECORD_PRESENT
                : step.kind == INSTRUCTION_LEAVES_FRAME ? RECORD_ABSENT
                                                        : state;
    return state;
}

static void add_edge(struct code_function *function, struct instruction step, uint64_t next,
                     enum frame_state frame) {
    function->may_call_with_record |= step.kind == INSTRUCTION_CALL && frame != RECORD_ABSENT;
    *VECTOR_PUSH(function->file->edges) =
        (struct code_edge){.target = step.target,
                           .next = (uint32_t)(next - function->start),
                           .kind = step.kind == INSTRUCTION_BRANCH ? INSTRUCTION_JUMP : step.kind,
                           .frame = frame};
}

void code_function_decode(struct code_function *function) {
    if (function->is_decoded)
        return;
    struct code_file *file = function->file;
    struct instruction_reader reader = reader_of(file, function->start, function->end);
    struct instruction step = {0};
    bool has_left_frame = false; /* Some compilers state no rules for an epilogue. */
    file->edges.count = 0;
    for (size_t at = 0; at < MIN(reader.code.size, BYTES_AHEAD); at += 64)
        prefetch(reader.code.data + at);
    while (instruction_read(&reader, &step)) {
        if (step.kind == INSTRUCTION_OTHER)
            continue;
        bool is_jump = step.kind == INSTRUCTION_JUMP || step.kind == INSTRUCTION_BRANCH;
        if (step.kind == INSTRUCTION_CALL ||
            (is_jump && (step.target < function->start || step.target >= function->end)))
            add_edge(function, step, reader.address,
                     is_jump && has_left_frame ? RECORD_ABSENT
                                               : stated_frame(function, reader.address - 1));
        else if (step.kind == INSTRUCTION_ADDRESS && segment_at(file, step.target))
            add_edge(function, step, reader.address, RECORD_UNKNOWN);
        if (step.kind != INSTRUCTION_ADDRESS && step.kind != INSTRUCTION_BRANCH)
            has_left_frame = step.kind == INSTRUCTION_LEAVES_FRAME;
    }
    if (reader.address != function->end) {
        add_edge(function, (struct instruction){.kind = INSTRUCTION_JUMP}, function->end,
                 RECORD_UNKNOWN);
    } else if (step.kind == INSTRUCTION_BRANCH &&
               stated_frame(function, function->end) == RECORD_ABSENT) {
        /* Hand-written code such as __memcpy_chk runs on into the next function. */
        step.target = row_start(file, find_row(file, function->start) + 1);
        add_edge(function, step, function->end, RECORD_ABSENT);
    }
    function->edge_count = file->edges.count;
    function->edges = keep(file, file->edges.items, file->edges.count * sizeof *function->edges);
    function->is_decoded = true;
}
