/* jemalloc heap profiles. */
#include <math.h>
#include <stdlib.h>

#include "collapse/formats.h"
#include "collapse/locations/locations.h"
#include "collapse/readers/jemalloc/dump.h"
#include "lib/profile/tag.h"

struct reader {
    struct collector *collector;
    struct heap_dump dump;
    struct locations locations;
    struct namer namer;
    struct profile raw;
    id_list events;
    id_list stack;
    struct id_map named_addresses;
    VECTOR(id_list) named; /* The frames of each address in a table of symbols, root first. */
    uint64_t unmapped;
};

/* `outer--inlined--innermost`, where `operator--` is a name and `??` is none. */
static void name_symbol(struct reader *reader, struct span text, uint64_t address,
                        id_list *frames) {
    for (bool inlined = false;
         !inlined || (text.size && reader->locations.modules.options->inlines); inlined = true) {
        const char *end = span_search(text, SPAN("--"));
        while (end && span_ends(span_between(text.data, end), SPAN("operator")))
            end = span_search(span_between(end + 2, span_end(text)), SPAN("--"));
        struct span name = end ? span_between(text.data, end) : text;
        text = span_skip(text, name.size + (end ? 2 : 0));
        struct frame frame = {.symbol = span_equal(name, SPAN("??")) ? SPAN("") : name,
                              .dso = SPAN("[unknown]"),
                              .address = address,
                              .inlined = inlined};
        namer_add_frame(&reader->namer, &frame, frames);
        VECTOR_LAST(*frames) = locations_fixed(&reader->locations, VECTOR_LAST(*frames));
    }
}

static void add_address(struct reader *reader, uint64_t address) {
    const struct heap_dump *dump = &reader->dump;
    uint32_t symbol = id_map_find(&dump->symbol_addresses, address);
    if (symbol != NO_ID) {
        id_list *frames = ID_MAP_ITEM(&reader->named_addresses, reader->named, address);
        if (!frames->count)
            name_symbol(reader, dump->symbols.items[symbol], address, frames);
        for (size_t i = 0; i < frames->count; i++)
            *VECTOR_PUSH(reader->stack) = frames->items[i];
        return;
    }
    const struct mapping *mapping = maps_find(&dump->maps, address);
    reader->unmapped += !mapping;
    *VECTOR_PUSH(reader->stack) = locations_at(&reader->locations, mapping, address, 0);
}

/* A stripped jemalloc has no names, and its entry points end in jumps that leave no frame. */
static bool is_in_allocator(const struct heap_dump *dump, uint64_t address) {
    const struct mapping *mapping = maps_find(&dump->maps, address);
    return mapping &&
           span_starts(span_basename(span_of(mapping->module->identity.path)), SPAN("libjemalloc"));
}

static void build_stack(struct reader *reader, const struct heap_record *record) {
    reader->stack.count = 0;
    for (size_t at = record->depth; at-- && reader->stack.count <= MAX_FRAMES;) {
        uint64_t address = reader->dump.addresses.items[record->first + at] - (at > 0);
        if (is_in_allocator(&reader->dump, address))
            break;
        add_address(reader, address);
    }
    if (!reader->stack.count)
        *VECTOR_PUSH(reader->stack) = reader->locations.no_frame;
}

/* An allocation is sampled with a chance that grows with its size, and this undoes that. */
static uint64_t unsampled(const struct heap_dump *dump, const uint64_t values[HEAP_VALUES],
                          int which) {
    double objects = (double)values[which & ~1], bytes = (double)values[which | 1];
    if (!dump->interval || objects == 0 || bytes == 0)
        return values[which];
    double scaled =
        (double)values[which] * (1 / (1 - exp(-(bytes / objects) / (double)dump->interval)));
    return scaled < 0x1p64 ? (uint64_t)scaled : UINT64_MAX;
}

