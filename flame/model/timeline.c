#include "flame/model/timeline.h"

#include <stdlib.h>

#include "lib/profile/timestamp.h"

enum {
    ONE_MILLISECOND = MILLISECOND / MICROSECOND,
    ONE_SECOND = SECOND / MICROSECOND,
    LONGEST_STRIP = 5 * ONE_SECOND,
    MOST_STRIP_CELLS = 250,
    /* A strip's cells grow up to this length to hold a few samples each, or it would be stripes. */
    SPARSE_SLICE = 20 * ONE_MILLISECOND,
    SAMPLES_PER_CELL = 4,
    /* Each stack of each cell takes about three bytes of the SVG. Past this many, cells grow. */
    MOST_ENTRIES = 5000000,
};

struct stretch timeline_stretch(const struct timeline *timeline, const struct run *run) {
    struct stretch stretch = {.start = run->time / MICROSECOND};
    weight_t weight = run->value.weight;
    if (timeline->waits_last && timeline->is_wait[run->stack] && weight % WEIGHT_ONE == 0 &&
        weight <= weight_of(LATEST_TIME))
        stretch.length = (uint64_t)(weight / WEIGHT_ONE);
    return stretch;
}

/* Whether some wait goes on one STEP later, as those that --slice has cut do. */
static bool has_cut_wait(const struct timeline *timeline, uint64_t step) {
    const struct profile *profile = &timeline->graph->profile;
    uint64_t *next_times = xcalloc(profile->stacks.count, sizeof *next_times);
    bool found = false;
    for (size_t i = 0; i < profile->runs.count && !found; i++) {
        const struct run *run = &profile->runs.items[i];
        found = timeline->is_wait[run->stack] && run->time && next_times[run->stack] == run->time;
        next_times[run->stack] = run->time + step;
    }
    free(next_times);
    return found;
}

/*
 * The step that the input's times were rounded down to. Sliced text with no header shows it only
 * by times that are all multiples of some milliseconds.
 */
static uint64_t find_step(struct timeline *timeline) {
    const struct graph *graph = timeline->graph;
    weight_t step = graph->profile.time_base.slice;
    if (step)
        return (uint64_t)MIN(step / weight_gcd(step, MICROSECOND), LATEST_TIME);
    if (graph->profile.time_base.has_start)
        return 1;
    for (size_t i = 0; i < graph->profile.runs.count && step % MILLISECOND == 0; i++)
        step = weight_gcd(step, graph->profile.runs.items[i].time);
    if (!step || step % MILLISECOND ||
        (timeline->is_wait && !has_cut_wait(timeline, (uint64_t)step)))
        return 1;
    timeline->waits_last = false;
    return (uint64_t)step / MICROSECOND;
}

/* The number after one of 1, 2, 5, 10, 20 and so on. */
static uint64_t next_round(uint64_t number) {
    uint64_t digit = number;
    while (digit >= 10)
        digit /= 10;
    return digit == 2 ? number / 2 * 5 : number * 2;
}

static uint64_t divide_up(uint64_t number, uint64_t divisor) {
    return (number + divisor - 1) / divisor;
}

/* What the cells must cover, both ends included, and what their length must be a multiple of. */
struct extent {
    uint64_t first;
    uint64_t last;
    uint64_t step;
};

static struct extent find_extent(struct timeline *timeline) {
    const struct profile *profile = &timeline->graph->profile;
    struct extent extent = {.step = find_step(timeline)};
    timeline->unit = timeline->waits_last ? WEIGHT_ONE : 0;
    for (size_t i = 0; i < profile->runs.count; i++) {
        const struct run *run = &profile->runs.items[i];
        struct stretch stretch = timeline_stretch(timeline, run);
        extent.last = MAX(extent.last, stretch.start + MAX(stretch.length, 1) - 1);
        if (run->value.weight != timeline->unit)
            timeline->unit = weight_gcd(timeline->unit, run->value.weight);
    }
    /* A short piece that was cut from late in a recording gets all the room. */
    uint64_t first = profile->runs.items[0].time / MICROSECOND;
    extent.first = first > LONGEST_STRIP && first / 4 > extent.last - first ? first : 0;
    return extent;
}

static void set_cells(struct timeline *timeline, struct extent extent, uint64_t column,
                      uint32_t rows) {
    timeline->slice = divide_up(column / rows, extent.step) * extent.step;
    timeline->rows = (uint32_t)divide_up(column, timeline->slice);
    timeline->start = extent.first - extent.first % (timeline->slice * timeline->rows);
    timeline->cells =
        (uint32_t)MIN((extent.last - timeline->start) / timeline->slice + 1, UINT32_MAX);
    timeline->columns = (uint32_t)divide_up(timeline->cells, timeline->rows);
}

