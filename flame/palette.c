#include "flame/palette.h"

#include <math.h>

#include "lib/alloc.h"
#include "lib/index.h"
#include "lib/tag.h"

/* A name's colour lies between the two. The ranges are those that readers of flame graphs know. */
struct hue {
    color_t from;
    color_t to;
};

static const struct hue RED = {0xc83232, 0xff8282}, GREEN = {0x32c832, 0x6eff6e},
                        BLUE = {0x5050cd, 0x8c8cff}, YELLOW = {0xafaf32, 0xe6e646},
                        PURPLE = {0xbe50be, 0xff8cff}, AQUA = {0x32a5a5, 0x6edcdc},
                        ORANGE = {0xbe5a00, 0xff9b00}, HOT = {0xd72800, 0xffe137},
                        MEM = {0x00be00, 0x00f0cd}, IO = {0x5a5ac8, 0x9696fa};

static bool holds(struct span name, const char *part) {
    return span_search(name, span_of(part)) != NULL;
}

static bool is_java_package(struct span name) {
    static const char *const roots[] = {"java", "javax", "jdk", "net", "org", "com", "io", "sun"};
    span_eat(&name, SPAN("L"));
    struct span root = span_cut(&name, '/');
    for (size_t i = 0; name.size && i < ARRAY_SIZE(roots); i++)
        if (span_equal(root, span_of(roots[i])))
            return true;
    return false;
}

/* What the runtime palettes share: orange for the kernel, yellow for C++, red for the rest. */
static const struct hue *native_hue(struct span name, enum tag tag) {
    return tag == TAG_KERNEL ? &ORANGE : holds(name, "::") ? &YELLOW : &RED;
}

static const struct hue *java_hue(struct span name, enum tag tag) {
    if (tag == TAG_INLINED)
        return &AQUA;
    return tag == TAG_JIT || is_java_package(name) || holds(name, ":::") ? &GREEN
                                                                         : native_hue(name, tag);
}

static const struct hue *js_hue(struct span name, enum tag tag) {
    const char *path = span_find(name, '/');
    if (tag == TAG_JIT)
        return path ? &GREEN : &AQUA;
    if (tag == TAG_KERNEL || holds(name, "::"))
        return native_hue(name, tag);
    if (!span_trim(name).size || (path && holds(span_between(path, span_end(name)), ".js")))
        return &GREEN;
    return span_find(name, ':') ? &AQUA : &RED;
}

static const struct hue *perl_hue(struct span name, enum tag tag) {
    bool perl = !holds(name, "::") && (holds(name, "Perl") || holds(name, ".pl"));
    return perl ? &GREEN : native_hue(name, tag);
}

static const struct hue *chain_hue(struct span name, enum tag tag) {
    (void)name;
    return tag == TAG_WAKER ? &AQUA : &BLUE;
}

static const struct palette {
    const char *name;
    const char *background;
    const struct hue *hue; /* Or else it depends on the name. */
    const struct hue *(*choose)(struct span name, enum tag tag);
} palettes[] = {
    {"hot", "yellow", &HOT},
    {"mem", "green", &MEM},
    {"io", "blue", &IO},
    {"wakeup", "blue", &AQUA},
    {"chain", "blue", .choose = chain_hue},
    {"java", "yellow", .choose = java_hue},
    {"js", "yellow", .choose = js_hue},
    {"perl", "yellow", .choose = perl_hue},
    {"red", "grey", &RED},
    {"green", "grey", &GREEN},
    {"blue", "grey", &BLUE},
    {"aqua", "grey", &AQUA},
    {"yellow", "grey", &YELLOW},
    {"purple", "grey", &PURPLE},
    {"orange", "grey", &ORANGE},
};

const char *palette_name(size_t position) {
    return position < ARRAY_SIZE(palettes) ? palettes[position].name : NULL;
}

static color_t blend(struct hue hue, double share) {
    color_t color = 0;
    for (int shift = 0; shift < 24; shift += 8) {
        double from = hue.from >> shift & 0xFF, to = hue.to >> shift & 0xFF;
        color |= (color_t)lround(from + (to - from) * share) << shift;
    }
    return color;
}

static color_t pick(const struct hue *hue, struct span name, uint64_t seed) {
    return blend(*hue, (double)(XXH3_64bits_withSeed(name.data, name.size, seed) & 0xFF) / 0xFF);
}

color_t palette_color(int palette, struct span name, uint64_t seed) {
    const struct palette *chosen = &palettes[palette];
    struct span bare = tag_strip(name);
    return pick(chosen->hue ? chosen->hue : chosen->choose(bare, tag_of(name)), bare, seed);
}

bool palette_shows_wakers(int palette) {
    return palettes[palette].choose == chain_hue;
}

color_t palette_waker_color(struct span name, uint64_t seed) {
    return pick(&AQUA, tag_strip(name), seed);
}

bool palette_separator_color(struct span name, color_t *color) {
    bool is_long = span_equal(name, SPAN("--"));
    *color = is_long ? 0xa0a0a0 : 0xc8c8c8;
    return is_long || span_equal(name, SPAN("-"));
}

color_t palette_change_color(double change) {
    static const struct hue grew = {0xffd2d2, 0xff0000}, shrank = {0xd2d2ff, 0x0000ff};
    return change == 0 ? 0xffffff : blend(change > 0 ? grew : shrank, fabs(change));
}

bool palette_parse_background(const char *text, struct background *background) {
    static const struct {
        const char *name;
        struct background colors;
    } gradients[] = {
        {"yellow", {0xeeeeee, 0xeeeeb0}}, {"blue", {0xeeeeee, 0xe0e0ff}},
        {"green", {0xeef2ee, 0xe0ffe0}},  {"grey", {0xf8f8f8, 0xe8e8e8}},
        {"gray", {0xf8f8f8, 0xe8e8e8}},
    };
    for (size_t i = 0; i < ARRAY_SIZE(gradients); i++) {
        if (strcmp(gradients[i].name, text) == 0) {
            *background = gradients[i].colors;
            return true;
        }
    }
    struct span digits = span_of(text);
    uint64_t flat;
    if (!span_eat(&digits, SPAN("#")) || digits.size != 6 || !span_all(digits, is_hex_digit) ||
        !span_to_hex(digits, &flat))
        return false;
    *background = (struct background){(color_t)flat, (color_t)flat};
    return true;
}

struct background palette_background(int palette) {
    struct background background = {0};
    palette_parse_background(palettes[palette].background, &background);
    return background;
}
