#include "record/kernel_maps.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "lib/base/sort.h"
#include "lib/io/files.h"
#include "record/lines.h"

struct kernel_part {
    uint64_t start; /* The key for sorting. */
    uint64_t size;
    uint64_t offset;
    char *name;
    char *notes_path;
};

typedef VECTOR(struct kernel_part) kernel_parts;

/*
 * Returns the address of the kernel's code, or 0 if the user may not see it. Reading stops at that
 * symbol, as all of kallsyms is slow to read.
 */
static uint64_t find_kernel_text(const char *root) {
    struct lines lines = lines_open("%s/proc/kallsyms", root);
    uint64_t address = 0;
    for (struct span line; lines_next(&lines, &line);) {
        if (span_ends(line, SPAN(" _text"))) {
            address = hex_or_zero(span_cut_word(&line));
            break;
        }
    }
    lines_close(&lines);
    return address;
}

/* `NAME SIZE USERS DEPENDENTS STATE ADDRESS`. The address is 0 if the user may not see it. */
static void list_modules(const char *root, kernel_parts *parts) {
    struct lines lines = lines_open("%s/proc/modules", root);
    for (struct span line; lines_next(&lines, &line);) {
        struct span name = span_cut_word(&line);
        uint64_t size = decimal_or_zero(span_cut_word(&line));
        for (int i = 0; i < 3; i++)
            span_cut_word(&line);
        uint64_t start = hex_or_zero(span_cut_word(&line));
        if (start)
            *VECTOR_PUSH(*parts) = (struct kernel_part){
                .start = start,
                .size = size,
                .name = xasprintf("[%.*s]", SPAN_ARGS(name)),
                .notes_path = xasprintf("%s/sys/module/%.*s/notes/.note.gnu.build-id", root,
                                        SPAN_ARGS(name))};
    }
    lines_close(&lines);
}

static struct build_id read_build_id(const char *notes_path) {
    struct buffer notes = {0};
    file_read_regular(notes_path, &notes);
    struct build_id id = build_id_in_notes(buffer_span(&notes));
    buffer_deinit(&notes);
    return id;
}

void kernel_maps_describe(struct pipe_writer *writer, const char *root) {
    uint64_t text = find_kernel_text(root);
    kernel_parts parts = {0};
    *VECTOR_PUSH(parts) =
        (struct kernel_part){.start = text,
                             .size = text ? ~text : 0,
                             .offset = text,
                             .name = xasprintf("[kernel.kallsyms]_text"),
                             .notes_path = xasprintf("%s/sys/kernel/notes", root)};
    list_modules(root, &parts);
    sort_by_key(parts.items, parts.count, sizeof *parts.items);
    for (size_t i = 0; i < parts.count; i++) {
        struct kernel_part *part = &parts.items[i];
        /*
         * A module's size includes its data, which lies apart from its code since Linux 6.4. So
         * each part ends no later than where the next one starts.
         */
        uint64_t limit = i + 1 < parts.count ? parts.items[i + 1].start : UINT64_MAX;
        pipe_writer_add_map(writer,
                            &(struct map_record){.pid = -1,
                                                 .start = part->start,
                                                 .size = MIN(part->size, limit - part->start),
                                                 .offset = part->offset,
                                                 .protection = PROT_READ | PROT_EXEC,
                                                 .build_id = read_build_id(part->notes_path),
                                                 .path = span_of(part->name)});
        free(part->name);
        free(part->notes_path);
    }
    free(parts.items);
}
