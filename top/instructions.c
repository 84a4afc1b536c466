#include "top/instructions.h"

#include <inttypes.h>
#include <stdlib.h>

#include "lib/base/utf8.h"

/* An instruction is hot if it has at least one such part of its function's weight. */
enum { HOT_PARTS = 200, CONTEXT = 3, LONGEST_WHOLE_LOOP = 48, DEEPEST_LOOP = 4, AMOUNT_WIDTH = 13 };

/* One part on its way out. */
struct view {
    const struct instruction_report *report;
    const struct sites *sites;
    const struct code_part *part;
    const struct code_listing *listing;
    struct names *warnings;
    struct buffer line;
    int gutter; /* The width that its loops need. */
    int address_width;
};

static bool is_in_part(const struct view *view, const struct listed_instruction *instruction) {
    return code_part_has(view->part, view->listing, instruction, &view->report->profile->frames);
}

/* DEPTH 0 is the innermost inlined call. The site is empty if there is no such frame. */
static const struct site *site_of(const struct view *view,
                                  const struct listed_instruction *instruction, uint32_t depth) {
    static const struct site none = {.function = {""}};
    return depth < instruction->frame_count
               ? &view->sites
                      ->by_frame[view->listing->frames.items[instruction->first_frame + depth]]
               : &none;
}

static void warn_once(const struct instruction_report *report, struct names *said, char *text) {
    if (names_find(said, span_of(text)) == NO_ID)
        table_warn(report->table, "%s", text);
    names_intern(said, span_of(text));
    free(text);
}

static void add_rows(struct view *view) {
    struct table *table = view->report->table;
    for (size_t i = 0; i < view->listing->instructions.count; i++, view->line.size = 0) {
        const struct listed_instruction *instruction = &view->listing->instructions.items[i];
        const struct site *site = site_of(view, instruction, 0);
        if (!is_in_part(view, instruction))
            continue;
        table_add_text(table, view->part->frame.bare);
        buffer_printf(&view->line, "%" PRIx64, instruction->address);
        table_add_text(table, buffer_span(&view->line));
        table_add_weight(table, instruction->self);
        table_add_percent(table, shares_percent(view->report->style, instruction->self));
        view->line.size = 0;
        if (site->line)
            site_format(&view->line, site, site->line);
        table_add_text(table, buffer_span(&view->line));
        table_add_text(table, instruction->text);
    }
}

static void finish_line(struct view *view) {
    utf8_add_printable(view->report->text, span_trim_end(buffer_span(&view->line)));
    buffer_add_char(view->report->text, '\n');
    view->line.size = 0;
}

/* A blank stands for no weight, and for a total that adds only a little, as interrupts do. */
static void add_shares(struct view *view, weight_t self, weight_t total) {
    const struct shares_style *style = view->report->style;
    weight_t weights[] = {self, total - self > total / 10 ? total : 0};
    for (int i = 0; i < 2; i++) {
        if (weights[i])
            buffer_printf(&view->line, "%*.2f%%", i ? 9 : 6, shares_percent(style, weights[i]));
        else
            buffer_printf(&view->line, "%*s", i ? 10 : 7, "");
    }
    struct buffer amount = {0};
    if (style->shows_amounts && self)
        measure_format_weight(profile_measure(style->profile, MAIN_COLUMN), self, &amount);
    buffer_printf(&view->line, "%*s ", style->shows_amounts * AMOUNT_WIDTH, buffer_string(&amount));
    buffer_deinit(&amount);
}

/* A bar for each of LOOPS, of which the innermost is drawn as LAST. */
static void add_gutter(struct view *view, char mark, uint32_t loops, char last) {
    buffer_add_char(&view->line, mark);
    loops = MIN(loops, (uint32_t)view->gutter);
    for (uint32_t at = 1; at <= (uint32_t)view->gutter; at++)
        buffer_add_char(&view->line, (char)(at > loops ? ' ' : at == loops ? last : '|'));
}

static void add_source_text(struct view *view, const struct site *site) {
    struct sources *sources = view->report->sources;
    const struct source *source = sources_find(sources, site);
    if (!source || site->line > source->lines.count) {
        warn_once(view->report, view->warnings,
                  xasprintf("cannot find %.*s as it was built; give its folder with --source DIR.",
                            SPAN_ARGS(site->path)));
        return;
    }
    if (sources_is_newer(sources, source, site))
        warn_once(
            view->report, view->warnings,
            xasprintf("%s is newer than the build, so its lines may have moved.", source->path));
    struct buffer text = {0};
    source_add_line(&text, source, site->line);
    buffer_printf(&view->line, "  %.*s", SPAN_ARGS(span_trim(buffer_span(&text))));
    buffer_deinit(&text);
}

