#include "collapse/load/preview.h"

#include <stdlib.h>

#include "collapse/load/columns.h"
#include "collapse/load/formats.h"
#include "collapse/symbols/files/sources.h"
#include "lib/profile/edit.h"

static void choose_options(struct load_options *own, const struct load_options *given) {
    *own = *given;
    own->naming = load_options_naming(given);
    own->symbols = load_options_symbols(given);
    own->symbols.save_folder = NULL;
    own->selection.keep_order = own->selection.keep_time = false;
    own->selection.slice = 0;
    own->parallelism.workers = 1;
}

static struct error *read_live(struct preview *preview) {
    struct collector *collector = &preview->collector;
    collector_start_input(collector, &preview->input);
    struct error *error = format_read_live(&preview->options, collector, &preview->pairs,
                                           &preview->input, &preview->streams);
    /* What no piece has taken is not worth naming. */
    profile_deinit(&collector->input.unnamed);
    return collector_finish_input(collector, &preview->input, error);
}

struct error *preview_read(struct preview *preview, const struct load_options *options,
                           input_feed *feed, void *context, struct messages *messages) {
    *preview = (struct preview){.pairs.policy = options->no_diff ? DIFF_NEVER : DIFF_DETECT,
                                .piece.workers = 1};
    struct load_options *own = &preview->options;
    choose_options(own, options);
    input_open_live(&preview->input, feed, context, messages);
    struct error *error = collector_init(&preview->collector, &(struct collector_options){
                                                                  .selection = &own->selection,
                                                                  .naming = &own->naming,
                                                                  .symbols = &own->symbols,
                                                                  .result = &preview->piece,
                                                                  .namesakes = &preview->namesakes,
                                                                  .messages = messages,
                                                              });
    if (!error)
        error = symbol_sources_open(&own->symbols, messages);
    if (!error)
        error = read_live(preview);
    collector_deinit(&preview->collector);
    symbol_sources_close(&own->symbols);
    namesakes_deinit(&preview->namesakes);
    profile_deinit(&preview->piece);
    return input_close(&preview->input, error);
}

/* Only the end of folded text settles whether two numbers on a line are a differential's. */
static bool may_be_differential(const struct profile *unnamed) {
    const struct column *firsts = &unnamed->columns.items[FIRST_COUNT_COLUMN];
    size_t paired = 0;
    for (size_t i = 0; i < firsts->values.count; i++)
        paired += firsts->values.items[i].weight != 0;
    return paired > unnamed->log.id_count / 2;
}

/* The events are chosen as if the input ended here, and are then undecided again and count anew. */
static struct error *fill_columns(struct preview *preview) {
    struct events *events = &preview->collector.events;
    enum event_fate *fates = xcalloc(events->list.count, sizeof *fates);
    for (size_t i = 0; i < events->list.count; i++)
        fates[i] = events->list.items[i].fate;
    /* An event that has had no sample may still come. */
    error_destroy(events_settle(events, preview->input.messages));
    struct column_plan plan = {.column = MAIN_COLUMN, .first_count = NO_ID};
    struct error *error = profile_need_columns(&preview->piece, 1);
    if (!error)
        error = columns_fill(&preview->collector, plan, &(bool){0});
    for (size_t i = 0; i < events->list.count; i++) {
        struct event *event = &events->list.items[i];
        event->fate = fates[i];
        event->samples = 0;
        event->total = 0;
    }
    free(fates);
    return error;
}

/* Columns that no piece takes would otherwise pile up. */
static void empty_columns(struct profile *profile) {
    for (size_t i = 0; i < profile->columns.count; i++) {
        profile->columns.items[i].values.count = 0;
        profile->columns.items[i].sum = (struct value){0};
    }
}

struct error *preview_take(struct preview *preview, struct profile *piece) {
    struct collector *collector = &preview->collector;
    if (!collector->input.unnamed.log.id_count)
        return NULL;
    bool is_withheld = may_be_differential(&collector->input.unnamed);
    TRY(collector_name_recent(collector, &preview->input));
    TRY(fill_columns(preview));
    empty_columns(&collector->named);
    *piece = preview->piece;
    preview->piece = (struct profile){.workers = 1};
    if (is_withheld) {
        profile_deinit(piece);
        return NULL;
    }
    profile_merge(piece);
    bool is_text = !preview->pairs.plain_input;
    piece->columns.items[MAIN_COLUMN].measure.is_from_text = is_text;
    if (preview->options.naming.no_kernel && is_text)
        filters_remove_kernel(piece, &(struct messages){.stream = NULL});
    if (preview->options.trace.wakeup)
        waits_turn_wakers(piece);
    return NULL;
}