static struct error *add_records(struct reader *reader) {
    for (size_t i = 0; i < reader->dump.records.count; i++) {
        const struct heap_record *record = &reader->dump.records.items[i];
        build_stack(reader, record);
        for (int which = 0; which < HEAP_VALUES; which++) {
            struct sample sample = {.frames = reader->stack.items,
                                    .depth = (uint32_t)reader->stack.count,
                                    .event = reader->events.items[which],
                                    .period = unsampled(&reader->dump, record->values, which)};
            if (sample.period)
                TRY(collector_add(reader->collector, &reader->raw, &sample));
        }
    }
    return NULL;
}

static bool is_allocator_entry(struct span name) {
    static const char *const entries[] = {
        "malloc",  "calloc",          "realloc",        "reallocarray",   "mallocx",
        "rallocx", "xallocx",         "memalign",       "posix_memalign", "aligned_alloc",
        "valloc",  "pvalloc",         "malloc_default", "operator new",   "operator new[]",
        "newImpl", "fallbackNewImpl", "fallback_impl",  "prof_backtrace", "prof_tctx_create"};
    name = tag_strip(name);
    if (!span_eat(&name, SPAN("je_")) && !span_eat(&name, SPAN("_rjem_je_")) &&
        !span_eat(&name, SPAN("_rjem_")))
        span_eat(&name, SPAN("void* "));
    for (size_t i = 0; i < ARRAY_SIZE(entries); i++) {
        struct span rest = name;
        /* What may follow is template arguments, a version, or a source line. */
        if (span_eat(&rest, span_of(entries[i])) &&
            (!rest.size ||
             (span_find(SPAN("<@:"), rest.data[0]) && !span_starts(rest, SPAN("::")))))
            return true;
    }
    return false;
}

static struct error *fold_dump(struct reader *reader, struct input *input) {
    static const char *const types[HEAP_VALUES] = {"inuse_objects", "inuse_space", "alloc_objects",
                                                   "alloc_space"};
    struct collector *collector = reader->collector;
    TRY(heap_dump_read(&reader->dump, input, &reader->locations.modules));
    for (int which = 0; which < HEAP_VALUES; which++)
        *VECTOR_PUSH(reader->events) =
            collector_event(collector, span_of(types[which]), which & 1 ? "bytes" : "objects");
    collector_declare(collector, &reader->events, INUSE_SPACE);
    TRY(add_records(reader));
    if (reader->unmapped && !reader->dump.is_symbolized)
        messages_warn(
            input->messages,
            "%s: some addresses are in none of the dump's MAPPED_LIBRARIES and have no names; "
            "it is cut off, or a library was unloaded",
            input->name);
    if (collector->settings->events.count &&
        !collector->events.list.items[reader->events.items[ALLOC_SPACE]].total &&
        collector->events.list.items[reader->events.items[INUSE_SPACE]].fate == EVENT_LEFT_OUT &&
        !reader->raw.stacks.count)
        messages_note(input->messages,
                      "%s: for cumulative values, run with prof_accum:true in MALLOC_CONF",
                      input->name);
    locations_name(&reader->locations, collector);
    reader->locations.ends_stack = is_allocator_entry;
    return locations_translate(&reader->locations, &reader->raw, collector, input->name);
}

static struct error *read_heap(struct collector *collector, struct input *input) {
    struct symbol_options options = fold_symbol_options(collector->settings, true);
    struct reader reader = {
        .collector = collector,
        .namer = {.options = &collector->settings->naming, .names = &reader.locations.fixed_names},
        .raw.keep_order = collector->profile.keep_order,
    };
    locations_init(&reader.locations, &options);
    reader.locations.modules.recorded_at = input_modified_at(input);
    struct error *error = fold_dump(&reader, input);
    for (size_t i = 0; i < reader.named.count; i++)
        free(reader.named.items[i].items);
    free(reader.named.items);
    free(reader.events.items);
    free(reader.stack.items);
    id_map_deinit(&reader.named_addresses);
    profile_deinit(&reader.raw);
    namer_deinit(&reader.namer);
    locations_deinit(&reader.locations);
    heap_dump_deinit(&reader.dump);
    return error;
}

const struct format jemalloc_format = {
    .name = "jemalloc", .recognise = heap_dump_recognise, .read = read_heap};
