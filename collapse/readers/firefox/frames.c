#include "collapse/readers/firefox/frames.h"

#include <inttypes.h>
#include <stdlib.h>

#include "collapse/locations/space.h"
#include "lib/base/sort.h"

struct firefox_module {
    struct module *module;
    uint32_t in_sidecar; /* NO_ID if the file is to give the names. */
};

/* What either form says of a frame. */
struct entry {
    struct raw_frame frame;
    const struct firefox_part *owner; /* Of the list of libraries. */
    uint32_t library;
    bool is_address; /* It has no name. In a library, it counts from the first loaded segment. */
    bool is_script;
    uint32_t first_line, first_column; /* Of a script's function. */
};

static uint32_t number_in(double cell) {
    return cell > 0 ? firefox_position(cell) : 0;
}

static bool is_address(struct span text, uint64_t *address) {
    return span_starts(text, SPAN("0x")) && span_to_hex(text, address);
}

/* Removes MARK and a number from the end, and returns the number. Gives NO_ID if there is none. */
static uint32_t cut_number(struct span *text, struct span mark) {
    struct span rest = *text;
    while (is_digit(span_last(rest)))
        rest.size--;
    struct span digits = span_skip(*text, rest.size);
    if (!digits.size || !span_eat_end(&rest, mark))
        return NO_ID;
    *text = rest;
    return json_index(digits);
}

/* `run (URL:12:5)[3]` or `URL:12:5[3]`. The column and the source's number may be missing. */
static void parse_script(struct entry *entry, struct span text) {
    struct span rest = text;
    if (span_eat_end(&rest, SPAN("]")) && cut_number(&rest, SPAN("[")) == NO_ID)
        return;
    bool has_source = rest.size < text.size;
    const char *open = span_eat_end(&rest, SPAN(")")) ? span_search(rest, SPAN(" (")) : NULL;
    uint32_t last = cut_number(&rest, SPAN(":")), first = cut_number(&rest, SPAN(":"));
    struct span url = open ? span_between(open + 2, span_end(rest)) : rest;
    if ((last == NO_ID && !has_source) || (!open && (span_find(url, ' ') || !span_find(url, '/'))))
        return;
    entry->is_script = true;
    entry->frame.function = span_between(text.data, open ? open : text.data);
    entry->frame.file = url;
    entry->first_line = first != NO_ID ? first : last != NO_ID ? last : 0;
    entry->first_column = first != NO_ID ? last : 0;
}

static void find_library(struct entry *entry) {
    const struct firefox_library *libraries = entry->owner->libraries.items;
    size_t low = 0;
    for (size_t high = entry->owner->libraries.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (libraries[middle].start <= entry->frame.address)
            low = middle + 1;
        else
            high = middle;
    }
    if (!low-- || entry->frame.address >= libraries[low].end)
        return;
    entry->library = (uint32_t)low;
    entry->frame.address -= libraries[low].start - libraries[low].offset;
}

/* An address in memory, `symbol (in library) + 12`, a script's function, or a label. */
static void parse_location(struct entry *entry, struct span text) {
    const char *in = span_search(text, SPAN(" (in "));
    struct span rest = in ? span_between(in + strlen(" (in "), span_end(text)) : SPAN("");
    entry->frame.function = text;
    entry->is_address = is_address(text, &entry->frame.address);
    if (entry->is_address) {
        find_library(entry);
    } else if (span_find(rest, ')')) {
        entry->frame.function = span_between(text.data, in);
        entry->frame.module = span_cut(&rest, ')');
    } else {
        parse_script(entry, text);
    }
}

