#include "flame/options.h"

#include <iconv.h>
#include <strings.h>
#include <time.h>
#include <unistd.h>

#include "lib/cli/sort_key.h"
#include "lib/profile/unit.h"
#include "lib/source/source.h"

enum { NARROWEST = 21, LARGEST_FONT = 1000 };

static const char *sort_name(size_t position) {
    return sort_word(position, SORT_NAME);
}

#define AT(member) .offset = offsetof(struct flame_options, member)
#define FLAG(member) OPTION_FLAG, AT(member), NULL
#define TEXT(member) OPTION_TEXT, AT(member)

static const struct option_spec specs[] = {
    {"title", TEXT(svg.viewer.title), "T", "the heading", .perl = true, .heading = "Text"},
    {"subtitle", TEXT(svg.viewer.subtitle), "T", "a second heading", .perl = true},
    {"notes", TEXT(svg.notes), "T", "a comment inside the file", .perl = true},
    {"countname", TEXT(graph.count_name), "T", "what is counted", .perl = true},
    {"default-countname", TEXT(graph.default_count_name), "T",
     "the same, only if the input does not say"},
    {"nametype", TEXT(svg.viewer.name_type), "T", "what the names are", .perl = true},
    {"colors", OPTION_CHOICE, AT(colors.palette), "NAME", "the palette", .perl = true,
     .choice = palette_name, .heading = "Colours"},
    {"bgcolors", TEXT(background_text), "COLOR", "the background, by name or as #rrggbb",
     .perl = true, .choice = palette_background_name},
    {"hash", FLAG(hash), "colour by name, as is the default", .perl = true},
    {"random", FLAG(random), "other colours on each run", .perl = true},
    {"cp", FLAG(consistent_palette), "keep colours in ./palette.map", .perl = true},
    {"width", OPTION_COUNT, AT(svg.layout.width), "N", "the graph's width in pixels", .perl = true,
     .heading = "Layout"},
    {"height", OPTION_COUNT, AT(svg.layout.frame_height), "N", "a frame's height in pixels",
     .perl = true},
    {"minwidth", TEXT(min_width_text), "N[%]", "leave out thinner frames", .perl = true},
    {"detail", OPTION_COUNT, AT(svg.viewer.detail), "N", "how many frames are kept for zooming"},
    {"fonttype", TEXT(svg.font_type), "FONT", "the font", .perl = true},
    {"fontsize", OPTION_NUMBER, AT(svg.layout.font_size), "N", "the font's size in pixels",
     .perl = true},
    {"fontwidth", OPTION_NUMBER, AT(svg.layout.font_width), "N",
     "a letter's width over the font's size", .perl = true},
    {"encoding", TEXT(svg.encoding), "NAME", "the encoding that the file declares", .perl = true},
    {"nameattr", TEXT(nameattr_path), "FILE", "links and attributes by name", .perl = true},
    {"total", TEXT(total_text), "N", "the count that the whole width stands for", .perl = true},
    {"factor", OPTION_NUMBER, AT(graph.factor), "N", "multiply the counts shown", .perl = true},
    {"reverse", FLAG(graph.reverse), "merge from the leaves", .perl = true},
    {"inverted", FLAG(svg.layout.inverted), "draw an icicle graph", .perl = true},
    {"flamechart", FLAG(graph.flamechart), "draw in time order, a lane for each thread",
     .perl = true},
    {"sort", OPTION_CHOICE, AT(sort), "KEY", "order siblings by name or total",
     .choice = sort_name},
    {"timeline", FLAG(graph.timeline), "add a heat map of time, or a curve of memory"},
    {"source", OPTION_TEXTS, AT(source_folders), "DIR", "embed the hot lines of files under DIR"},
    {"terminal", FLAG(terminal), "draw in text, as wide as the terminal"},
    {"browse", FLAG(browse), "explore it in the terminal, with keys and mouse"},

    {"diff", FLAG(diff), "lines have two counts", .heading = "Differentials"},

    {"diff-by", OPTION_CHOICE, AT(graph.diff_by), "KIND", "colour by self or total change",
     .choice = graph_diff_by_name},
    {"diff-width", OPTION_CHOICE, AT(graph.diff_width), "SIDE",
     "take widths from after, before or both", .choice = graph_diff_width_name},
    {"negate", FLAG(graph.negate), "flip a differential's sign and hue", .perl = true},
    {"colorblind", FLAG(colors.colorblind), "show changes in orange and blue"},
};

