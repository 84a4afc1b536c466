#include "collapse/readers/perf_script/line_index.h"

#include <stdlib.h>

#include "lib/base/scan.h"

/* Any byte may be a newline, so room is made for this many at a time. */
enum { BYTES_A_SCAN = 16 << 10 };

void line_index_deinit(struct line_index *index) {
    free(index->starts.items);
    free(index->blanks.items);
}

static void find_blanks(struct line_index *index) {
    const uint32_t *starts = index->starts.items;
    uint32_t *blanks = VECTOR_RESERVE(index->blanks, index->count + 1), *next = blanks;
    for (uint32_t line = 0, count = index->count; line < count; line++) {
        *next = line;
        next += starts[line + 1] - starts[line] == 1;
    }
    *next++ = NO_ID;
    index->blanks.count = (size_t)(next - blanks);
    index->next_blank = 0;
}

void line_index_fill(struct line_index *index, struct span text) {
    id_list *starts = &index->starts;
    index->text = text;
    starts->count = 0;
    *VECTOR_PUSH(*starts) = 0;
    for (size_t at = 0, size = MIN(text.size, UINT32_MAX - 1); at < size; at += BYTES_A_SCAN) {
        uint32_t *room = VECTOR_RESERVE(*starts, starts->count + BYTES_A_SCAN) + starts->count;
        starts->count += scan_line_ends(text.data, at, MIN(at + BYTES_A_SCAN, size), room);
    }
    index->count = (uint32_t)starts->count - 1;
    find_blanks(index);
}