static void read_processed(struct entry *entry, const struct firefox_document *document,
                           const struct firefox_part *part, uint32_t row) {
#define CELL(column, row) firefox_cell(document, part, COLUMN_##column, row)
    uint32_t function = firefox_position(CELL(FRAME_FUNCTION, row));
    uint32_t resource = firefox_position(CELL(FUNCTION_RESOURCE, function));
    uint32_t source = firefox_position(CELL(FUNCTION_SOURCE, function));
    double library = CELL(FRAME_LIBRARY, row), address = CELL(FRAME_ADDRESS, row);
    entry->library = firefox_position(isnan(library) ? CELL(RESOURCE_LIBRARY, resource) : library);
    entry->frame.function = firefox_string(document, part, CELL(FUNCTION_NAME, function));
    entry->frame.file =
        firefox_string(document, part,
                       source == NO_ID ? CELL(FUNCTION_FILE, function) : CELL(SOURCE_FILE, source));
    entry->frame.inlined = CELL(FRAME_INLINE_DEPTH, row) > 0;
    entry->is_script = CELL(FUNCTION_IS_SCRIPT, function) > 0;
    entry->first_line = number_in(CELL(FUNCTION_LINE, function));
    entry->first_column = number_in(CELL(FUNCTION_COLUMN, function));
#undef CELL
    entry->is_address = is_address(entry->frame.function, &entry->frame.address);
    if (entry->is_address && !(address >= 0 && address <= UINT32_MAX))
        entry->library = NO_ID;
    else if (entry->is_address && entry->library != NO_ID)
        entry->frame.address = (uint64_t)address;
}

static struct entry entry_of(const struct firefox_document *document,
                             const struct firefox_part *part, uint32_t row) {
    struct entry entry = {
        .owner = part->libraries.count ? part : &document->parts.items[part->parent],
        .library = NO_ID,
        .frame = {.module = SPAN(""), .file = SPAN("")},
    };
    if (document->is_processed)
        read_processed(&entry, document, part, row);
    else
        parse_location(&entry,
                       firefox_string(document, part,
                                      firefox_cell(document, part, COLUMN_FRAME_LOCATION, row)));
    if (entry.library >= entry.owner->libraries.count)
        entry.library = NO_ID;
    else
        entry.frame.module = entry.owner->libraries.items[entry.library].path;
    entry.frame.line = number_in(firefox_cell(document, part, COLUMN_FRAME_LINE, row));
    if (entry.is_script && !entry.frame.line)
        entry.frame.line = entry.first_line;
    if (span_starts(entry.frame.file, SPAN("file:///")))
        span_eat(&entry.frame.file, SPAN("file://"));
    entry.frame.has_line = entry.frame.file.size && entry.frame.line;
    entry.frame.space = entry.is_script ? SPACE_JIT : space_of_module(entry.frame.module);
    return entry;
}

/* `run app.js:12:5` or `(anonymous app.js:12:5)`, as for V8. It lasts until the next call. */
static struct span script_name(struct buffer *out, const struct entry *entry,
                               struct short_forms *forms) {
    struct span name = entry->frame.function, label = span_basename(entry->frame.file);
    out->size = 0;
    buffer_add(out, name.size ? name : SPAN("(anonymous"));
    forms->sizes[0] = out->size;
    buffer_add_char(out, ' ');
    buffer_add(out, label.size ? label : entry->frame.file);
    forms->sizes[1] = out->size;
    if (entry->first_line)
        buffer_printf(out, ":%" PRIu32, entry->first_line);
    forms->sizes[2] = out->size;
    if (entry->first_column)
        buffer_printf(out, ":%" PRIu32, entry->first_column);
    if (!name.size)
        buffer_add_char(out, ')');
    for (size_t i = 0; i < SHORT_FORMS && !name.size; i++)
        forms->sizes[i] = out->size;
    return buffer_span(out);
}

/* Older profiles have only Breakpad's id: the first 16 bytes, with three fields turned round. */
static struct build_id build_id_of_library(const struct firefox_library *library) {
    static const uint8_t order[] = {3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15};
    struct build_id id = build_id_parse(library->code_id),
                    turned = build_id_parse(library->breakpad_id);
    if (id.size || turned.size < sizeof order)
        return id;
    for (; id.size < sizeof order; id.size++)
        id.bytes[id.size] = turned.bytes[order[id.size]];
    return id;
}

/* A file with all its symbols is better than the sidecar, as it may have inlined calls and lines.
 */
static bool has_whole_file(const struct module *module, struct modules *modules) {
    struct elf_file *file = module_find_file(module, modules);
    bool is_whole = file && elf_file_section(file, ".symtab", NULL);
    elf_file_close(file);
    return is_whole;
}

