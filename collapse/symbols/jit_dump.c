#include "collapse/symbols/jit_dump.h"

#include <elf.h>
#include <stdlib.h>

#include "lib/base/cursor.h"
#include "lib/base/id_map.h"
#include "lib/base/sort.h"

enum { MAGIC = 0x4A695444, HEADER_SIZE = 40, PREFIX_SIZE = 16, FLAG_TICKS = 1 };
enum { CODE_LOAD, CODE_MOVE, CODE_DEBUG_INFO, CODE_CLOSE, CODE_UNWINDING };

/* V8 fills the header's padding with this. */
static const uint32_t V8_MARK = 0xDEADBEEF;

struct parser {
    struct jit_dump *dump;
    bool with_lines;
    struct id_map code_ids; /* A move names its code by the number that the load gave it. */
    VECTOR(struct jit_load) code;
    struct id_map addresses; /* Lines come before their load, and are kept by its address. */
    VECTOR(struct jit_load) waiting_lines;
    uint64_t smallest_offset;
    uint32_t waiting_eh_frame; /* For the next load, or NO_ID. */
};

void jit_dump_deinit(struct jit_dump *dump) {
    free(dump->loads.items);
    free(dump->lines.items);
    ranges_deinit(&dump->ranges);
    jit_frames_deinit(&dump->frames);
    names_deinit(&dump->texts);
}

static bool is_in_path(char c) {
    return (unsigned char)c >= ' ';
}

static bool is_padding(char c) {
    return !c;
}

/*
 * Node 20 sometimes writes freed memory for a file's name. A NUL in that puts the later lines out
 * of step, and leaves bytes over. The function then gets no lines.
 */
static void parse_lines(struct parser *parser, struct cursor *body) {
    struct jit_dump *dump = parser->dump;
    uint64_t start = cursor_u64(body);
    size_t first = dump->lines.count;
    uint32_t file = NO_ID;
    for (uint64_t count = cursor_u64(body); count-- && !body->failed;) {
        struct jit_line line = {.offset = cursor_u64(body) - start};
        line.line = cursor_u32(body);
        cursor_u32(body);
        struct span name = cursor_string(body);
        body->failed |= name.size && !span_all(name, is_in_path);
        if (file == NO_ID || !span_equal(name, SPAN("\xff")))
            file = names_intern(&dump->texts, name);
        line.file = file;
        *VECTOR_PUSH(dump->lines) = line;
    }
    if (body->failed || (body->rest.size && !span_all(body->rest, is_padding)))
        dump->lines.count = first;
    if (dump->lines.count > first) {
        sort_by_key(dump->lines.items + first, dump->lines.count - first, sizeof(struct jit_line));
        parser->smallest_offset = MIN(parser->smallest_offset, dump->lines.items[first].offset);
    }
    *ID_MAP_ITEM(&parser->addresses, parser->waiting_lines, start) = (struct jit_load){
        .first_line = (uint32_t)first, .line_count = (uint32_t)(dump->lines.count - first)};
}

/* The record has an .eh_frame, and then a table for searching it that is not needed. */
static void parse_unwinding(struct parser *parser, struct cursor body) {
    uint64_t size = cursor_u64(&body), table_size = cursor_u64(&body);
    cursor_u64(&body);
    struct span eh_frame = cursor_bytes(&body, size - table_size);
    parser->waiting_eh_frame = eh_frame.size && !body.failed && !body.swap
                                   ? names_intern(&parser->dump->texts, eh_frame)
                                   : NO_ID;
}

static void parse_load(struct parser *parser, struct cursor *body, uint64_t time) {
    cursor_bytes(body, 16); /* The pid, the tid and a second address. */
    uint64_t start = cursor_u64(body), size = cursor_u64(body), id = cursor_u64(body);
    struct span name = cursor_string(body);
    uint32_t eh_frame = parser->waiting_eh_frame;
    parser->waiting_eh_frame = NO_ID;
    if ((body->failed |= size > UINT32_MAX))
        return;
    struct jit_load load = {0};
    uint32_t lines = id_map_find(&parser->addresses, start);
    if (lines < parser->waiting_lines.count) {
        load = parser->waiting_lines.items[lines];
        parser->waiting_lines.items[lines].line_count = 0;
    }
    load.time = time;
    load.start = start;
    load.size = (uint32_t)size;
    load.eh_frame = eh_frame;
    load.code = parser->dump->keeps_code && size <= body->rest.size
                    ? names_intern(&parser->dump->texts, span_head(body->rest, size))
                    : NO_ID;
    load.name = names_intern(&parser->dump->texts, name);
    *VECTOR_PUSH(parser->dump->loads) = *ID_MAP_ITEM(&parser->code_ids, parser->code, id) = load;
}

static void parse_move(struct parser *parser, struct cursor *body, uint64_t time) {
    cursor_bytes(body, 24); /* The pid, the tid, a second address and the old one. */
    uint64_t start = cursor_u64(body);
    cursor_u64(body);
    uint32_t code = id_map_find(&parser->code_ids, cursor_u64(body));
    if ((body->failed |= code >= parser->code.count))
        return;
    struct jit_load load = parser->code.items[code];
    load.time = time;
    load.start = start;
    load.code = NO_ID; /* A move rewrites the code's calls. */
    *VECTOR_PUSH(parser->dump->loads) = load;
}