const struct command flame_command = {
    .name = "flame",
    .usage = "[OPTION]... [FILE]... > graph.svg",
    .summary = "Draw a profile as an interactive flame graph.",
    .options = specs,
    .option_count = ARRAY_SIZE(specs),
    .examples = {"flame perf.data > cpu.svg",
                 "difffold -n before.data after.data | flame --title Change > diff.svg"},
    .shared = &load_option_table,
};

void flame_options_init(struct flame_options *options) {
    *options = (struct flame_options){
        .load = LOAD_DEFAULTS,
        .sort = SORT_UNSET,
        .graph.default_count_name = UNKNOWN_UNIT_WORD,
        .svg.viewer.name_type = "Function:",
        .svg.font_type = "Verdana",
        .colors.palette = -1,
        .svg.layout.frame_height = 16,
        .svg.viewer.detail = 2000000,
        .svg.layout.font_size = 12,
        .svg.layout.font_width = 0.59,
        .graph.factor = 1,
    };
}

/* Scripts pass an empty value for "the default". */
static bool is_given(const char *text) {
    return text && *text;
}

static struct error *resolve_numbers(struct flame_options *options) {
    struct span text = span_of(options->min_width_text ? options->min_width_text : "0.1");
    weight_t min_width;
    options->svg.layout.min_width_is_given = options->min_width_text != NULL;
    options->svg.layout.min_width_is_percent = span_eat_end(&text, SPAN("%"));
    if (!weight_parse(text, &min_width))
        return error_create("--minwidth takes pixels or a percentage, such as 0.1 or 2%%; not '%s'",
                            options->min_width_text);
    options->svg.layout.min_width = weight_to_double(min_width);
    if (is_given(options->total_text) &&
        (!weight_parse(span_of(options->total_text), &options->graph.total) ||
         options->graph.total > WEIGHT_MAX))
        return error_create("--total takes a count up to 2^64-1; not '%s'", options->total_text);
    if (options->svg.layout.width && options->svg.layout.width < NARROWEST)
        return error_create("--width must be at least %d, to leave room inside the margins",
                            NARROWEST);
    if (options->svg.layout.font_size > LARGEST_FONT)
        return error_create("--fontsize must be at most %d", LARGEST_FONT);
    return NULL;
}

static bool is_in_encoding_name(char c) {
    return is_letter(c) || is_digit(c) || c == '-' || c == '_' || c == '.';
}

/* The file is written in ASCII, so the encoding must exist and give those bytes their meaning. */
static bool includes_ascii(const char *name) {
    /* Every XML parser knows this one, though iconv needs a module for it that may be missing. */
    if (strcasecmp(name, "ISO-8859-1") == 0)
        return true;
    iconv_t converter = iconv_open(name, "UTF-8");
    if ((intptr_t)converter == -1)
        return false;
    char ascii['~' - ' ' + 1], encoded[sizeof ascii] = {0}, *from = ascii, *to = encoded;
    size_t left = sizeof ascii, room = sizeof encoded;
    for (size_t i = 0; i < sizeof ascii; i++)
        ascii[i] = (char)(' ' + i);
    iconv(converter, &from, &left, &to, &room);
    iconv_close(converter);
    return memcmp(ascii, encoded, sizeof ascii) == 0;
}

static struct error *check_encoding(const char *name) {
    if (!is_letter(name[0]) || !span_all(span_of(name), is_in_encoding_name) ||
        !includes_ascii(name))
        return error_create("--encoding takes one that includes ASCII, such as UTF-8 or "
                            "ISO-8859-1; not '%s'",
                            name);
    return NULL;
}

