#include "flame/chart/chart_data.h"

#include "flame/chart/captions.h"
#include "flame/chart/segments.h"
#include "lib/formats/varint.h"
#include "lib/profile/timestamp.h"
#include "lib/report/json.h"

/* A segment takes about as much of the file, and of a browser's time, as this many frames. */
enum { FRAMES_PER_SEGMENT = 4 };

static size_t count_segments(const struct chart *chart) {
    size_t count = 0;
    for (size_t i = 0; i < chart->lanes.count; i++)
        count += chart->lanes.items[i].segments.count;
    return count;
}

/* Returns the resolution that it took to come within BUDGET, or 0 if the chart was within it. */
static uint64_t thin_out(struct chart *chart, size_t budget) {
    uint64_t resolution = 0, length = chart->end - chart->start;
    while (count_segments(chart) > MAX(budget, chart->lanes.count) && resolution <= length) {
        resolution = captions_tick_step(resolution ? resolution + 1 : length / MAX(budget, 1));
        for (size_t i = 0; i < chart->lanes.count; i++)
            segments_thin_out(&chart->lanes.items[i], resolution);
        if (resolution > UINT64_MAX / 8)
            break;
    }
    return resolution;
}

static void add_description(struct buffer *out, const struct chart *chart, uint64_t resolution) {
    struct buffer text = {0};
    struct json_writer json;
    json_init(&json, out);
    json_open_object(&json);
    captions_add_caveats(&text, chart);
    if (resolution) {
        buffer_add_string(&text, "to keep the file small, one sample stands for each ");
        captions_add_length(&text, resolution);
        buffer_add_string(&text, "; choose a range with fold --time, or raise --detail\n");
    }
    json_add_key(&json, "caveats");
    json_add_string(&json, buffer_span(&text));
    json_add_key(&json, "slice");
    json_add_number(&json, (double)chart->slice / MICROSECOND);
    json_add_key(&json, "lanes");
    json_open_array(&json);
    for (size_t i = 0; i < chart->lanes.count; i++) {
        text.size = 0;
        captions_add_lane_name(&text, chart, &chart->lanes.items[i]);
        json_open_array(&json);
        json_add_string(&json, buffer_span(&text));
        json_add_number(&json, (double)chart->lanes.items[i].segments.count);
        json_add_bool(&json, chart->lanes.items[i].is_mixed);
        json_close_array(&json);
    }
    json_close_array(&json);
    json_close_object(&json);
    json_deinit(&json);
    buffer_add_char(out, '\n');
    buffer_deinit(&text);
}

void chart_data_add(struct buffer *out, struct chart *chart, const struct viewer_data *data) {
    enum { GAPS, LENGTHS, WEIGHTS, STACKS, PARTS };
    struct buffer bytes = {0}, parts[PARTS] = {0};
    add_description(&bytes, chart, thin_out(chart, data->options->detail / FRAMES_PER_SEGMENT));
    weight_t unit = data->units[MAIN_COLUMN];
    for (size_t i = 0; i < chart->lanes.count; i++)
        for (size_t at = 0; at < chart->lanes.items[i].segments.count; at++)
            unit = weight_gcd(chart->lanes.items[i].segments.items[at].weight, unit);
    varint_add(&bytes, data->units[MAIN_COLUMN] / unit);
    for (size_t i = 0; i < chart->lanes.count; i++) {
        const struct lane *lane = &chart->lanes.items[i];
        for (uint64_t at = 0, last = 0; at < lane->segments.count; at++) {
            const struct segment *segment = &lane->segments.items[at];
            uint64_t start = segment->start / MICROSECOND, end = segment->end / MICROSECOND;
            varint_add(&parts[GAPS], start - last);
            varint_add(&parts[LENGTHS], end - start);
            varint_add(&parts[WEIGHTS], segment->weight / unit);
            varint_add(&parts[STACKS], (uint64_t)segment->stack * 2 + segment->is_wait);
            last = end;
        }
    }
    for (int part = 0; part < PARTS; part++) {
        buffer_add(&bytes, buffer_span(&parts[part]));
        buffer_deinit(&parts[part]);
    }
    viewer_data_pack(out, buffer_span(&bytes));
    buffer_deinit(&bytes);
}
