#include "collapse/settings.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

void fold_settings_init(struct fold_settings *settings) {
    *settings = (struct fold_settings){.format = -1};
}

void fold_settings_deinit(struct fold_settings *settings) {
    free(settings->selection.events.items);
    free(settings->selection.times.items);
    free(settings->selection.labels.items);
    task_options_deinit(&settings->selection.tasks);
    filters_deinit(&settings->filters);
}

static struct error *check_path(const char *option, const char *path) {
    if (path && access(path, R_OK) != 0)
        return error_create("%s %s: %s", option, path, strerror(errno));
    return NULL;
}

static struct error *check_symbols(const struct fold_settings *settings) {
    const struct filters *filters = &settings->filters;
    if (settings->symbols.save_folder && settings->selection.only_totals)
        return error_create("--list names no frames, so --save-symbols would save nothing; give "
                            "one of them");
    if (!settings->symbols.lists_missing)
        return NULL;
    if (settings->selection.only_totals || settings->to != TO_FOLDED)
        return error_create("--missing and %s each choose the output; give one of them",
                            settings->selection.only_totals ? "--list" : "--to");
    if (filters->focus.count || filters->ignore.count)
        return error_create("--missing weighs all stacks; leave out --focus and --ignore");
    return NULL;
}

struct error *fold_settings_check(const struct fold_settings *settings) {
    if (settings->trace.weight_field &&
        (settings->selection.count_samples || trace_is_off_cpu(&settings->trace)))
        return error_create("--weight and %s each choose the weight; give one of them",
                            settings->selection.count_samples ? "--samples" : "--off-cpu");
    double slice = settings->selection.slice;
    if (slice != 0 && (slice < 0.001 || slice > 1e9))
        return error_create("--slice takes milliseconds, from 0.001 to 1000000000");
    if (settings->trace.wall &&
        (settings->selection.count_samples || settings->selection.events.count))
        return error_create("--wall adds up the time of two events, so it takes no --%s",
                            settings->selection.count_samples ? "samples" : "event");
    TRY(filters_check(&settings->filters));
    TRY(check_symbols(settings));
    TRY(check_path("--symfs", settings->symbols.symfs));
    TRY(check_path("--kallsyms", settings->symbols.kallsyms));
    return check_path("--binary", settings->symbols.binary);
}

struct symbol_options fold_symbol_options(const struct fold_settings *settings) {
    struct symbol_options symbols = settings->symbols;
    symbols.inlines = !settings->no_inlines;
    symbols.lines = settings->context || settings->srcline || fold_needs_places(settings);
    symbols.stay_mangled = settings->naming.no_demangle;
    return symbols;
}
