#include "top/annotate.h"

#include <inttypes.h>

#include "lib/base/utf8.h"

enum { AMOUNT_WIDTH = 13 };

/* The source whose lines may be shown for PART, or NULL. What is wrong with it goes to PROBLEM. */
static const struct source *source_of(const struct annotation *annotation,
                                      const struct function_part *part, struct buffer *problem) {
    const struct site *site = part->sum.site;
    if (!site->file.size) {
        buffer_printf(problem, "%.*s has no lines; build with -g, or install its debug symbols.",
                      SPAN_ARGS(site->function));
        return NULL;
    }
    const struct source *source = sources_find(annotation->sources, site);
    uint32_t last = VECTOR_LAST(part->lines).site->line;
    if (!source)
        buffer_printf(problem, "cannot find %.*s; give its folder with --source DIR.",
                      SPAN_ARGS(site->path));
    else if (last > source->lines.count)
        buffer_printf(problem,
                      "%s has no line %" PRIu32 ", so it is not the file that was built; give that "
                      "one's folder with --source DIR.",
                      source->path, last);
    else if (sources_is_newer(annotation->sources, source, site))
        buffer_printf(problem,
                      "%s is newer than the build, so its lines may have moved; if it has changed, "
                      "record again, or give the old one's folder with --source DIR.",
                      source->path);
    return source && last <= source->lines.count ? source : NULL;
}

static void add_file_and_line(struct buffer *out, const struct site *site) {
    if (site->line)
        site_format(out, site, site->line);
    else
        buffer_add_string(out, "[no line]");
}

struct listing {
    struct buffer *out;
    const struct shares_style *style;
    const struct source *source; /* NULL if only files and lines can be shown. */
    struct buffer text;
};

/* Prints and empties the listing's text. */
static void finish_line(struct listing *listing) {
    utf8_add_printable(listing->out, span_trim_end(buffer_span(&listing->text)));
    buffer_add_char(listing->out, '\n');
    listing->text.size = 0;
}

/* SUM is NULL for a line that has no weight. */
static void add_shares(struct listing *listing, const struct line_sum *sum) {
    const struct shares_style *style = listing->style;
    struct buffer amount = {0};
    if (sum)
        buffer_printf(&listing->text, "%6.2f%%  %7.2f%%", shares_percent(style, sum->self),
                      shares_percent(style, sum->total));
    else
        buffer_printf(&listing->text, "%17s", "");
    for (int i = 0; i < 2 && style->shows_amounts; i++, amount.size = 0) {
        if (sum)
            measure_format_weight(profile_measure(style->profile, MAIN_COLUMN),
                                  i ? sum->total : sum->self, &amount);
        buffer_printf(&listing->text, " %*s", AMOUNT_WIDTH, buffer_string(&amount));
    }
    buffer_add_string(&listing->text, "  ");
    buffer_deinit(&amount);
}

static void list_heading(struct listing *listing, const struct function_part *part) {
    const struct site *site = part->sum.site;
    struct buffer *text = &listing->text;
    buffer_add(text, site->function);
    if (site->library.size)
        buffer_printf(text, " in %.*s", SPAN_ARGS(site->library));
    if (site->file.size)
        buffer_printf(text, ", %.*s",
                      SPAN_ARGS(listing->source ? span_of(listing->source->path) : site->path));
    buffer_printf(text, ": %.2f%% self, %.2f%% with children",
                  shares_percent(listing->style, part->sum.self),
                  shares_percent(listing->style, part->sum.total));
    finish_line(listing);
}

static void list_columns(struct listing *listing) {
    buffer_add_string(&listing->text, "   Self  Children");
    if (listing->style->shows_amounts)
        buffer_printf(&listing->text, " %*s %*s", AMOUNT_WIDTH, "Own", AMOUNT_WIDTH, "Inclusive");
    buffer_add_string(&listing->text, listing->source ? "   Line" : "  Line");
    finish_line(listing);
}

