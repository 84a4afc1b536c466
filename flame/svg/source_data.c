#include "flame/svg/source_data.h"

#include "lib/report/json.h"

/* As foldtop prints it, so that the two cannot round apart. A line that did not run has none. */
static void add_share(struct json_writer *json, const struct viewer_data *data, weight_t weight,
                      bool ran) {
    struct buffer text = {0};
    if (ran)
        buffer_printf(&text, "%.2f%%",
                      weight_percent(weight, profile_total(&data->graph->profile, MAIN_COLUMN)));
    json_add_string(json, buffer_span(&text));
    buffer_deinit(&text);
}

/* Each is [number, self, total, code]. */
static void add_lines(struct json_writer *json, const struct viewer_data *data,
                      const struct listing *listing) {
    struct span code = buffer_span(&listing->code);
    json_open_array(json);
    for (size_t i = 0; i < listing->lines.count; i++) {
        const struct listed_line *line = &listing->lines.items[i];
        json_open_array(json);
        json_add_number(json, line->number);
        add_share(json, data, line->self, line->total);
        add_share(json, data, line->total, line->total);
        json_add_string(json, span_cut(&code, '\n'));
        json_close_array(json);
    }
    json_close_array(json);
}

static void add_names(struct json_writer *json, const struct viewer_data *data,
                      const struct names *texts) {
    json_open_array(json);
    for (uint32_t i = 0; i < names_count(texts); i++) {
        uint32_t frame = names_find(&data->graph->profile.frames.keys, names_get(texts, i));
        if (frame != NO_ID && data->ids[frame])
            json_add_number(json, data->ids[frame] - 1);
    }
    json_close_array(json);
}

static void add_listing(struct json_writer *json, const struct viewer_data *data,
                        const struct listing *listing) {
    json_open_object(json);
    json_add_key(json, "function");
    json_add_string(json, buffer_span(&listing->function));
    json_add_key(json, "file");
    json_add_string(json, buffer_span(&listing->file));
    json_add_key(json, "isNewer");
    json_add_bool(json, listing->is_newer);
    json_add_key(json, "self");
    add_share(json, data, listing->self, true);
    json_add_key(json, "total");
    add_share(json, data, listing->total, true);
    json_add_key(json, "names");
    add_names(json, data, &listing->frames);
    json_add_key(json, "lines");
    add_lines(json, data, listing);
    json_close_object(json);
}

void source_data_add(struct buffer *out, const struct viewer_data *data) {
    const listings *all = &data->options->facts->listings;
    if (!all->count)
        return;
    struct buffer bytes = {0};
    struct json_writer json;
    json_init(&json, &bytes);
    json_open_object(&json);
    json_add_key(&json, "leastPercent");
    json_add_number(&json, 100.0 / HEAVY_PARTS);
    json_add_key(&json, "mostFunctions");
    json_add_number(&json, MOST_FUNCTIONS);
    json_add_key(&json, "mostLines");
    json_add_number(&json, MOST_HOT_LINES);
    json_add_key(&json, "listings");
    json_open_array(&json);
    for (size_t i = 0; i < all->count; i++)
        add_listing(&json, data, &all->items[i]);
    json_close_array(&json);
    json_close_object(&json);
    json_deinit(&json);
    buffer_add_char(&bytes, '\n');
    viewer_data_pack(out, buffer_span(&bytes));
    buffer_deinit(&bytes);
}
