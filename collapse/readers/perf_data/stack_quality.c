#include "collapse/readers/perf_data/stack_quality.h"

#include <inttypes.h>

/* In percent of the samples. Some time is always spent in prologues, where no frame is set up. */
static const double NOTABLE_CUT = 0.1, NOTABLE_LOST = 1, NOTABLE_LACKING = 5;

enum { LARGEST_COPY = 65528, FEWEST_LACKING = 10 };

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
    messages_doubt(input->messages, input->name, (struct doubt){DOUBT_CUT_STACKS, cut},
                   "%.1f%% of the samples have stacks deeper than the %" PRIu32
                   " bytes that perf copied, which are cut and show false roots; %s%s",
                   cut, quality->copy_size, stitching ? "" : "add --stitch, or ",
                   can_grow ? "record with --call-graph dwarf,65528"
                            : "build with frame pointers and record with -g");
}

void stack_quality_report(const struct stack_quality *quality, bool stitching,
                          const struct input *input) {
    report_cut(quality, stitching, input);
    double lost = percent_of(quality->lost, quality->samples);
    if (lost >= NOTABLE_LOST)
        messages_doubt(
            input->messages, input->name, (struct doubt){DOUBT_CUT_STACKS, lost},
            "%.1f%% of the samples have stacks that end early, in code with neither "
            "unwind tables nor a frame pointer, and show false roots; give --symfs for "
            "missing files, or have the JIT write a jitdump, as `python -X perf_jit` does",
            lost);
    deepest_chains_report(quality->deepest, DEPTH_BY_KERNEL, quality->samples, input);
    deepest_chains_report(quality->at_own_limit, DEPTH_BY_EVENT, quality->samples, input);
    double lacking = percent_of(quality->lacking_caller, quality->samples);
    if (lacking >= NOTABLE_LACKING && quality->lacking_caller >= FEWEST_LACKING)
        messages_doubt(input->messages, input->name, (struct doubt){DOUBT_SKIPPED_CALLERS, lacking},
                       "%.0f%% of the samples are in functions that had no frame and skip a "
                       "caller that cannot be proved, as after an indirect call; record with "
                       "--call-graph dwarf",
                       lacking);
}
