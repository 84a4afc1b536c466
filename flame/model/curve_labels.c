#include "flame/model/curve_labels.h"

#include <math.h>

#include "flame/model/label.h"
#include "flame/model/timeline.h"
#include "lib/base/utf8.h"
#include "lib/profile/timestamp.h"

enum { LONGEST_NAME = 40 };

static const char *const SIZES[] = {"bytes", "KiB", "MiB", "GiB", "TiB"};

/* The position in SIZES of the unit for a number of what the graph counts. */
static int size_of(const struct graph *graph, double number) {
    bool is_bytes = graph->count_name && strcmp(graph->count_name, SIZES[0]) == 0;
    return is_bytes && number >= 1 ? MIN(ilogb(number) / 10, (int)ARRAY_SIZE(SIZES) - 1) : 0;
}

void curve_add_amount(struct buffer *out, const struct graph *graph, weight_t weight) {
    double number = weight_to_double(weight) * graph->options.factor;
    int size = size_of(graph, number);
    if (size && number < 0x1p64)
        weight_format_grouped(out, (weight_t)round(ldexp(number, -10 * size) * 100) *
                                       (WEIGHT_ONE / 100));
    else
        graph_add_count(out, graph, weight);
    if (graph->count_name)
        buffer_printf(out, " %s", size && number < 0x1p64 ? SIZES[size] : graph->count_name);
}

/* The first of 1, 2, 5, 10 and so on that is not below LEAST. */
static double round_step(double least) {
    double power = least > 1 ? pow(10, floor(log10(least))) : 1;
    return power * timeline_label_step(least / power);
}

weight_t curve_weight_step(const struct graph *graph, double parts) {
    double least = weight_to_double(graph->curve.points.items[graph->curve.peak].total) / parts;
    double unit = ldexp(1, 10 * size_of(graph, least * 2));
    /* 1,000 KiB is no round number. */
    double step = round_step(least / unit);
    return (weight_t)(unit * (step == 1000 && size_of(graph, 1024) ? 1024 : step)) * WEIGHT_ONE;
}

uint64_t curve_time_step(const struct curve *curve, double parts) {
    double least = curve->clock == HEAP_DUMPS ? SECOND : MICROSECOND;
    return (uint64_t)round_step(MAX((double)curve->span / MAX(parts, 2), least));
}

void curve_add_tick(struct buffer *out, const struct curve *curve, uint64_t time) {
    weight_format_grouped(out, time / MICROSECOND);
    buffer_add_string(out, curve->clock == HEAP_SECONDS ? " s" : "");
}

void curve_add_moment(struct buffer *out, const struct graph *graph, size_t point) {
    const struct curve *curve = &graph->curve;
    const struct curve_point *at = &curve->points.items[point];
    if (!at->end) {
        buffer_add_string(out, " at the start");
        return;
    }
    struct moment moment = {
        .kind = MOMENT_GIVEN, .clock = curve->clock, .time = at->time, .has_time = true};
    if (point == curve->shown)
        moment = graph_measure(graph)->moment;
    else if (point == curve->peak)
        moment.kind = MOMENT_PEAK;
    else if (point + 1 == curve->points.count)
        moment = (struct moment){.kind = MOMENT_END};
    if (moment.kind == MOMENT_GIVEN && moment.clock == HEAP_DUMPS) {
        buffer_add_string(out, " after ");
        moment_add_time(out, moment.clock, moment.time);
        return;
    }
    moment_describe(&moment, out);
    if (moment.kind == MOMENT_GIVEN && at->is_passing)
        buffer_add_string(out, ", at its highest");
}

void curve_add_caption(struct buffer *out, const struct curve *curve) {
    static const char *const clocks[] = {"time", "millions of instructions",
                                         "millions of bytes allocated and freed",
                                         "dumps since the first"};
    buffer_printf(out, "Held over %s%s", clocks[curve->clock],
                  curve->has_snapshots ? ", known only at snapshots" : "");
}

void curve_name_band(struct buffer *out, const struct graph *graph, size_t band) {
    uint32_t frame = graph->curve.allocators[band];
    out->size = 0;
    if (frame == NO_ID)
        buffer_add_string(out, "others");
    else
        label_fit(out, profile_frame(&graph->profile, frame), LONGEST_NAME, utf8_head);
}
