#include "flame/chart/chart.h"

#include <stdlib.h>

#include "flame/chart/interval.h"
#include "flame/chart/segments.h"
#include "lib/base/id_map.h"
#include "lib/profile/timestamp.h"
#include "lib/profile/unit.h"

/* Over a century. Times and lengths are cut to it, so that their sums cannot overflow. */
#define LONGEST ((uint64_t)1 << 62)

/* Gives each run a segment as long as its weight says, in the lane of its thread and root. */
static void add_runs(struct chart *chart, const struct graph *graph) {
    const struct profile *profile = &graph->profile;
    uint64_t unit = unit_nanoseconds(graph_measure(graph)->unit);
    uint32_t off_cpu = frame_table_find(&profile->frames, FRAME_WAIT);
    bool all_wait = measure_kind(graph_measure(graph)) == MEASURE_WAITING;
    struct outline {
        uint32_t root;
        bool is_wait;
    } *outlines = xcalloc(profile->stacks.count, sizeof *outlines);
    FOR_EACH_STACK (stack, &profile->stacks)
        outlines[stack.id] = (struct outline){
            stack.frames[0], unit && (all_wait || stack.frames[stack.depth - 1] == off_cpu)};
    struct id_map known = {0};
    chart->weighs_time = unit != 0;
    for (size_t i = 0; i < profile->runs.count; i++) {
        const struct run *run = &profile->runs.items[i];
        const struct outline *stack = &outlines[run->stack];
        if (!run->value.weight)
            continue;
        struct lane *lane =
            ID_MAP_ITEM(&known, chart->lanes, (uint64_t)run->thread << 32 | stack->root);
        uint64_t start = MIN(run->time, LONGEST);
        weight_t length = run->value.weight * unit / WEIGHT_ONE;
        lane->root = stack->root;
        if (run->thread < profile->thread_ids.count)
            lane->tid = profile->thread_ids.items[run->thread];
        *VECTOR_PUSH(lane->segments) = (struct segment){
            .start = start,
            .end = start + (uint64_t)MIN(MAX(length, 1), LONGEST),
            .weight = run->value.weight,
            .stack = run->stack,
            .is_wait = stack->is_wait,
        };
    }
    id_map_deinit(&known);
    free(outlines);
}

static void place_in_slices(struct chart *chart) {
    weight_t full = 0;
    for (size_t i = 0; i < chart->lanes.count && !chart->weighs_time; i++)
        full = MAX(full, segments_heaviest_slice(&chart->lanes.items[i]));
    for (size_t i = 0; i < chart->lanes.count; i++)
        segments_fill_slices(&chart->lanes.items[i], chart->slice, full);
}

static void place_samples(struct chart *chart, bool knows_threads) {
    if (!chart->weighs_time)
        chart->interval = MIN(interval_of_samples(&chart->lanes), LONGEST);
    lane_list lanes = {0};
    for (size_t i = 0; i < chart->lanes.count; i++) {
        struct lane *lane = &chart->lanes.items[i];
        for (size_t at = 0; at < lane->segments.count && chart->interval; at++)
            lane->segments.items[at].end = lane->segments.items[at].start + chart->interval;
        if (!knows_threads && segments_overlap(lane))
            segments_spread(lane, &lanes);
        else
            *VECTOR_PUSH(lanes) = *lane;
    }
    free(chart->lanes.items);
    chart->lanes = lanes;
    for (size_t i = 0; i < lanes.count; i++)
        segments_join(&lanes.items[i]);
}

static void number_lanes(struct chart *chart) {
    uint32_t *counts = xcalloc(frame_count(&chart->graph->profile.frames), sizeof *counts);
    struct lane *lanes = chart->lanes.items;
    for (size_t i = 0; i < chart->lanes.count; i++)
        lanes[i].ordinal = ++counts[lanes[i].root];
    for (size_t i = 0; i < chart->lanes.count; i++)
        lanes[i].namesakes = counts[lanes[i].root];
    free(counts);
}

static void measure(struct chart *chart) {
    chart->start = UINT64_MAX;
    for (size_t i = 0; i < chart->lanes.count; i++) {
        const struct lane *lane = &chart->lanes.items[i];
        chart->start = MIN(chart->start, lane->segments.items[0].start);
        chart->end = MAX(chart->end, VECTOR_LAST(lane->segments).end);
        chart->has_mixed_lanes |= lane->is_mixed;
    }
    chart->end = MAX(chart->end, chart->start + MICROSECOND);
}

void chart_init(struct chart *chart, const struct graph *graph, bool is_one_input) {
    const struct profile *profile = &graph->profile;
    *chart = (struct chart){.graph = graph, .slice = MIN(graph->profile.time_base.slice, LONGEST)};
    add_runs(chart, graph);
    bool has_threads = profile->has_real_threads;
    /* A header would have named the slice. */
    if (!chart->slice && !graph->profile.time_base.has_start && !graph_measure(graph)->total &&
        !has_threads)
        chart->slice = interval_of_slices(&chart->lanes);
    if (chart->slice)
        place_in_slices(chart);
    else
        place_samples(chart, has_threads && is_one_input);
    number_lanes(chart);
    measure(chart);
}

void chart_expand(struct chart *chart) {
    chart->stacks = stack_list_expand(&chart->graph->profile.stacks, &chart->frames);
}

void chart_deinit(struct chart *chart) {
    for (size_t i = 0; i < chart->lanes.count; i++)
        free(chart->lanes.items[i].segments.items);
    free(chart->lanes.items);
    arena_deinit(&chart->frames);
}