static void parse_records(struct parser *parser, struct cursor *records) {
    while (records->rest.size >= PREFIX_SIZE) {
        uint32_t kind = cursor_u32(records), size = cursor_u32(records);
        uint64_t time = cursor_u64(records);
        /* A runtime that maps the file to write it leaves zeros after the last record. */
        parser->dump->is_damaged |= size < PREFIX_SIZE && (size || kind || time);
        struct cursor body = cursor_part(records, (uint64_t)size - PREFIX_SIZE);
        if (body.failed)
            return;
        if (kind == CODE_LOAD)
            parse_load(parser, &body, time);
        else if (kind == CODE_MOVE)
            parse_move(parser, &body, time);
        else if (kind == CODE_UNWINDING)
            parse_unwinding(parser, body);
        else if (kind == CODE_DEBUG_INFO && parser->with_lines)
            parse_lines(parser, &body);
        parser->dump->is_damaged |= body.failed && kind != CODE_DEBUG_INFO;
    }
}

/*
 * Some writers add the size of an ELF header to the address of each line, to suit old versions of
 * `perf inject`. V8 always does. In others it shows when the earliest line is just that far in.
 */
static void remove_elf_header_size(struct parser *parser, uint32_t machine, bool is_v8) {
    uint64_t size =
        machine == EM_386 || machine == EM_ARM ? sizeof(Elf32_Ehdr) : sizeof(Elf64_Ehdr);
    if (is_v8 ? parser->smallest_offset < size : parser->smallest_offset != size)
        return;
    for (size_t i = 0; i < parser->dump->lines.count; i++)
        parser->dump->lines.items[i].offset -= size;
}

bool jit_dump_parse(struct jit_dump *dump, struct span bytes, bool with_lines) {
    struct cursor header = {.rest = bytes};
    uint32_t magic = cursor_u32(&header);
    header.swap = magic != MAGIC;
    cursor_u32(&header);
    uint32_t size = cursor_u32(&header);
    dump->machine = cursor_u32(&header);
    bool is_v8 = cursor_u32(&header) == V8_MARK;
    cursor_bytes(&header, 12); /* The pid, and a time. */
    dump->counts_ticks = cursor_u64(&header) & FLAG_TICKS;
    cursor_bytes(&header, (uint64_t)size - HEADER_SIZE);
    if (header.failed || (header.swap && bswap_32(magic) != MAGIC))
        return false;

    struct parser parser = {.dump = dump,
                            .with_lines = with_lines,
                            .smallest_offset = UINT64_MAX,
                            .waiting_eh_frame = NO_ID};
    parse_records(&parser, &header);
    remove_elf_header_size(&parser, dump->machine, is_v8);
    sort_by_key(dump->loads.items, dump->loads.count, sizeof *dump->loads.items);
    for (uint32_t i = 0; i < dump->loads.count; i++) {
        const struct jit_load *load = &dump->loads.items[i];
        ranges_add(&dump->ranges, load->start, load->start + load->size, i);
    }
    ranges_sort(&dump->ranges);
    id_map_deinit(&parser.code_ids);
    id_map_deinit(&parser.addresses);
    free(parser.code.items);
    free(parser.waiting_lines.items);
    return true;
}

uint32_t jit_dump_find(const struct jit_dump *dump, uint64_t address, uint32_t done,
                       uint32_t *valid_until) {
    const struct range *list = dump->ranges.list.items;
    uint32_t found = NO_ID;
    *valid_until = UINT32_MAX;
    for (size_t at = ranges_count_started(&dump->ranges, address);
         at-- && list[at].reach > address;) {
        uint32_t load = list[at].value;
        if (list[at].end <= address)
            continue;
        if (load >= done)
            *valid_until = MIN(*valid_until, load + 1);
        else if (found == NO_ID || load > found)
            found = load;
    }
    return found;
}

const char *jit_dump_name(const struct jit_dump *dump, uint64_t offset) {
    return names_get(&dump->texts, dump->loads.items[offset >> 32].name).data;
}

const char *jit_dump_source(const struct jit_dump *dump, uint64_t offset, uint32_t *line) {
    const struct jit_load *load = &dump->loads.items[offset >> 32];
    uint32_t low = load->first_line, high = low + load->line_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (dump->lines.items[middle].offset <= (uint32_t)offset)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == load->first_line)
        return NULL;
    *line = dump->lines.items[low - 1].line;
    return names_get(&dump->texts, dump->lines.items[low - 1].file).data;
}

Dwarf_Frame *jit_dump_call_frame(struct jit_dump *dump, uint64_t offset, uint16_t machine) {
    const struct jit_load *load = &dump->loads.items[offset >> 32];
    if (load->eh_frame == NO_ID)
        return NULL;
    return jit_frames_find(&dump->frames, machine, names_get(&dump->texts, load->eh_frame),
                           load->size, (uint32_t)offset);
}