static bool has_too_many_entries(const struct timeline *timeline) {
    const struct profile *profile = &timeline->graph->profile;
    if (profile->runs.count <= MOST_ENTRIES || timeline->cells <= 4 * MOST_STRIP_CELLS)
        return false;
    uint32_t *next_cells = xcalloc(profile->stacks.count, sizeof *next_cells);
    size_t entries = 0;
    for (size_t i = 0; i < profile->runs.count && entries <= MOST_ENTRIES; i++) {
        const struct run *run = &profile->runs.items[i];
        uint32_t cell = timeline_cell(timeline, run->time / MICROSECOND);
        entries += cell >= next_cells[run->stack];
        next_cells[run->stack] = cell + 1;
    }
    free(next_cells);
    return entries > MOST_ENTRIES;
}

static bool is_sparse(const struct timeline *timeline) {
    return timeline->slice < SPARSE_SLICE && (!timeline->waits_last || timeline->heat_is_running) &&
           timeline->graph->profile.runs.count < (size_t)timeline->cells * SAMPLES_PER_CELL;
}

static void choose_cells(struct timeline *timeline, struct timeline_room room) {
    struct extent extent = find_extent(timeline);
    bool is_strip = extent.last - extent.first < LONGEST_STRIP;
    uint32_t most_columns = is_strip ? MIN(room.columns, MOST_STRIP_CELLS) : room.columns;
    for (uint64_t column = is_strip ? ONE_MILLISECOND : ONE_SECOND;; column = next_round(column)) {
        set_cells(timeline, extent, column, is_strip ? 1 : room.rows);
        if (timeline->columns <= most_columns && !is_sparse(timeline) &&
            !has_too_many_entries(timeline))
            return;
    }
}

/* A long wait costs no more than a short one, as the cells that it fills are only counted. */
static void fill_cells(struct timeline *timeline) {
    const struct profile *profile = &timeline->graph->profile;
    weight_t *heat = timeline->heat = xcalloc(timeline->cells, sizeof *heat);
    int64_t *changes = xcalloc(timeline->cells, sizeof *changes), waiting = 0;
    for (size_t i = 0; i < profile->runs.count; i++) {
        if (timeline_is_cold(timeline, profile->runs.items[i].stack))
            continue;
        struct stretch stretch = timeline_stretch(timeline, &profile->runs.items[i]);
        uint32_t first = timeline_cell(timeline, stretch.start);
        if (!timeline_crosses(timeline, stretch)) {
            heat[first] += profile->runs.items[i].value.weight;
            continue;
        }
        uint64_t end = stretch.start + stretch.length;
        uint32_t last = timeline_cell(timeline, end - 1);
        heat[first] += weight_of(timeline_cell_start(timeline, first + 1) - stretch.start);
        heat[last] += weight_of(end - timeline_cell_start(timeline, last));
        changes[first + 1]++;
        changes[last]--;
    }
    for (uint32_t cell = 0; cell < timeline->cells; cell++) {
        waiting += changes[cell];
        heat[cell] += weight_of(timeline->slice) * (uint64_t)waiting;
        timeline->hottest = MAX(timeline->hottest, heat[cell]);
    }
    free(changes);
}

void timeline_init(struct timeline *timeline, const struct graph *graph,
                   struct timeline_room room) {
    *timeline = (struct timeline){
        .graph = graph,
    };
    if (measure_has_waits(graph_measure(graph)))
        timeline->is_wait = profile_find_waits(&graph->profile);
    timeline->waits_last = timeline->is_wait && !graph->profile.time_base.slice;
    for (size_t id = 0; timeline->is_wait && id < graph->profile.stacks.count; id++)
        timeline->heat_is_running |=
            !timeline->is_wait[id] && profile_weight(&graph->profile, MAIN_COLUMN, id);
    choose_cells(timeline, room);
    fill_cells(timeline);
}

void timeline_deinit(struct timeline *timeline) {
    free(timeline->is_wait);
    free(timeline->heat);
}

unsigned timeline_level(const struct timeline *timeline, uint32_t cell, unsigned levels) {
    return (unsigned)((timeline->heat[cell] * levels + timeline->hottest - 1) / timeline->hottest);
}

uint32_t timeline_label_step(double least) {
    uint64_t step = 1;
    while ((double)step < MIN(least, 1e9))
        step = next_round(step);
    return (uint32_t)step;
}

/* A weight counts millionths, as a time here does of a second. */
static void add_seconds(struct buffer *out, uint64_t time) {
    weight_format(out, time);
    buffer_add_string(out, " s");
}

void timeline_add_time(struct buffer *out, uint64_t time) {
    if (time >= ONE_SECOND) {
        add_seconds(out, time);
        return;
    }
    weight_format(out, (weight_t)time * ONE_MILLISECOND);
    buffer_add_string(out, " ms");
}

void timeline_add_label(struct buffer *out, const struct timeline *timeline, uint32_t column) {
    add_seconds(out, timeline_cell_start(timeline, column * timeline->rows));
}

void timeline_describe(struct buffer *out, const struct timeline *timeline) {
    buffer_add_string(out, timeline->heat_is_running ? "Running time in cells of " : "Cells of ");
    timeline_add_time(out, timeline->slice);
    if (timeline->rows == 1)
        return;
    buffer_add_string(out, ", down columns of ");
    timeline_add_time(out, timeline->slice * timeline->rows);
}