static void list_source(struct view *view, const struct listed_instruction *instruction) {
    const struct site *site = site_of(view, instruction, 0);
    const struct site *holder = site_of(view, instruction, instruction->frame_count - 1);
    add_shares(view, 0, 0);
    add_gutter(view, ' ', instruction->loops - instruction->starts_loop, '|');
    buffer_add_char(&view->line, ' ');
    if (site->line)
        site_format(&view->line, site, site->line);
    else
        buffer_add_string(&view->line, "[no line]");
    if (site != holder && holder->line) {
        buffer_printf(&view->line, " (%.*s, from ", SPAN_ARGS(site->function));
        site_format(&view->line, holder, holder->line);
        buffer_add_char(&view->line, ')');
    }
    if (site->line)
        add_source_text(view, site);
    finish_line(view);
}

static void list_instruction(struct view *view, const struct listed_instruction *instruction,
                             bool is_hottest) {
    add_shares(view, instruction->self, instruction->total);
    add_gutter(view, is_hottest ? '*' : ' ', instruction->loops,
               (char)(instruction->starts_loop ? ','
                      : instruction->ends_loop ? '`'
                                               : '|'));
    buffer_printf(&view->line, "%c  %*" PRIx64 "  %.*s", instruction->is_target ? '>' : ' ',
                  view->address_width, instruction->address, SPAN_ARGS(instruction->text));
    finish_line(view);
}

static void list_gap(struct view *view, size_t count, weight_t self) {
    add_shares(view, self, self);
    buffer_printf(&view->line, "%*s... %zu instruction%s", view->gutter + 4, "", count,
                  plural(count));
    finish_line(view);
}

/* Hot instructions are shown with their neighbours, and with the whole of a short loop. */
static bool *choose_shown(const struct view *view) {
    const struct listed_instruction *list = view->listing->instructions.items;
    size_t count = view->listing->instructions.count, weighed = 0;
    for (size_t at = 0; at < count; at++)
        weighed += list[at].total && is_in_part(view, &list[at]);
    /* In a long and even function nothing stands out, and then the mean is hot. */
    weight_t parts = weighed > HOT_PARTS ? (weight_t)weighed : HOT_PARTS;
    bool *shown = xcalloc(count, sizeof *shown);
    for (size_t at = 0, last_hot = SIZE_MAX; at < count; at++) {
        bool is_hot = (list[at].self && list[at].self * parts >= view->part->self) ||
                      (list[at].total && list[at].total * parts >= view->part->total);
        if (is_hot && is_in_part(view, &list[at])) {
            size_t first = at - MIN(at, (size_t)CONTEXT);
            memset(shown + first, true, MIN(at + CONTEXT + 1, count) - first);
            last_hot = at;
        }
        if (list[at].ends_loop && last_hot != SIZE_MAX && list[at].target <= last_hot &&
            at - list[at].target < LONGEST_WHOLE_LOOP)
            memset(shown + list[at].target, true, at + 1 - list[at].target);
    }
    for (size_t at = 1; at + 1 < count; at++)
        shown[at] |= shown[at - 1] && shown[at + 1];
    return shown;
}

static void list_heading(struct view *view) {
    const struct frame *frame = &view->part->frame;
    const struct listed_instruction *first = view->listing->instructions.items;
    const struct site *holder = site_of(view, first, first->frame_count - 1);
    const struct shares_style *style = view->report->style;
    finish_line(view);
    buffer_add(&view->line, frame->is_inlined ? frame->bare : frame->function);
    if (frame->is_inlined)
        buffer_printf(&view->line, ", inlined into %.*s", SPAN_ARGS(holder->function));
    buffer_printf(&view->line, " at %" PRIx64 " in %.*s: %.2f%% self, %.2f%% with children",
                  first->address, SPAN_ARGS(holder->library),
                  shares_percent(style, view->part->self),
                  shares_percent(style, view->part->total));
    finish_line(view);
    buffer_printf(&view->line, "   Self  Children%*s", AMOUNT_WIDTH,
                  style->shows_amounts ? "Own" : "");
    finish_line(view);
}

static bool has_same_lines(const struct view *view, const struct listed_instruction *a,
                           const struct listed_instruction *b) {
    const struct site *site = site_of(view, b, 0);
    return a ? site_of(view, a, 0) == site &&
                   site_of(view, a, a->frame_count - 1) == site_of(view, b, b->frame_count - 1)
             : !site->line;
}

