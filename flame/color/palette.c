#include "flame/color/palette.h"

#include <math.h>

#include "lib/base/alloc.h"
#include "lib/base/index.h"

/* A name's colour lies between the two. The ranges are those that readers of flame graphs know. */
struct hue {
    color_t from;
    color_t to;
};

static const struct hue RED = {0xdc4b4b, 0xff8282}, GREEN = {0x32c832, 0x6eff6e},
                        BLUE = {0x6e6ee6, 0x9b9bff}, YELLOW = {0xafaf32, 0xe6e646},
                        PURPLE = {0xbe50be, 0xff8cff}, AQUA = {0x32a5a5, 0x6edcdc},
                        ORANGE = {0xbe5a00, 0xff9b00}, HOT = {0xe63c0f, 0xffe137},
                        MEM = {0x00be00, 0x00f0cd}, IO = {0x7878dc, 0xa5a5fa},
                        GREY = {0xaaaaaa, 0xcdcdcd};

static bool contains(struct span name, const char *part) {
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
static const struct hue *native_hue(const struct frame *frame) {
    struct span name = frame->name;
    return frame->space == SPACE_KERNEL ? &ORANGE : contains(name, "::") ? &YELLOW : &RED;
}

static const struct hue *java_hue(const struct frame *frame) {
    struct span name = frame->name;
    if (frame->is_inlined)
        return &AQUA;
    return frame->space == SPACE_JIT || is_java_package(name) || contains(name, ":::")
               ? &GREEN
               : native_hue(frame);
}

static const struct hue *js_hue(const struct frame *frame) {
    struct span name = frame->name;
    const char *path = span_find(name, '/');
    if (frame->space == SPACE_JIT)
        return path ? &GREEN : &AQUA;
    if (frame->space == SPACE_KERNEL || contains(name, "::"))
        return native_hue(frame);
    if (!span_trim(name).size || (path && contains(span_between(path, span_end(name)), ".js")))
        return &GREEN;
    return span_find(name, ':') ? &AQUA : &RED;
}

static const struct hue *perl_hue(const struct frame *frame) {
    struct span name = frame->name;
    bool perl = !contains(name, "::") && (contains(name, "Perl") || contains(name, ".pl"));
    return perl ? &GREEN : native_hue(frame);
}

static const struct hue *chain_hue(const struct frame *frame) {
    return frame->is_waker ? &AQUA : &BLUE;
}

static const struct hue *wall_hue(const struct frame *frame) {
    return frame->kind == FRAME_WAIT ? &IO : &HOT;
}

static bool starts_with_any(struct span name, const char *first, const char *second,
                            const char *third) {
    return span_starts(name, span_of(first)) || span_starts(name, span_of(second)) ||
           span_starts(name, span_of(third));
}

static const struct hue *rust_hue(const struct frame *frame) {
    struct span name = frame->name;
    span_eat(&name, SPAN("<"));
    if (frame->space == SPACE_KERNEL || !contains(name, "::"))
        return native_hue(frame);
    return starts_with_any(name, "std::", "core::", "alloc::") ? &YELLOW : &GREEN;
}

static const struct hue *python_hue(const struct frame *frame) {
    struct span name = frame->name;
    if (frame->space == SPACE_KERNEL)
        return &ORANGE;
    if (!contains(name, ".py") && !contains(name, "<frozen ") && !span_starts(name, SPAN("py::")))
        return starts_with_any(name, "Py", "_Py", "pymain") ? &YELLOW : &RED;
    bool installed =
        contains(name, "-packages/") || contains(name, "/lib/python") || contains(name, "<frozen ");
    return installed ? &AQUA : &GREEN;
}

static const struct hue *space_hue(const struct frame *frame) {
    static const struct hue *const by_space[] = {[SPACE_USER] = &BLUE,
                                                 [SPACE_KERNEL] = &ORANGE,
                                                 [SPACE_JIT] = &GREEN,
                                                 [SPACE_UNKNOWN] = &GREY};
    return frame->is_inlined ? &AQUA : frame->is_waker ? &PURPLE : by_space[frame->space];
}

static const struct palette {
    const char *name;
    const char *background;
    const struct hue *hue; /* NULL if CHOOSE picks one for each name. */
    const struct hue *(*choose)(const struct frame *frame);
    struct {
        const char *label;
        const struct hue *hue;
    } legend[MOST_LEGEND_ENTRIES];
    enum second_color second_use;
} palettes[] = {
    {.name = "hot", .background = "yellow", .hue = &HOT},
    {.name = "mem", .background = "green", .hue = &MEM},
    {.name = "io", .background = "blue", .hue = &IO},
    {.name = "wakeup", .background = "blue", .hue = &AQUA},
    {.name = "chain",
     .background = "blue",
     .hue = NULL,
     .choose = chain_hue,
     .legend = {{"waiting", &BLUE}, {"waker", &AQUA}},
     .second_use = SECOND_FOR_WAKERS},
    {.name = "wall",
     .background = "yellow",
     .choose = wall_hue,
     .legend = {{"mostly running", &HOT}, {"mostly waiting", &IO}},
     .second_use = SECOND_FOR_WAITS},
    {.name = "java",
     .background = "yellow",
     .hue = NULL,
     .choose = java_hue,
     .legend = {{"Java", &GREEN},
                {"inlined", &AQUA},
                {"C++", &YELLOW},
                {"kernel", &ORANGE},
                {"other", &RED}}},
    {.name = "js",
     .background = "yellow",
     .hue = NULL,
     .choose = js_hue,
     .legend = {{"JavaScript", &GREEN},
                {"built-in", &AQUA},
                {"C++", &YELLOW},
                {"kernel", &ORANGE},
                {"other", &RED}}},
    {.name = "perl",
     .background = "yellow",
     .hue = NULL,
     .choose = perl_hue,
     .legend = {{"Perl", &GREEN}, {"C++", &YELLOW}, {"kernel", &ORANGE}, {"other", &RED}}},
    {.name = "rust",
     .background = "yellow",
     .hue = NULL,
     .choose = rust_hue,
     .legend = {{"crates", &GREEN}, {"std", &YELLOW}, {"kernel", &ORANGE}, {"other", &RED}}},
    {.name = "python",
     .background = "yellow",
     .hue = NULL,
     .choose = python_hue,
     .legend = {{"Python", &GREEN},
                {"libraries", &AQUA},
                {"interpreter", &YELLOW},
                {"kernel", &ORANGE},
                {"other", &RED}}},
    {.name = "space",
     .background = "grey",
     .hue = NULL,
     .choose = space_hue,
     .legend = {{"user", &BLUE},
                {"kernel", &ORANGE},
                {"JIT", &GREEN},
                {"inlined", &AQUA},
                {"waker", &PURPLE},
                {"untagged", &GREY}}},
    {.name = "dso", .background = "grey", .hue = &GREY},
    {.name = "package", .background = "grey", .hue = &GREY},
    {.name = "red", .background = "grey", .hue = &RED},
    {.name = "green", .background = "grey", .hue = &GREEN},
    {.name = "blue", .background = "grey", .hue = &BLUE},
    {.name = "aqua", .background = "grey", .hue = &AQUA},
    {.name = "yellow", .background = "grey", .hue = &YELLOW},
    {.name = "purple", .background = "grey", .hue = &PURPLE},
    {.name = "orange", .background = "grey", .hue = &ORANGE},
};

const char *palette_name(size_t position) {
    return position < ARRAY_SIZE(palettes) ? palettes[position].name : NULL;
}

int palette_find(const char *name) {
    int position = 0;
    while (strcmp(palettes[position].name, name) != 0)
        position++;
    return position;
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

color_t palette_color(int palette, const struct frame *frame, uint64_t seed) {
    const struct palette *chosen = &palettes[palette];
    struct span bare = frame->name;
    return pick(chosen->hue ? chosen->hue : chosen->choose(frame), bare, seed);
}

color_t palette_v8_color(const struct frame *frame, uint64_t seed) {
    struct span bare = frame->name;
    bool is_made_up = span_equal(bare, SPAN("v8")) ||
                      (span_starts(bare, SPAN("(")) && !span_starts(bare, SPAN("(anonymous")));
    return pick(is_made_up ? &RED : frame->space == SPACE_USER ? &AQUA : &GREEN, bare, seed);
}

enum second_color palette_second_use(int palette) {
    return palettes[palette].second_use;
}

color_t palette_second_color(int palette, const struct frame *frame, uint64_t seed) {
    return pick(palettes[palette].second_use == SECOND_FOR_WAKERS ? &AQUA : &IO, frame->name, seed);
}

bool palette_is_by_library(int palette) {
    return strcmp(palettes[palette].name, "dso") == 0;
}

static const struct hue *const library_hues[LIBRARY_HUES + 1] = {&RED,    &GREEN, &BLUE,   &YELLOW,
                                                                 &PURPLE, &AQUA,  &ORANGE, &GREY};

color_t palette_library_color(size_t position, const struct frame *frame, uint64_t seed) {
    return pick(library_hues[position], frame->name, seed);
}

struct legend_entry palette_library_entry(size_t position, struct span label) {
    return (struct legend_entry){.label = label, .color = blend(*library_hues[position], 0.5)};
}

bool palette_separator_color(const struct frame *frame, color_t *color) {
    *color = frame->kind == FRAME_WAKER_MARK ? 0xa0a0a0 : 0xc8c8c8;
    return frame->kind == FRAME_WAKER_MARK || frame->kind == FRAME_DIVIDER;
}

color_t palette_change_color(double change, bool colorblind) {
    enum { WHITE = 0xffffff };
    color_t grew = colorblind ? 0xff8c00 : 0xff3c3c, shrank = colorblind ? 0x3c8cff : 0x5a5aff;
    /* The least change must still show. flame/viewer/graph/colors.js uses the same scale. */
    return change == 0 ? WHITE
                       : blend((struct hue){WHITE, change > 0 ? grew : shrank},
                               0.125 + 0.875 * fabs(change));
}

size_t palette_legend(int palette, struct legend_entry entries[MOST_LEGEND_ENTRIES]) {
    size_t count = 0;
    for (; count < MOST_LEGEND_ENTRIES && palettes[palette].legend[count].label; count++)
        entries[count] =
            (struct legend_entry){.label = span_of(palettes[palette].legend[count].label),
                                  .color = blend(*palettes[palette].legend[count].hue, 0.5)};
    return count;
}

static const struct {
    const char *name;
    struct background colors;
} gradients[] = {
    {"yellow", {.top = 0xeeeeee, .bottom = 0xeeeeb0}},
    {"blue", {.top = 0xeeeeee, .bottom = 0xe0e0ff}},
    {"green", {.top = 0xeef2ee, .bottom = 0xe0ffe0}},
    {"grey", {.top = 0xf8f8f8, .bottom = 0xe8e8e8}},
    {"gray", {.top = 0xf8f8f8, .bottom = 0xe8e8e8}},
};

const char *palette_background_name(size_t position) {
    return position < ARRAY_SIZE(gradients) ? gradients[position].name : NULL;
}

bool palette_parse_background(const char *text, struct background *background) {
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
    *background = (struct background){.top = (color_t)flat, .bottom = (color_t)flat};
    return true;
}

struct background palette_background(int palette) {
    struct background background = {0};
    palette_parse_background(palettes[palette].background, &background);
    return background;
}
