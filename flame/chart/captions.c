#include "flame/chart/captions.h"

#include "lib/profile/timestamp.h"

void captions_add_length(struct buffer *out, uint64_t length) {
    const char *name = length >= SECOND ? "s" : length >= MILLISECOND ? "ms" : "us";
    uint64_t unit = length >= SECOND ? SECOND : length >= MILLISECOND ? MILLISECOND : MICROSECOND;
    weight_format_grouped(out, ((weight_t)length * 100 + unit / 2) / unit * (WEIGHT_ONE / 100));
    buffer_printf(out, " %s", name);
}

uint64_t captions_tick_step(uint64_t least) {
    uint64_t power = MICROSECOND;
    while (power < UINT64_MAX / 50 && power * 5 < least)
        power *= 10;
    return power >= least ? power : power * 2 >= least ? power * 2 : power * 5;
}

void captions_add_tick(struct buffer *out, uint64_t time, uint64_t step) {
    int decimals = 0;
    for (; step < SECOND; step *= 10)
        decimals++;
    buffer_printf(out, "%.*f s", decimals, (double)time / SECOND);
}

void captions_add_lane_name(struct buffer *out, const struct chart *chart,
                            const struct lane *lane) {
    buffer_add(out, profile_frame(&chart->graph->profile, lane->root)->name);
    if (lane->tid && !lane->is_mixed)
        buffer_printf(out, " (tid %d)", (int32_t)lane->tid);
    else if (lane->namesakes > 1)
        buffer_printf(out, " (%s %u of %u)", lane->is_mixed ? "mixed threads, lane" : "thread",
                      lane->ordinal, lane->namesakes);
    else if (lane->is_mixed)
        buffer_add_string(out, " (mixed threads)");
}

void captions_add_lane(struct buffer *out, const struct chart *chart,
                       const struct lane_blocks *lane) {
    captions_add_lane_name(out, chart, lane->lane);
    if (lane->hidden_rows)
        buffer_printf(out, "; %u deeper row%s too thin to draw", lane->hidden_rows,
                      lane->hidden_rows == 1 ? " is" : "s are");
}

void captions_add_caveats(struct buffer *out, const struct chart *chart) {
    if (chart->slice) {
        buffer_add_string(out, "the times are in slices of ");
        captions_add_length(out, chart->slice);
        buffer_add_string(out, "; within a slice the order is not known");
        buffer_add_string(out, chart->weighs_time ? "\n"
                                                  : ", the heaviest slice is drawn full, and "
                                                    "threads of one name are added up\n");
    }
    if (chart->interval) {
        buffer_add_string(out, "durations are estimates: each sample is drawn ");
        captions_add_length(out, chart->interval);
        buffer_add_string(out, graph_measure(chart->graph)->unit
                                   ? " long\n"
                                   : " long; if they weigh time, as waits do, add fold --header\n");
    }
    if (chart->has_mixed_lanes)
        buffer_add_string(out, "threads with one name overlap in time, so their lanes are mixed; "
                               "fold --timed --tid gives each its own\n");
}

void captions_add_hidden(struct buffer *out, const struct chart_blocks *blocks) {
    if (blocks->hidden_lanes)
        buffer_printf(out, "only the %zu busiest of %zu lanes are drawn\n", blocks->lanes.count,
                      blocks->lanes.count + blocks->hidden_lanes);
}
