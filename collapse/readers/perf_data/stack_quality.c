#include "collapse/readers/perf_data/stack_quality.h"

#include <inttypes.h>

/* In percent of the samples. Some time is always spent in prologues, where no frame is set up yet.
 */
static const double NOTABLE_CUT = 0.1, NOTABLE_FRAMELESS = 20;

enum { LARGEST_COPY = 65528, FEWEST_CHECKED_LEAVES = 20 };

void stack_quality_keep_leaf(struct stack_quality *quality, uint32_t leaf) {
    if (quality->leaf_count == MOST_CHECKED_LEAVES) {
        quality->leaf_count /= 2;
        quality->spacing++;
        for (size_t i = 0; i < quality->leaf_count; i++)
            quality->leaves[i] = quality->leaves[2 * i];
    }
    quality->leaves[quality->leaf_count++] = leaf;
}

static double percent_of(uint64_t part, uint64_t whole) {
    return whole ? 100.0 * (double)part / (double)whole : 0;
}

static void report_cut(const struct stack_quality *quality, bool stitching,
                       const struct input *input) {
    double cut = percent_of(quality->cut, quality->samples);
    if (quality->stitched)
        messages_note(
            input->messages,
            "%s: %.1f%% of the samples got their roots from earlier stacks of their thread",
            input->name, percent_of(quality->stitched, quality->samples));
    if (cut < NOTABLE_CUT)
        return;
    /* A record has room for 64 kB in all, so the largest copy is somewhat smaller than is asked. */
    bool can_grow = quality->copy_size < LARGEST_COPY - 4096;
    messages_note(input->messages,
                  "%s: %.1f%% of the samples have stacks deeper than the %" PRIu32
                  " bytes that perf copied, which are cut and show false roots; %s%s",
                  input->name, cut, quality->copy_size, stitching ? "" : "add --stitch, or ",
                  can_grow ? "record with --call-graph dwarf,65528"
                           : "build with frame pointers and record with -g");
}

void stack_quality_report(const struct stack_quality *quality, struct unwind_rules *rules,
                          const struct architecture *architecture, bool stitching,
                          const struct input *input) {
    report_cut(quality, stitching, input);
    if (!architecture || input->messages->quiet || quality->leaf_count < FEWEST_CHECKED_LEAVES)
        return;
    size_t frameless = 0;
    for (size_t i = 0; i < quality->leaf_count; i++)
        frameless += quality->leaves[i] != NO_ID &&
                     unwind_rule_lacks_frame(
                         unwind_rules_get(rules, architecture, quality->leaves[i]), architecture);
    double share = percent_of(frameless, quality->leaf_count);
    if (share >= NOTABLE_FRAMELESS)
        messages_note(
            input->messages,
            "%s: about %.0f%% of the samples are in functions that had no frame, so their "
            "stacks skip the caller; record with --call-graph dwarf",
            input->name, share);
}
