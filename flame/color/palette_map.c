#include "flame/color/palette_map.h"

#include <stdlib.h>
#include <unistd.h>

#include "lib/io/output.h"
#include "lib/io/side_file.h"

static const char PATH[] = "palette.map";

void palette_map_deinit(struct palette_map *map) {
    names_deinit(&map->names);
    free(map->colors.items);
    arena_deinit(&map->text);
}

static struct span *entry(struct palette_map *map, struct span name) {
    uint32_t id = names_intern(&map->names, name);
    if (id == map->colors.count)
        *VECTOR_PUSH(map->colors) = SPAN("");
    return &map->colors.items[id];
}

static struct span keep(struct palette_map *map, struct span text) {
    return (struct span){arena_copy(&map->text, text.data, text.size), text.size};
}

/* A name may hold `->` itself, as operator-> does, but a colour cannot. */
static bool add_line(struct palette_map *map, struct span line) {
    const char *arrow = span_find_last(line, '>');
    if (!arrow || arrow == line.data || arrow[-1] != '-' || arrow + 1 == span_end(line)) {
        entry(map, line);
        return false;
    }
    *entry(map, span_between(line.data, arrow - 1)) =
        keep(map, span_between(arrow + 1, span_end(line)));
    return true;
}

struct error *palette_map_load(struct palette_map *map, struct messages *messages) {
    if (access(PATH, F_OK) != 0)
        return NULL;
    struct buffer text = {0};
    struct damage damage = {0};
    struct error *error = side_file_read(&text, PATH, messages);
    uint64_t number = 1;
    for (struct span rest = buffer_span(&text); !error && rest.size; number++) {
        struct span line = span_trim_end(span_cut(&rest, '\n'));
        if (line.size && !add_line(map, line))
            damage_add(&damage, number, "not of the form name->colour");
    }
    damage_report_lines(&damage, messages, PATH);
    buffer_deinit(&text);
    return error;
}

struct error *palette_map_save(const struct palette_map *map) {
    if (!map->changed)
        return NULL;
    struct output output;
    TRY(output_open(&output, PATH));
    uint32_t *ids = names_sorted(&map->names);
    for (uint32_t i = 0; i < names_count(&map->names); i++) {
        struct span color = map->colors.items[ids[i]];
        buffer_add(&output.buffer, names_get(&map->names, ids[i]));
        buffer_printf(&output.buffer, "%s%.*s\n", color.size ? "->" : "", SPAN_ARGS(color));
    }
    free(ids);
    return output_close(&output, NULL);
}

struct span palette_map_color(struct palette_map *map, struct span name, color_t fresh) {
    struct span *color = entry(map, name);
    if (!color->size) {
        char text[sizeof "rgb(255,255,255)"];
        snprintf(text, sizeof text, "rgb(%u,%u,%u)", fresh >> 16 & 0xFF, fresh >> 8 & 0xFF,
                 fresh & 0xFF);
        *color = keep(map, span_of(text));
        map->changed = true;
    }
    return *color;
}

struct span palette_map_find(const struct palette_map *map, struct span name) {
    uint32_t id = map->colors.count ? names_find(&map->names, name) : NO_ID;
    return id == NO_ID ? SPAN("") : map->colors.items[id];
}