/* Lists the lines from FIRST to LAST. *NEXT moves on through the sums, which end at END. */
static void list_stretch(struct listing *listing, uint32_t first, uint32_t last,
                         const struct line_sum **next, const struct line_sum *end) {
    for (uint32_t number = first; number <= last; number++) {
        while (*next < end && (*next)->site->line < number)
            ++*next;
        add_shares(listing, *next < end && (*next)->site->line == number ? *next : NULL);
        buffer_printf(&listing->text, "%5" PRIu32 "  ", number);
        source_add_line(&listing->text, listing->source, number);
        finish_line(listing);
    }
}

static void list_lines(struct listing *listing, const struct function_part *part) {
    const struct line_sum *next = part->lines.items, *end = next + part->lines.count;
    weight_t hot = line_sums_least_hot(part);
    uint32_t listed = 0;
    for (const struct line_sum *line = part->lines.items; line < end; line++) {
        uint32_t number = line->site->line;
        if (line->total < hot)
            continue;
        if (!listing->source || !number) {
            add_shares(listing, line);
            add_file_and_line(&listing->text, line->site);
            finish_line(listing);
            continue;
        }
        uint32_t first = number > CONTEXT_LINES ? number - CONTEXT_LINES : 1;
        uint32_t last = (uint32_t)MIN(number + CONTEXT_LINES, listing->source->lines.count);
        if (listed && first <= listed + 2) {
            first = listed + 1;
        } else if (listed) {
            add_shares(listing, NULL);
            buffer_add_string(&listing->text, "  ...");
            finish_line(listing);
        }
        list_stretch(listing, first, last, &next, end);
        listed = last;
    }
}

void annotate_list(const struct annotation *annotation, struct buffer *out) {
    struct listing listing = {.out = out, .style = annotation->style};
    struct buffer problem = {0};
    for (size_t i = 0; i < annotation->count; i++, problem.size = 0) {
        const struct function_part *part = &annotation->parts[i];
        listing.source = source_of(annotation, part, &problem);
        buffer_add_char(out, '\n');
        list_heading(&listing, part);
        if (problem.size) {
            buffer_printf(&listing.text, "Warning: %s", buffer_string(&problem));
            finish_line(&listing);
        }
        if (!part->sum.site->file.size)
            continue;
        list_columns(&listing);
        list_lines(&listing, part);
    }
    buffer_deinit(&problem);
    buffer_deinit(&listing.text);
}

static void add_rows(struct table *table, const struct shares_style *style,
                     const struct function_part *part, const struct source *source) {
    struct buffer text = {0};
    for (size_t i = 0; i < part->lines.count; i++, text.size = 0) {
        const struct line_sum *line = &part->lines.items[i];
        shares_add(table, style, &line->self, &line->total);
        table_add_text(table, SPAN(""));
        add_file_and_line(&text, line->site);
        table_add_text(table, buffer_span(&text));
        table_add_text(table, line->site->function);
        text.size = 0;
        if (source && line->site->line)
            source_add_line(&text, source, line->site->line);
        table_add_text(table, buffer_span(&text));
    }
    buffer_deinit(&text);
}

void annotate_tabulate(const struct annotation *annotation, struct table *table) {
    static const struct table_column own[] = {{"space", NULL, CELL_SPACE},
                                              {"name", "Line", CELL_NAME},
                                              {"function", "Function", CELL_NAME},
                                              {"source", "Source", CELL_NAME}};
    shares_add_columns(table, annotation->style);
    table_add_columns(table, own, ARRAY_SIZE(own));
    struct buffer problem = {0};
    struct names said = {0};
    for (size_t i = 0; i < annotation->count; i++, problem.size = 0) {
        const struct function_part *part = &annotation->parts[i];
        add_rows(table, annotation->style, part, source_of(annotation, part, &problem));
        if (problem.size && names_find(&said, buffer_span(&problem)) == NO_ID)
            table_warn(table, "%s", buffer_string(&problem));
        names_intern(&said, buffer_span(&problem));
    }
    names_deinit(&said);
    buffer_deinit(&problem);
}
