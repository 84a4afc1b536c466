/* palette.map, in which --cp keeps colours from one graph to the next: lines of `name->colour`. */
#pragma once

#include "flame/color/palette.h"
#include "lib/base/names.h"
#include "lib/io/messages.h"

/* All zeros is an empty map. */
struct palette_map {
    struct names names;
    VECTOR(struct span) colors; /* By name id, in any notation of SVG. */
    struct arena text;
    bool changed;
};

void palette_map_deinit(struct palette_map *map);

/* Reads the file in the current folder, if there is one. */
MUST_CHECK struct error *palette_map_load(struct palette_map *map, struct messages *messages);

/* Writes the file if names were added. Lines that give no colour are kept as they are. */
MUST_CHECK struct error *palette_map_save(const struct palette_map *map);

/* The name's stored colour. One that has none gets FRESH. */
struct span palette_map_color(struct palette_map *map, struct span name, color_t fresh);

/* Empty for a name that has none. */
struct span palette_map_find(const struct palette_map *map, struct span name);