/* Asks the loader for the facts and the times that the chosen drawing needs. */
static void resolve_load(struct flame_options *options) {
    struct load_options *load = &options->load;
    const struct graph_options *graph = &options->graph;
    struct legend_entry legend[MOST_LEGEND_ENTRIES];
    if (options->colors.palette >= 0) {
        load->naming.tag |= palette_legend(options->colors.palette, legend) > 0;
        load->naming.dso |= palette_is_by_library(options->colors.palette);
    }
    load->inputs = INPUTS_SUMMED;
    load->differentials = options->diff ? DIFF_ALWAYS : DIFF_DETECT;
    load->describe = true;
    load->naming.keeps_tags = true;
    options->colors.by_package = options->colors.palette == palette_find("package");
    load->facts = options->source_folders.count                      ? FACTS_WITH_LINES
                  : options->terminal && !options->colors.by_package ? FACTS_AS_SHOWN
                                                                     : FACTS_WITH_LIBRARIES;
    load->selection.keep_time = graph->timeline || (graph->flamechart && !graph->reverse);
    load->selection.keep_order = graph->flamechart || graph->timeline;
    load->selection.keeps_line_order = true;
    load->selection.changes = graph->timeline ? CHANGES_TO_DRAW : CHANGES_NONE;
    struct moment at = {0};
    if (load->selection.at && moment_parse(span_of(load->selection.at), &at))
        options->graph.at = at.kind;

    if (graph->timeline || graph->flamechart || options->terminal)
        load->one_value_for = graph->timeline     ? "a timeline"
                              : graph->flamechart ? "a flame chart"
                                                  : "a graph in the terminal";
}

struct error *flame_options_resolve(struct flame_options *options) {
    options->graph.sorts_by_total = sort_key_of(options->sort, SORT_NAME) == SORT_TOTAL;
    resolve_load(options);
    if (options->diff && options->load.no_diff)
        return error_create("--diff and --no-diff contradict each other; give one");
    if (options->graph.flamechart && options->graph.sorts_by_total)
        return error_create("a flame chart is in time order, so it takes no --sort %s",
                            sort_name((size_t)options->sort));
    if (options->graph.timeline && options->graph.flamechart)
        return error_create("--timeline and --flamechart are two ways to show time; give one");
    if (options->graph.timeline && options->diff)
        return error_create("--timeline takes no --diff; select two ranges in the page to compare "
                            "them");
    if (options->source_folders.count && (options->terminal || options->graph.flamechart))
        return error_create("--source is for a graph's page; leave it out, or %s",
                            options->terminal ? "--terminal" : "--flamechart");
    TRY(sources_check_folders(&options->source_folders));
    TRY(resolve_numbers(options));
    const char **optional[] = {&options->svg.viewer.title, &options->svg.viewer.subtitle,
                               &options->svg.notes,        &options->svg.encoding,
                               &options->nameattr_path,    &options->background_text};
    for (size_t i = 0; i < ARRAY_SIZE(optional); i++)
        if (!is_given(*optional[i]))
            *optional[i] = NULL;
    if (options->svg.encoding)
        TRY(check_encoding(options->svg.encoding));
    if (options->background_text &&
        !palette_parse_background(options->background_text, &options->svg.background))
        return error_create("--bgcolors takes yellow, blue, green, grey or #rrggbb; not '%s'",
                            options->background_text);
    options->title_is_given = options->svg.viewer.title != NULL;
    if (!options->title_is_given)
        options->svg.viewer.title = options->graph.flamechart      ? "Flame Chart"
                                    : options->svg.layout.inverted ? "Icicle Graph"
                                                                   : "Flame Graph";
    options->svg.background_is_given = options->background_text != NULL;
    options->svg.layout.has_subtitle = options->svg.viewer.subtitle != NULL;
    if (options->random && !options->hash)
        options->colors.seed = (uint64_t)time(NULL) << 32 | (uint64_t)getpid();
    return NULL;
}

void flame_options_choose_colors(struct flame_options *options, const struct graph *graph) {
    enum measure_kind kind = measure_kind(graph_measure(graph));
    /* A chart without times cannot tell which lines were waits, once their marks are hidden. */
    bool lost_waits = graph->options.flamechart && options->load.filters.hide.count &&
                      graph->earlier_waits && !graph->earlier_waits[graph->tree.stacks->count];
    if (options->colors.palette < 0 || options->colors.palette == palette_find("package"))
        options->colors.palette = palette_find(kind == MEASURE_WALL && !lost_waits ? "wall"
                                               : kind == MEASURE_BYTES             ? "mem"
                                                                                   : "hot");
    options->colors.is_v8 = options->colors.palette == palette_find("js") &&
                            graph_measure(graph)->event &&
                            span_starts(span_of(graph_measure(graph)->event), SPAN("v8-"));
    if (!options->background_text)
        options->svg.background = palette_background(
            options->colors.by_package ? palette_find("package") : options->colors.palette);
}