static struct firefox_module module_of(struct firefox_frames *frames, const struct entry *entry) {
    uint64_t owner = (uint64_t)(entry->owner - frames->document->parts.items);
    struct firefox_module *known =
        ID_MAP_ITEM(&frames->used, frames->modules, owner << 32 | entry->library);
    if (known->module)
        return *known;
    const struct firefox_library *library = &entry->owner->libraries.items[entry->library];
    struct module model = {.identity.build_id = build_id_of_library(library), .is_relative = true};
    bool is_file = model.identity.build_id.size && entry->frame.space != SPACE_KERNEL;
    model.kind = is_file ? MODULE_FILE : MODULE_NAMELESS;
    struct span path =
        span_equal(library->path, SPAN("linux-vdso.so.1")) ? SPAN("[vdso]") : library->path;
    known->module =
        modules_intern(&frames->locations->modules, path.size ? path : SPAN("[unknown]"), model);
    known->in_sidecar = sidecar_library(&frames->sidecar, library);
    if (known->in_sidecar != NO_ID && has_whole_file(known->module, &frames->locations->modules))
        known->in_sidecar = NO_ID;
    return *known;
}

static uint32_t locate_address(struct firefox_frames *frames, struct entry entry, bool returns) {
    if (entry.library == NO_ID)
        return locations_add_mapped(frames->locations, NULL, entry.frame.address, 0);
    struct firefox_module source = module_of(frames, &entry);
    /* A call that does not return may be the last instruction of its function. */
    uint64_t address = entry.frame.address - (returns && entry.frame.address);
    entry.frame.function = sidecar_symbol(&frames->sidecar, source.in_sidecar, address);
    if (entry.frame.function.size)
        return locations_add_frame(frames->locations, entry.frame);
    return locations_add_mapped(frames->locations, &(struct mapping){.module = source.module},
                                address, entry.frame.space == SPACE_KERNEL ? ADDRESS_KERNEL : 0);
}

uint32_t firefox_frames_locate(struct firefox_frames *frames, const struct firefox_part *part,
                               uint32_t row, bool returns) {
    struct entry entry = entry_of(frames->document, part, row);
    struct short_forms forms;
    if (entry.is_address)
        return locate_address(frames, entry, returns);
    if (span_equal(entry.frame.function, SPAN("(root)")) ||
        (entry.frame.inlined && !locations_keep_inlined(frames->locations)))
        return NO_ID;
    if (entry.is_script && entry.frame.file.size)
        entry.frame.function =
            namesakes_spell(frames->namesakes, script_name(&frames->name, &entry, &forms));
    if (!entry.frame.has_line)
        entry.frame.file = SPAN("");
    return locations_add_frame(frames->locations, entry.frame);
}

size_t firefox_frame_count(const struct firefox_part *part) {
    return MAX(part->columns[COLUMN_FRAME_LOCATION].count,
               part->columns[COLUMN_FRAME_FUNCTION].count);
}

void firefox_frames_init(struct firefox_frames *frames, struct firefox_document *document,
                         struct collector *collector, const struct input *input) {
    *frames = (struct firefox_frames){.document = document,
                                      .locations = collector_locations(collector),
                                      .namesakes = collector_namesakes(collector)};
    sidecar_init(&frames->sidecar, input);
    namesakes_start_input(frames->namesakes);
    for (size_t i = 0; i < document->parts.count; i++) {
        struct firefox_part *part = &document->parts.items[i];
        if (!document->is_processed && part->libraries.count)
            sort_by_key(part->libraries.items, part->libraries.count,
                        sizeof *part->libraries.items);
        for (uint32_t row = 0; row < firefox_frame_count(part); row++) {
            struct entry entry = entry_of(document, part, row);
            struct short_forms forms;
            if (!entry.is_script || !entry.frame.file.size)
                continue;
            struct span name = script_name(&frames->name, &entry, &forms);
            namesakes_add(frames->namesakes, name, forms);
        }
    }
}

void firefox_frames_deinit(struct firefox_frames *frames) {
    sidecar_deinit(&frames->sidecar);
    id_map_deinit(&frames->used);
    free(frames->modules.items);
    buffer_deinit(&frames->name);
}
