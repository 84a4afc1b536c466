#include "flame/browse/panels.h"

#include <inttypes.h>
#include <stdlib.h>

#include "flame/model/label.h"
#include "lib/base/utf8.h"
#include "lib/source/code_sums.h"
#include "lib/source/line_sums.h"

enum { AMOUNT_COLUMNS = 11, NUMBERS_COLUMNS = 2 * (8 + 1 + AMOUNT_COLUMNS) + 6 };

static void add_share(struct buffer *out, const struct view *view, weight_t part, weight_t whole) {
    struct buffer amount = {0};
    view_add_amount(&amount, view, part);
    buffer_printf(out, "%7.2f%% %*s", weight_percent(part, whole), AMOUNT_COLUMNS,
                  buffer_string(&amount));
    buffer_deinit(&amount);
}

static void add_row(struct buffer *out, const struct view *view, const struct state *state,
                    const struct row *row) {
    struct sides whole = view->rows.whole;
    if (!view->value.is_differential) {
        add_share(out, view, row->self.after, whole.after);
        add_share(out, view, row->total.after, whole.after);
        return;
    }
    struct sides sides = state->diff_by == DIFF_BY_TOTAL ? row->total : row->self;
    double after = weight_percent(sides.after, whole.after);
    double before = weight_percent(sides.before, whole.before);
    bool negate = view->graph.options.negate;
    buffer_printf(out, "%7.2f%% %7.2f%% %+8.2f", negate ? after : before, negate ? before : after,
                  negate ? before - after : after - before);
}

void panels_add_table(struct buffer *out, const struct view *view, const struct state *state,
                      size_t first, size_t count, size_t columns) {
    const struct pane *pane = view->pane;
    if (view->value.is_differential)
        buffer_printf(out, "%8s %8s %8s", "Before", "After", "Change");
    else
        buffer_printf(out, "%8s %*s%8s %*s", "Self", AMOUNT_COLUMNS, "", "Total", AMOUNT_COLUMNS,
                      "");
    buffer_printf(out, "      %s (%zu)\n",
                  pane->kind == PANE_CALLERS   ? "Direct callers"
                  : pane->kind == PANE_CALLEES ? "Direct callees"
                  : view_is_zoomed(view)       ? "Functions, as shares of the zoom"
                                               : "Functions",
                  view->rows.count);
    struct buffer label = {0};
    for (size_t i = first; i < MIN(first + count, view->rows.count); i++) {
        const struct function *function =
            nodes_function(&view->nodes, view->rows.items[i].function);
        add_row(out, view, state, &view->rows.items[i]);
        label_fit(&label, &(struct frame){.function = function->name},
                  MAX(columns, NUMBERS_COLUMNS + 20) - NUMBERS_COLUMNS, utf8_head_columns);
        buffer_add_string(out, function->space == IN_KERNEL ? "  [k] " : "      ");
        buffer_add(out, buffer_span(&label));
        buffer_add_char(out, '\n');
    }
    buffer_deinit(&label);
}

/* Appends TEXT in lines that fit, after START and then after as many spaces. */
static void add_wrapped(struct buffer *out, const char *start, struct span text, size_t columns) {
    int indent = (int)strlen(start);
    for (; text.size; start = "") {
        struct span line = utf8_head_columns(text, MAX(columns, 20) - (size_t)indent);
        const char *space = line.size < text.size ? span_find_last(line, ' ') : NULL;
        line = space && space > line.data ? span_between(line.data, space) : line;
        buffer_printf(out, "%*s", indent, start);
        utf8_add_printable(out, line);
        buffer_add_char(out, '\n');
        text = span_trim_start(span_skip(text, line.size));
    }
}

void panels_add_findings(struct buffer *out, struct view *view, struct span notes, size_t columns) {
    const finding_list *findings = view_findings(view);
    buffer_add_string(out, "Findings of the whole profile; 1 to 9 light their frames\n");
    while (notes.size)
        add_wrapped(out, "  - ", span_cut(&notes, '\n'), columns);
    if (!findings)
        buffer_add_string(out, view->value.is_differential
                                   ? "A differential has none here; see difffold --explain.\n"
                                   : "There are no samples.\n");
    for (size_t i = 0; findings && i < findings->count; i++) {
        char *number = xasprintf("%2zu. ", i + 1);
        add_wrapped(out, number, buffer_span(&findings->items[i].text), columns);
        add_wrapped(out, "    ", buffer_span(&findings->items[i].evidence), columns);
        free(number);
    }
}

