#include "collapse/readers/jemalloc/reader.h"

#include <stdlib.h>

#include "collapse/readers/jemalloc/dump.h"
#include "lib/frames/spelling.h"

/* A prompt or a title may stand above a dump that was pasted into a file. */
enum { MOST_LINES_ABOVE = 8 };

struct reader {
    struct collector *collector;
    struct series *series;
    struct locations *locations;
    struct heap_dump dump;
    id_list events;
    id_list stack;
    struct id_map named_addresses;
    VECTOR(id_list) named; /* The frames of each address in a table of symbols, root first. */
    uint64_t unmapped;
    bool has_cumulative; /* Some stack has the values that prof_accum adds. */
};

/* `outer--inlined--innermost`, where `operator--` is a name and `??` is none. */
static void add_symbol(struct reader *reader, struct span text, uint64_t address, id_list *frames) {
    bool keeps_inlined = locations_keep_inlined(reader->locations);
    for (bool inlined = false; !inlined || (text.size && keeps_inlined); inlined = true) {
        const char *end = span_search(text, SPAN("--"));
        while (end && span_ends(span_between(text.data, end), SPAN("operator")))
            end = span_search(span_between(end + 2, span_end(text)), SPAN("--"));
        struct span name = end ? span_between(text.data, end) : text;
        text = span_skip(text, name.size + (end ? 2 : 0));
        struct raw_frame frame = {.function = span_equal(name, SPAN("??")) ? SPAN("") : name,
                                  .module = SPAN("[unknown]"),
                                  .address = address,
                                  .inlined = inlined};
        *VECTOR_PUSH(*frames) = locations_add_frame(reader->locations, frame);
    }
}

static void add_address(struct reader *reader, uint64_t address) {
    const struct heap_dump *dump = &reader->dump;
    uint32_t symbol = id_map_find(&dump->symbol_addresses, address);
    if (symbol != NO_ID) {
        id_list *frames = ID_MAP_ITEM(&reader->named_addresses, reader->named, address);
        if (!frames->count)
            add_symbol(reader, dump->symbols.items[symbol], address, frames);
        for (size_t i = 0; i < frames->count; i++)
            *VECTOR_PUSH(reader->stack) = frames->items[i];
        return;
    }
    const struct mapping *mapping = maps_find(&dump->maps, address);
    reader->unmapped += !mapping;
    *VECTOR_PUSH(reader->stack) = locations_add_mapped(reader->locations, mapping, address, 0);
}

/* A stripped jemalloc has no names, and its entry points end in jumps that leave no frame. */
static bool is_in_allocator(const struct heap_dump *dump, uint64_t address) {
    const struct mapping *mapping = maps_find(&dump->maps, address);
    return mapping &&
           span_starts(span_basename(span_of(mapping->module->identity.path)), SPAN("libjemalloc"));
}

static void build_stack(struct reader *reader, struct span addresses) {
    reader->stack.count = 0;
    for (size_t at = heap_stack_depth(addresses); at-- && reader->stack.count <= MAX_FRAMES;) {
        uint64_t address = heap_stack_address(addresses, at) - (at > 0);
        if (is_in_allocator(&reader->dump, address))
            break;
        add_address(reader, address);
    }
}

static struct error *add_stacks(struct reader *reader) {
    for (uint32_t i = 0; i < reader->dump.sums.count; i++) {
        build_stack(reader, names_get(&reader->dump.stacks, i));
        for (int which = 0; which < HEAP_VALUES; which++) {
            struct sample sample = {
                .event = reader->events.items[which],
                .weight = weight_of(reader->dump.sums.items[i].values[which]),
                .stack = reader->stack.items,
                .depth = (uint32_t)reader->stack.count,
            };
            reader->has_cumulative |= which == ALLOC_SPACE && sample.weight;
            if (sample.weight)
                TRY(series_add(reader->series, &sample));
        }
    }
    return NULL;
}

