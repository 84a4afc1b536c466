#include "collapse/readers/folded/tally.h"

#include <inttypes.h>

static const char NO_COUNT[] = "no count at the end of the line";

/* Only a tab before a count shows a spreadsheet. Without one, our header shows our own output. */
static bool is_total_row(struct folded_tally *tally, const struct folded_batch *batch,
                         const struct folded_entry *entry, struct span name) {
    if (!entry->count || (entry->count != tally->open_sum && entry->count != tally->total) ||
        !spreadsheet_is_total(name))
        return false;
    if (tally->signs.has_tabs || batch->signs.has_tabs)
        return true;
    bool is_lone = tally->open_rows == 1 && !tally->total_rows.count;
    if (is_lone && !tally->signs.has_header)
        tally->lone_total = tally->lines + entry->line;
    return !is_lone && !tally->signs.has_header;
}

bool folded_tally_count(struct folded_tally *tally, const struct folded_batch *batch,
                        const struct folded_entry *entry, struct span lone_frame) {
    if (lone_frame.size && is_total_row(tally, batch, entry, lone_frame)) {
        damage_add(&tally->total_rows, tally->lines + entry->line, NULL);
        tally->open_rows = 0;
        tally->open_sum = 0;
        return false;
    }
    tally->total += entry->count;
    tally->open_sum += entry->count;
    tally->open_rows++;
    return true;
}

void folded_tally_add(struct folded_tally *tally, const struct folded_batch *batch,
                      struct span text) {
    if (batch->heading_line && (tally->heading_line || tally->data_lines || tally->bad.count))
        damage_add(&tally->bad, tally->lines + batch->heading_line, NO_COUNT);
    else if (batch->heading_line)
        tally->heading_line = tally->lines + batch->heading_line;
    damage_merge(&tally->bad, &batch->bad, tally->lines);
    damage_merge(&tally->unpaired, &batch->unpaired, tally->lines);
    spreadsheet_merge(&tally->signs, &batch->signs, tally->lines);
    tally->lines += batch->lines;
    tally->data_lines += batch->entries.count;
    tally->rounded += batch->rounded;
    if (text.size)
        tally->lacks_last_newline = span_last(text) != '\n';
}

struct error *folded_tally_check(struct folded_tally *tally) {
    if (tally->total_rows.count && (!tally->signs.has_tabs || tally->open_rows))
        return error_create("line %" PRIu64 ": this row may be the total of those above it, or a "
                            "stack; remove it, or keep it by starting the text with the line "
                            "`# flamekit`%s",
                            tally->total_rows.first,
                            tally->signs.has_tabs ? " and putting blanks for the tabs" : "");
    /* With nothing below it, a row of words is not a heading. */
    if (tally->heading_line && !tally->data_lines)
        damage_add(&tally->bad, tally->heading_line, NO_COUNT);
    if (tally->bad.count <= tally->data_lines)
        return NULL;
    return error_create("not folded text: %" PRIu64 " of %" PRIu64 " lines are bad (line %" PRIu64
                        ": %s). `stackfold FILE` reads other formats, or says what this is",
                        tally->bad.count, tally->bad.count + tally->data_lines, tally->bad.first,
                        tally->bad.cause);
}

/*
 * A cut may have taken digits off a last count that no newline follows. Editors save such text too,
 * so only a header whose total is not met makes that a warning.
 */
static void report_end(const struct folded_tally *tally, struct measure *measure,
                       const struct input *input) {
    measure->shortfall = MAX(measure->total - tally->total, 0);
    if (!tally->data_lines || !tally->lacks_last_newline || measure->total == tally->total)
        return;
    measure->may_end_early = true;
    (measure->total ? messages_warn : messages_note)(
        input->messages, "%s: line %" PRIu64 ": the last line has no newline%s", input->name,
        tally->lines,
        measure->total
            ? " and the counts do not add up to the header's total, so the file may be cut off"
            : "; if the file was cut off, that count may lack digits");
}

void folded_tally_report(const struct folded_tally *tally, struct measure *measure,
                         const struct input *input) {
    damage_report_lines(&tally->bad, input->messages, input->name);
    report_end(tally, measure, input);
    if (tally->total_rows.count)
        messages_note(input->messages,
                      "%s: line %" PRIu64 ": left out %" PRIu64 " row%s with the total of others",
                      input->name, tally->total_rows.first, tally->total_rows.count,
                      plural(tally->total_rows.count));
    if (tally->lone_total)
        messages_doubt(input->messages, input->name, (struct doubt){DOUBT_OTHER},
                       "line %" PRIu64
                       ": this row was counted as a stack; remove it if it is a total",
                       tally->lone_total);
    spreadsheet_report(&tally->signs, input->messages, input->name);
    if (tally->rounded)
        messages_note(input->messages, "%s: rounded %" PRIu64 " count%s to six decimals",
                      input->name, tally->rounded, plural(tally->rounded));
}
