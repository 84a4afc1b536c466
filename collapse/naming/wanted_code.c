#include "collapse/naming/wanted_code.h"

#include <stdlib.h>

#include "collapse/locations/resolve.h"
#include "collapse/naming/frame_names.h"
#include "collapse/symbols/code_units.h"
#include "lib/frames/pattern.h"

static void find_symbols(const struct locations *locations, const struct naming_options *naming,
                         unsigned workers, struct names *symbols) {
    struct frame_table frames = {0}, functions = {0};
    struct frame_names names;
    frame_names_init(&names, &locations->frames, NULL, naming, &frames, workers);
    uint32_t count = raw_frames_count(&locations->frames), *ids = xcalloc(count, sizeof *ids);
    for (uint32_t id = 0; id < count; id++) {
        struct id_range range = names.by_frame[id];
        const struct frame *frame =
            range.count ? frame_at(&frames, names.ids.items[range.first + range.count - 1]) : NULL;
        ids[id] = frame && frame->place ? frame_table_intern(&functions, frame->bare) : NO_ID;
    }
    bool *matches;
    /* The program matches the patterns again, and reports any fault then. */
    error_destroy(pattern_match("", locations->code_units->patterns, &functions, NULL, &matches));
    for (uint32_t id = 0; id < count; id++)
        if (ids[id] != NO_ID && matches[ids[id]])
            names_intern(symbols, raw_frames_get(&locations->frames, id).function);
    free(matches);
    free(ids);
    frame_names_deinit(&names);
    frame_table_deinit(&frames);
    frame_table_deinit(&functions);
}

void wanted_code_resolve(struct locations *locations, const struct naming_options *naming,
                         unsigned workers) {
    struct names symbols = {0};
    if (locations->code_units && locations->code_units->patterns) {
        locations->placed_symbols = &symbols;
        locations_resolve(locations, workers);
        find_symbols(locations, naming, workers, &symbols);
    }
    locations->placed_symbols = names_count(&symbols) ? &symbols : NULL;
    locations_resolve(locations, workers);
    locations->placed_symbols = NULL;
    names_deinit(&symbols);
}
