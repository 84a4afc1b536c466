#include "flame/model/values.h"

#include "lib/formats/graph_data.h"

static void add_event(struct buffer *out, const struct profile *profile, size_t column) {
    const char *event = profile_measure(profile, column)->event;
    event_format(out, span_of(event ? event : UNNAMED_VALUE));
}

void values_add_name(struct buffer *out, const struct profile *profile, size_t column) {
    struct buffer earlier = {0};
    size_t start = out->size, namesakes = 0;
    add_event(out, profile, column);
    for (size_t i = 0; i < column; i++, earlier.size = 0) {
        add_event(&earlier, profile, i);
        namesakes += span_equal(buffer_span(&earlier), span_skip(buffer_span(out), start));
    }
    if (namesakes)
        buffer_printf(out, " (%zu)", namesakes + 1);
    buffer_deinit(&earlier);
}

static void make_main(struct profile *profile, size_t column, struct messages *messages) {
    struct buffer note = {0};
    values_add_name(&note, profile, MAIN_COLUMN);
    buffer_add_string(&note, " is zero everywhere, so the graph starts with ");
    values_add_name(&note, profile, column);
    messages_note(messages, "%s", buffer_string(&note));
    buffer_deinit(&note);
    struct column *columns = profile->columns.items, moved = columns[column];
    memmove(columns + 1, columns, column * sizeof *columns);
    columns[MAIN_COLUMN] = moved;
}

struct error *values_settle(struct graph *graph, struct messages *messages) {
    const struct graph_options *options = &graph->options;
    struct profile *profile = &graph->profile;
    const char *option = options->count_name    ? "--countname"
                         : options->total       ? "--total"
                         : options->factor != 1 ? "--factor"
                                                : NULL;
    if (option)
        return error_create("%s describes one value, and this graph has %zu; leave it out, or "
                            "give --event one name",
                            option, profile->columns.count);
    size_t column = MAIN_COLUMN;
    while (column < profile->columns.count && !profile_total(profile, column))
        column++;
    if (column != MAIN_COLUMN && column < profile->columns.count)
        make_main(profile, column, messages);
    return NULL;
}