/* A listing of lines or of instructions that is being written. */
struct lister {
    struct buffer *out;
    struct view *view;
    struct buffer pattern;
    string_list patterns; /* It has that one, which matches the function. */
    size_t lines;         /* Below the heading. */
    size_t hottest;
    weight_t most;
};

static void start_listing(struct lister *lister, const char *what, const struct frame *frame) {
    search_add_exact(&lister->pattern, frame->bare);
    *VECTOR_PUSH(lister->patterns) = buffer_string(&lister->pattern);
    buffer_printf(lister->out, "   Self  Children  %s of %.*s\n", what, SPAN_ARGS(frame->bare));
}

/* Ends the line before, and starts one with its shares, which are blank if it has no weight. */
static void start_line(struct lister *lister, weight_t self, weight_t total) {
    weight_t whole = profile_total(&lister->view->value, MAIN_COLUMN);
    buffer_add_string(lister->out, lister->lines ? "\n" : "");
    if (total)
        buffer_printf(lister->out, "%6.2f%%  %7.2f%%  ", weight_percent(self, whole),
                      weight_percent(total, whole));
    else
        buffer_printf(lister->out, "%19s", "");
    if (total > lister->most) {
        lister->most = total;
        lister->hottest = lister->lines;
    }
    lister->lines++;
}

static void add_note(struct lister *lister, const char *format, ...) PRINTF_LIKE(2, 3);
static void add_note(struct lister *lister, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = xvasprintf(format, arguments);
    va_end(arguments);
    buffer_add_string(lister->out, lister->lines++ ? "\n" : "");
    utf8_add_printable(lister->out, span_of(text));
    free(text);
}

static size_t finish_listing(struct lister *lister, struct error *error) {
    if (error)
        add_note(lister, "%s", error->message);
    error_destroy(error);
    buffer_add_char(lister->out, '\n');
    buffer_deinit(&lister->pattern);
    free(lister->patterns.items);
    return lister->hottest;
}

/* The file that has the site's lines up to LAST, or NULL. It starts a line that says which. */
static const struct source *open_source(struct lister *lister, const struct site *site,
                                        uint32_t last) {
    struct sources *sources = &lister->view->sources;
    const struct source *source = site->file.size ? sources_find(sources, site) : NULL;
    if (!site->file.size)
        add_note(lister, "No lines here; they need a recording of a build with -g.");
    else if (!source || last > source->lines.count)
        add_note(lister, "Give --source the folder of %.*s, as it was built.",
                 SPAN_ARGS(site->path));
    else if (sources_is_newer(sources, source, site))
        add_note(lister, "Newer than the build, so its lines may have moved: %s", source->path);
    else
        add_note(lister, "%s", source->path);
    return source && last <= source->lines.count ? source : NULL;
}

static void add_line(struct lister *lister, const struct source *source, uint32_t number,
                     const struct line_sum *sum) {
    start_line(lister, sum ? sum->self : 0, sum ? sum->total : 0);
    if (number)
        buffer_printf(lister->out, "%5" PRIu32 "  ", number);
    else
        buffer_add_string(lister->out, "[no line]");
    if (source && number)
        source_add_line(lister->out, source, number);
}

static void list_lines(struct lister *lister, const struct function_part *part) {
    const struct source *source =
        open_source(lister, part->sum.site, VECTOR_LAST(part->lines).site->line);
    uint32_t next = 1, context = source ? CONTEXT_LINES : 0;
    for (size_t i = 0; i < part->lines.count; i++) {
        uint32_t number = part->lines.items[i].site->line;
        size_t end = i + 1 < part->lines.count ? part->lines.items[i + 1].site->line
                     : source                  ? source->lines.count + 1
                                               : 0;
        if (source && next > 1 && next + context < number)
            add_note(lister, "%21s...", "");
        for (next = MAX(next, number - MIN(number, context)); next < number; next++)
            add_line(lister, source, next, NULL);
        add_line(lister, source, number, &part->lines.items[i]);
        for (next = number + 1; number && next <= number + context && next < end; next++)
            add_line(lister, source, next, NULL);
    }
}

