#include "collapse/readers/folded/tally.h"

#include <inttypes.h>

static const char NO_COUNT[] = "no count at the end of the line";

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
    spreadsheet_report(&tally->signs, input->messages, input->name);
    if (tally->rounded)
        messages_note(input->messages, "%s: rounded %" PRIu64 " count%s to six decimals",
                      input->name, tally->rounded, plural(tally->rounded));
}
