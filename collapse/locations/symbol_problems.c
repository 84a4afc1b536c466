#include "collapse/locations/symbol_problems.h"

#include <stdlib.h>

#include "lib/base/sort.h"

enum { MOST_LISTED = 5 };

static uint32_t problem_of(const struct modules *modules, const struct address *address) {
    if (address->flags & ADDRESS_REUSED)
        return (uint32_t)modules->list.count;
    if (address->flags & (ADDRESS_UNMAPPED | ADDRESS_GIVEN))
        return NO_ID;
    struct module *module = modules->list.items[address->module];
    if (module->state == MODULE_MISSING)
        return address->module;
    if (!modules->options->lists_missing || module->kind != MODULE_FILE)
        return NO_ID;
    struct resolution resolution = module_resolve(module, address->offset);
    bool has_symbol = resolution.symbol.name && !resolution.is_made_up;
    return !has_symbol && module_is_stripped(module) ? address->module : NO_ID;
}

void symbol_problems_init(struct symbol_problems *problems, const struct locations *locations) {
    *problems = (struct symbol_problems){
        .modules = &locations->modules,
        .address_count = locations->addresses.count - names_count(&locations->given),
        .by_address = xcalloc(locations->addresses.count, sizeof(uint32_t)),
        .has_only_one = true,
        .weights = xcalloc(locations->modules.list.count + 1, sizeof(weight_t)),
    };
    uint32_t first = NO_ID;
    for (size_t i = 0; i < locations->addresses.count; i++) {
        uint32_t problem = problem_of(problems->modules, &locations->addresses.items[i]);
        problems->by_address[i] = problem;
        first = first == NO_ID ? problem : first;
        problems->has_only_one &= problem == NO_ID || problem == first;
    }
}

void symbol_problems_deinit(struct symbol_problems *problems) {
    free(problems->by_address);
    free(problems->weights);
}

/* Appends the modules that have weight, the heaviest first. */
static void list_modules(const struct symbol_problems *problems, weight_t total, bool with_folders,
                         struct buffer *out) {
    struct ranked {
        uint64_t rank;
        size_t id;
    } *ranked = xcalloc(problems->modules->list.count, sizeof *ranked);
    size_t count = 0;
    for (size_t id = 0; id < problems->modules->list.count; id++)
        if (problems->weights[id])
            ranked[count++] =
                (struct ranked){.rank = ~(uint64_t)(problems->weights[id] / WEIGHT_ONE), .id = id};
    sort_by_key(ranked, count, sizeof *ranked);
    for (size_t i = 0; i < MIN(count, MOST_LISTED); i++) {
        const struct module *module = problems->modules->list.items[ranked[i].id];
        double share = weight_percent(problems->weights[ranked[i].id], total);
        struct span path = span_of(module->identity.path),
                    name = with_folders ? path : span_basename(path);
        buffer_printf(out, "%s%.*s (%s, in %s%.1f%%)", i ? ", " : "", SPAN_ARGS(name),
                      absence_name(module_absence(module)), share < 0.1 ? "under " : "",
                      MAX(share, 0.1));
    }
    if (count > MOST_LISTED)
        buffer_printf(out, " and %zu more", count - MOST_LISTED);
    free(ranked);
}

/* Whether some file was withheld only because the recording does not say which build ran. */
static bool lacks_build_ids(const struct symbol_problems *problems) {
    for (size_t id = 0; id < problems->modules->list.count; id++) {
        enum absence absence = module_absence(problems->modules->list.items[id]);
        if (problems->weights[id] &&
            (absence == ABSENCE_ANOTHER_FILE || absence == ABSENCE_SEVERAL_BUILDS))
            return true;
    }
    return false;
}

/* Appends the files that gave no names and the remedy, if there are any. */
static void describe_missing(const struct symbol_problems *problems, bool with_folders,
                             struct buffer *out) {
    list_modules(problems, problems->total, with_folders, out);
    if (out->size)
        buffer_printf(
            out, "; point --symfs at the files that ran, and --kallsyms at the kernel's symbols%s",
            lacks_build_ids(problems)
                ? ". For a container, fold while it runs or record with --buildid-mmap"
                : "");
}

void symbol_problems_note(const struct symbol_problems *problems, struct messages *messages,
                          const char *input_name) {
    weight_t total = problems->total;
    weight_t reused = problems->weights[problems->modules->list.count];
    struct buffer text = {0}, kept = {0};
    describe_missing(problems, true, &text);
    if (text.size && !problems->modules->options->lists_missing) {
        buffer_add_string(&kept, "no names from ");
        describe_missing(problems, false, &kept);
        buffer_string(&kept);
        messages_doubt(messages, input_name, (struct doubt){DOUBT_NAMES, .text = kept.data},
                       "no names from %s", buffer_string(&text));
    }
    if (reused)
        messages_doubt(messages, input_name, (struct doubt){DOUBT_NAMES},
                       "%.1f%% of the weight passes through addresses that the JIT used for "
                       "several functions, at times when its map cannot tell which; those get no "
                       "name. For all names record a "
                       "jitdump, as in `perf record -k mono -g node --perf-prof`",
                       weight_percent(reused, total));
    buffer_deinit(&text);
}