static bool is_allocator_entry(void *context, struct span symbol, struct span name) {
    (void)context;
    (void)symbol;
    static const char *const entries[] = {
        "malloc",  "calloc",          "realloc",        "reallocarray",   "mallocx",
        "rallocx", "xallocx",         "memalign",       "posix_memalign", "aligned_alloc",
        "valloc",  "pvalloc",         "malloc_default", "operator new",   "operator new[]",
        "newImpl", "fallbackNewImpl", "fallback_impl",  "prof_backtrace", "prof_tctx_create"};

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

/* jemalloc names a dump PREFIX.PID.SEQUENCE.KIND.heap, where KIND is f, or i, m or u and a count.
 */
static struct snapshot_origin origin_of_name(const char *path) {
    struct span rest = span_basename(span_of(path ? path : "")), parts[4] = {0};
    struct snapshot_origin found = {0};
    while (rest.size) {
        memmove(parts, parts + 1, 3 * sizeof *parts);
        parts[3] = span_cut(&rest, '.');
        struct snapshot_origin origin = {0};
        if (span_equal(parts[3], SPAN("heap")) && span_to_decimal(parts[0], &origin.pid) &&
            span_to_decimal(parts[1], &origin.number) && origin.number <= UINT32_MAX &&
            (span_equal(parts[2], SPAN("f")) ||
             (parts[2].size && span_find(SPAN("imu"), parts[2].data[0]) &&
              span_all(span_skip(parts[2], 1), is_digit))))
            found = origin;
    }
    return found;
}

bool jemalloc_is_snapshot(struct input *input, uint64_t *order) {
    struct snapshot_origin origin = origin_of_name(input->path);
    if (origin.pid)
        *order = origin.number;
    return true;
}

static struct error *fold_dump(struct reader *reader, struct input *input,
                               struct heap_dump_stream *stream) {
    static const char *const types[HEAP_VALUES] = {"inuse_objects", "inuse_space", "alloc_objects",
                                                   "alloc_space"};
    struct collector *collector = reader->collector;
    if (collector_needs(collector)->counts)
        return error_create("a heap dump has bytes and objects; leave out --samples, and give "
                            "--event inuse_objects to count them");
    bool is_first = !stream->next.size;
    TRY(heap_dump_read(&reader->dump, stream, &reader->locations->modules));
    for (int which = 0; which < HEAP_VALUES; which++)
        *VECTOR_PUSH(reader->events) =
            collector_event(collector, span_of(types[which]), which & 1 ? "bytes" : "objects");
    collector_declare_events(collector, &reader->events, INUSE_SPACE);
    bool is_alone = is_first && !stream->next.size;
    struct snapshot_origin origin = origin_of_name(is_alone ? input->path : NULL);
    origin.layout = reader->dump.vdso;
    reader->series->has_several |= !is_alone;
    TRY(series_start_snapshot(reader->series, &reader->events, origin));
    TRY(add_stacks(reader));
    TRY(series_end_snapshot(reader->series));
    if (reader->unmapped && !reader->dump.is_symbolized)
        messages_warn(
            input->messages,
            "%s: some addresses are in none of the dump's MAPPED_LIBRARIES and have no names; "
            "it is cut off, or a library was unloaded",
            input->name);
    if (!reader->has_cumulative && reader->series->snapshots == 1 &&
        (collector_wants_event(collector, reader->events.items[ALLOC_SPACE]) ||
         collector_wants_event(collector, reader->events.items[ALLOC_OBJECTS])))
        messages_note(input->messages,
                      "%s: for cumulative values, run with prof_accum:true in MALLOC_CONF",
                      input->name);
    collector_end_stacks_at(collector, (struct stack_end){.test = is_allocator_entry});
    return NULL;
}

static struct error *read_dump(struct input *input, struct heap_dump_stream *stream,
                               struct series *series) {
    struct reader reader = {
        .collector = series->collector,
        .series = series,
        .locations = collector_locations(series->collector),
    };
    struct error *error = fold_dump(&reader, input, stream);
    for (size_t i = 0; i < reader.named.count; i++)
        free(reader.named.items[i].items);
    free(reader.named.items);
    free(reader.events.items);
    free(reader.stack.items);
    id_map_deinit(&reader.named_addresses);
    heap_dump_deinit(&reader.dump);
    return error;
}

struct error *jemalloc_read(struct input *input, struct series *series) {
    struct heap_dump_stream stream = {.lines.chunker.input = input};
    struct error *error;
    do
        error = read_dump(input, &stream, series);
    while (!error && stream.next.size);
    struct error *too_long = line_reader_finish(&stream.lines);
    if (too_long)
        error_destroy(error);
    return too_long ? too_long : error;
}

bool jemalloc_recognise(struct span start, bool whole) {
    (void)whole;
    for (int above = 0; start.size && above <= MOST_LINES_ABOVE;) {
        struct span line = span_trim(span_cut(&start, '\n'));
        above += line.size > 0;
        if (span_equal(line, SPAN("--- symbol")) || span_equal(line, SPAN("--- heap")) ||
            (span_eat(&line, SPAN("heap_v2/")) && span_all(line, is_digit)))
            return true;
    }
    return false;
}