size_t panels_add_source(struct buffer *out, struct view *view, uint32_t frame) {
    struct lister lister = {out, view};
    start_listing(&lister, "Lines", profile_frame(&view->graph.profile, frame));
    view_find_sites(view);
    function_parts parts = {0};
    struct error *error =
        line_sums_find(&parts, &view->value, &view->sites, &lister.patterns, NULL);
    for (size_t i = 0; i < parts.count; i++)
        list_lines(&lister, &parts.items[i]);
    line_sums_deinit(&parts);
    return finish_listing(&lister, error);
}

static void add_site(struct lister *lister, const struct site *site) {
    struct sources *sources = &lister->view->sources;
    const struct source *source = sources_find(sources, site);
    start_line(lister, 0, 0);
    site_format(lister->out, site, site->line);
    if (!source || site->line > source->lines.count)
        return;
    struct buffer text = {0};
    source_add_line(&text, source, site->line);
    buffer_printf(lister->out, "%s  %.*s",
                  sources_is_newer(sources, source, site) ? " (newer than the build)" : "",
                  SPAN_ARGS(span_trim(buffer_span(&text))));
    buffer_deinit(&text);
}

static void list_instructions(struct lister *lister, const struct code_part *part,
                              const struct code_listing *listing) {
    const struct view *view = lister->view;
    const struct site *last = NULL;
    for (size_t i = 0; i < listing->instructions.count; i++) {
        const struct listed_instruction *instruction = &listing->instructions.items[i];
        if (!code_part_has(part, listing, instruction, &view->value.frames))
            continue;
        const struct site *site =
            instruction->frame_count
                ? &view->sites.by_frame[listing->frames.items[instruction->first_frame]]
                : NULL;
        if (site && site != last && site->line)
            add_site(lister, site);
        last = site;
        start_line(lister, instruction->self, instruction->total);
        buffer_printf(lister->out, "%c%c %" PRIx64 "  %.*s", instruction->loops ? '|' : ' ',
                      instruction->is_target ? '>' : ' ', instruction->address,
                      SPAN_ARGS(instruction->text));
    }
}

static struct error *load_code(struct view *view, const struct frame *frame,
                               struct code_listing *listing) {
    struct machine_code *code = view->options->code;
    if (code && frame->place)
        return machine_code_list(code, *frame->place, &view->graph.profile.frames, listing);
    if (code)
        TRY(machine_code_check_files(code));
    return error_create(frame->space == SPACE_KERNEL ? "the kernel's code is not at hand"
                        : frame->space == SPACE_JIT
                            ? "the code of a JIT needs a jitdump"
                            : "they need a whole perf.data and the file that ran");
}

size_t panels_add_code(struct buffer *out, struct view *view, uint32_t frame) {
    struct lister lister = {out, view};
    start_listing(&lister, "Instructions", profile_frame(&view->graph.profile, frame));
    code_parts parts = {0};
    struct error *error = code_parts_find(&parts, &view->value, &lister.patterns, NULL);
    struct code_listing *codes = xcalloc(parts.count, sizeof *codes);
    for (size_t i = 0; i < parts.count; i++) {
        struct error *missing = load_code(view, &parts.items[i].frame, &codes[i]);
        if (missing)
            add_note(&lister, "No instructions: %s.", missing->message);
        error_destroy(missing);
    }
    view_find_sites(view);
    code_sums_weigh(parts.items, codes, parts.count, &view->value);
    for (size_t i = 0; i < parts.count; i++) {
        if (i && codes[i].instructions.count)
            add_note(&lister, "%s", "");
        list_instructions(&lister, &parts.items[i], &codes[i]);
        code_listing_deinit(&codes[i]);
    }
    free(codes);
    free(parts.items);
    return finish_listing(&lister, error);
}
