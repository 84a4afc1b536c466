/* The names of every frame in a table, each worked out once. */
#pragma once

#include "collapse/locations/locations.h"
#include "collapse/naming/namer.h"

struct frame_names {
    struct id_range *by_frame; /* Ranges of `ids`, each leaf first. */
    id_list ids;
};

/* The names are frames of TABLE. With IS_USED, only the frames that it marks get any. */
void frame_names_init(struct frame_names *result, const struct raw_frames *frames,
                      const bool *is_used, const struct naming_options *options,
                      struct frame_table *table, unsigned workers);
void frame_names_deinit(struct frame_names *result);