static void list_part(struct view *view) {
    const struct listed_instruction *list = view->listing->instructions.items, *last = NULL;
    size_t count = view->listing->instructions.count, folded = 0;
    bool *shown = choose_shown(view);
    weight_t hottest = 0, folded_weight = 0;
    for (size_t at = 0; at < count; at++) {
        hottest = is_in_part(view, &list[at]) ? MAX(hottest, list[at].self) : hottest;
        view->gutter =
            MAX(view->gutter, (int)MIN(shown[at] * list[at].loops, (uint32_t)DEEPEST_LOOP));
    }
    view->address_width = (67 - __builtin_clzll(list[count - 1].address | 1)) / 4;
    list_heading(view);
    for (size_t at = 0; at < count; at++) {
        if (!shown[at]) {
            folded++;
            folded_weight += is_in_part(view, &list[at]) ? list[at].self : 0;
            last = NULL;
            continue;
        }
        if (folded)
            list_gap(view, folded, folded_weight);
        folded_weight = folded = 0;
        if (!has_same_lines(view, last, &list[at]))
            list_source(view, &list[at]);
        list_instruction(view, last = &list[at], hottest && list[at].self == hottest);
    }
    if (folded)
        list_gap(view, folded, folded_weight);
    free(shown);
}

static struct error *load_part(const struct instruction_report *report, const struct frame *frame,
                               struct code_listing *listing) {
    if (frame->place)
        return machine_code_list(report->code, *frame->place, &report->profile->frames, listing);
    if (frame->space == SPACE_KERNEL)
        return error_create("the kernel's code is not at hand; use perf annotate");
    if (frame->space == SPACE_JIT)
        return error_create("the code of a JIT needs a jitdump, as from `perf record -k mono -g "
                            "node --perf-prof`, and the recording itself");
    TRY(machine_code_check_files(report->code));
    return error_create("--asm needs its addresses and the file that ran; give foldtop the "
                        "perf.data, with --symfs if that is from another machine");
}

/* What cannot be listed becomes a warning, unless that is everything. */
static struct error *load_parts(const struct instruction_report *report,
                                struct code_listing *listings, struct names *said) {
    bool has_any = false, has_undecoded = false;
    for (size_t i = 0; i < report->count; i++) {
        const struct frame *frame = &report->parts[i].frame;
        struct error *error = load_part(report, frame, &listings[i]);
        has_any |= !error;
        if (error)
            warn_once(
                report, said,
                xasprintf("no instructions for %.*s: %s", SPAN_ARGS(frame->bare), error->message));
        error_destroy(error);
        for (size_t at = 0; at < listings[i].instructions.count; at++)
            has_undecoded |= !listings[i].instructions.items[at].is_decoded;
    }
    if (has_undecoded)
        table_warn(report->table,
                   "data, and instructions that Capstone does not know, are shown as .byte.");
    if (has_any)
        return NULL;
    if (report->count)
        return error_create("%s", names_get(said, 0).data);
    TRY(machine_code_check_files(report->code));
    return error_create("--annotate matches no function that has samples; foldtop lists them");
}

static void add_listings(const struct instruction_report *report, struct code_listing *listings,
                         struct names *said) {
    static const struct table_column columns[] = {
        {"function", "Function", CELL_NAME}, {"address", "Address", CELL_WORD},
        {"weight", "Weight", CELL_NUMBER},   {"percent", "Self", CELL_PERCENT},
        {"line", "Line", CELL_NAME},         {"instruction", "Instruction", CELL_NAME}};
    struct sites sites = {0};
    sites_find(&sites, report->profile);
    code_sums_weigh(report->parts, listings, report->count, report->profile);
    table_summarise(report->table,
                    "A sample often lands just after the instruction that was slow.");
    if (report->text)
        table_summarise(report->table,
                        "* marks the hottest, > the target of a jump, and | a loop.");
    else
        table_add_columns(report->table, columns, ARRAY_SIZE(columns));
    for (size_t i = 0; i < report->count; i++) {
        struct view view = {report, &sites, &report->parts[i], &listings[i], said};
        if (listings[i].instructions.count)
            (report->text ? list_part : add_rows)(&view);
        buffer_deinit(&view.line);
    }
    sites_deinit(&sites);
}

struct error *instructions_report(const struct instruction_report *report) {
    struct code_listing *listings = xcalloc(report->count, sizeof *listings);
    struct names said = {0};
    struct error *error = load_parts(report, listings, &said);
    if (!error)
        add_listings(report, listings, &said);
    for (size_t i = 0; i < report->count; i++)
        code_listing_deinit(&listings[i]);
    free(listings);
    names_deinit(&said);
    return error;
}
