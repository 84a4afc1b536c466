#include "collapse/fold.h"

#include "collapse/writers/pprof.h"
#include "collapse/writers/speedscope.h"
#include "lib/folded/folded_write.h"

static struct error *check_settings(const struct fold_settings *settings) {
    const struct load_options *load = &settings->load;
    if (load->describe && !settings->header)
        return error_create("--describe adds to the header line; give --header too");
    if (load->symbols.save_folder && load->selection.only_totals)
        return error_create("--list names no frames, so --save-symbols would save nothing; give "
                            "one of them");
    if (!load->symbols.lists_missing)
        return NULL;
    if (load->selection.only_totals || settings->to != TO_FOLDED)
        return error_create("--missing and %s each choose the output; give one of them",
                            load->selection.only_totals ? "--list" : "--to");
    if (load->filters.focus.count || load->filters.ignore.count)
        return error_create("--missing weighs all stacks; leave out --focus and --ignore");
    return NULL;
}

/* Folded input keeps the totals that it came with, so its sample count shows as an estimate. */
static void count_what_is_left(struct column *column) {
    struct measure *measure = &column->measure;
    if (measure->is_from_text)
        return;
    measure->samples = measure->lacks_unit ? 0 : weight_of(column->sum.samples);
    measure->total = measure->moment.kind == MOMENT_EVERY ? 0 : column->sum.weight;
}

static struct error *write_profile(struct profile *profile, const struct fold_settings *settings,
                                   struct output *output, struct messages *messages) {
    TRY(filters_apply(&settings->load.filters, profile, messages));
    TRY(messages_check_strict(messages));
    for (size_t i = 0; i < profile->columns.count; i++)
        count_what_is_left(&profile->columns.items[i]);
    if (settings->to == TO_PPROF)
        return pprof_write(profile, output);
    if (settings->to == TO_SPEEDSCOPE) {
        speedscope_write(profile, output);
        return NULL;
    }
    struct header header = {.measure = *profile_measure(profile, MAIN_COLUMN),
                            .time_base = profile->time_base,
                            .origin = profile->origin};
    /*
     * Without the header, merged waits would read back as single ones that outlast their slice,
     * and a heap's changes as samples.
     */
    if (settings->header || header.measure.moment.kind == MOMENT_EVERY ||
        (header.time_base.slice && measure_kind(&header.measure) == MEASURE_WALL))
        header_format(&header, &output->buffer);
    return folded_write(profile, output);
}

struct error *fold_run(const struct fold_settings *settings, const string_list *paths,
                       struct output *output, struct messages *messages) {
    struct load_options load = settings->load;
    TRY(check_settings(settings));
    if (load.selection.only_totals || load.symbols.lists_missing)
        return profile_list(&output->buffer, &load, paths, messages);
    load.order = ORDER_AS_TEXT;
    if (settings->to == TO_FOLDED && (load.selection.keep_time || load.selection.slice > 0))
        load.selection.changes = CHANGES_TO_WRITE;
    if (load.selection.changes && load.selection.at)
        return error_create("timed text has every moment; leave out --at, or --timed and --slice");
    if (settings->to == TO_PPROF)
        load.facts = FACTS_WITH_LINES;
    else
        load.one_value_for = settings->to == TO_FOLDED ? "folded text" : "speedscope's format";
    if (settings->to == TO_SPEEDSCOPE) {
        /* The times of each input count from 0, so several inputs are put one after the other. */
        load.selection.keep_order = true;
        load.selection.keep_time |= paths->count == 1;
    }
    struct profile profile = {0};
    struct error *error = profile_load(&profile, &load, paths, messages);
    if (!error)
        error = write_profile(&profile, settings, output, messages);
    profile_deinit(&profile);
    return error;
}
