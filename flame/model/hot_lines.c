#include "flame/model/hot_lines.h"

#include <stdlib.h>

#include "lib/source/source.h"

/* Whether the file is below one of the folders, once every link and `..` has been followed. */
static bool lies_under(const char *path, const string_list *folders) {
    char *real = MEMORY_CHECKED(realpath(path, NULL));
    bool is_under = false;
    for (size_t i = 0; real && i < folders->count && !is_under; i++) {
        char *folder = MEMORY_CHECKED(realpath(folders->items[i], NULL));
        struct span rest = span_of(real);
        is_under = folder && span_eat(&rest, span_of(folder)) &&
                   (span_starts(rest, SPAN("/")) || strcmp(folder, "/") == 0);
        free(folder);
    }
    free(real);
    return is_under;
}

/*
 * The search is foldtop's, and what it finds elsewhere is refused. One that kept to the folders
 * would take a namesake there for a system's header.
 */
static const struct source *source_of(struct sources *sources, const struct function_part *part) {
    uint32_t last = VECTOR_LAST(part->lines).site->line;
    const struct source *source = last ? sources_find(sources, part->sum.site) : NULL;
    return source && last <= source->lines.count && lies_under(source->path, sources->folders)
               ? source
               : NULL;
}

static int compare_totals(const void *left, const void *right, void *lines) {
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    const struct line_sum *sums = lines;
    int order = weight_compare(sums[b].total, sums[a].total);
    return order ? order : (a > b) - (a < b);
}

/* By position in the part's lines. The caller frees the array. */
static bool *mark_hottest(const struct function_part *part) {
    size_t count = part->lines.count;
    uint32_t *order = xcalloc(count, sizeof *order);
    bool *is_hot = xcalloc(count, sizeof *is_hot);
    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    qsort_r(order, count, sizeof *order, compare_totals, part->lines.items);
    for (size_t i = 0; i < MIN(count, MOST_HOT_LINES); i++)
        is_hot[order[i]] = part->lines.items[order[i]].total >= line_sums_least_hot(part);
    free(order);
    return is_hot;
}

static void list_lines(struct listing *listing, const struct function_part *part,
                       const struct source *source) {
    const struct line_sum *sum = part->lines.items, *end = sum + part->lines.count;
    bool *is_hot = mark_hottest(part);
    uint32_t number = 0;
    for (size_t i = 0; i < part->lines.count; i++) {
        uint32_t hot = part->lines.items[i].site->line;
        if (!is_hot[i])
            continue;
        uint32_t first = hot > CONTEXT_LINES ? hot - CONTEXT_LINES : MIN(hot, 1);
        size_t last = hot ? MIN(hot + CONTEXT_LINES, source->lines.count) : 0;
        for (number = MAX(number, first); number <= last; number++) {
            while (sum < end && sum->site->line < number)
                sum++;
            bool ran = sum < end && sum->site->line == number;
            *VECTOR_PUSH(listing->lines) =
                (struct listed_line){number, ran ? sum->self : 0, ran ? sum->total : 0};
            if (number)
                source_add_line(&listing->code, source, number);
            buffer_add_char(&listing->code, '\n');
        }
    }
    free(is_hot);
}

static void name_listing(struct listing *listing, const struct site *own, const struct sites *sites,
                         const struct profile *profile) {
    buffer_add(&listing->function, own->function);
    site_format(&listing->file, own, 0);
    for (uint32_t id = 0; id < frame_count(&profile->frames); id++) {
        const struct site *site = &sites->by_frame[id];
        if (span_equal(site->function, own->function) && span_equal(site->file, own->file) &&
            span_equal(site->library, own->library))
            names_intern(&listing->frames, profile_frame(profile, id)->text);
    }
}

static int compare_selves(const void *left, const void *right) {
    const struct line_sum *a = &((const struct function_part *)left)->sum,
                          *b = &((const struct function_part *)right)->sum;
    int order = weight_compare(b->self, a->self);
    order = order ? order : weight_compare(b->total, a->total);
    return order ? order : (a->part > b->part) - (a->part < b->part);
}

static void list_parts(listings *found, function_parts *parts, const struct profile *profile,
                       const struct sites *sites, struct sources *sources) {
    size_t heavy = 0;
    while (heavy < parts->count &&
           parts->items[heavy].sum.total * HEAVY_PARTS >= profile_total(profile, MAIN_COLUMN))
        heavy++;
    if (heavy)
        qsort(parts->items, heavy, sizeof *parts->items, compare_selves);
    for (size_t i = 0; i < heavy && found->count < MOST_FUNCTIONS; i++) {
        const struct function_part *part = &parts->items[i];
        const struct source *source = source_of(sources, part);
        if (!source)
            continue;
        struct listing listing = {.is_newer = sources_is_newer(sources, source, part->sum.site),
                                  .self = part->sum.self,
                                  .total = part->sum.total};
        name_listing(&listing, part->sum.site, sites, profile);
        list_lines(&listing, part, source);
        *VECTOR_PUSH(*found) = listing;
    }
}

static void note_doubts(const listings *found, bool has_lines, struct messages *messages) {
    if (!has_lines)
        messages_note(messages, "the input has no lines, so the page has no source; give flame a "
                                "recording of a build with -g, or text from fold --srcline");
    else if (!found->count)
        messages_note(messages, "no heavy function has its file under --source, so the page has no "
                                "source; foldtop --by file names the files");
    for (size_t i = 0; i < found->count; i++) {
        if (!found->items[i].is_newer)
            continue;
        messages_note(messages,
                      "%.*s is newer than the build, so its lines may have moved; if it has "
                      "changed, record again, or give --source the old one's folder",
                      SPAN_ARGS(buffer_span(&found->items[i].file)));
        break;
    }
}

struct error *hot_lines_find(listings *found, const struct profile *profile,
                             const string_list *folders, const string_list *inputs,
                             struct messages *messages) {
    const string_list every_function = {.items = (const char *[]){"^"}, .count = 1};
    struct sites sites = {0};
    struct sources sources = {.folders = folders, .inputs = inputs};
    function_parts parts = {0};
    sites_find(&sites, profile);
    struct error *error =
        sites.has_lines ? line_sums_find(&parts, profile, &sites, &every_function, messages) : NULL;
    if (!error) {
        list_parts(found, &parts, profile, &sites, &sources);
        note_doubts(found, sites.has_lines, messages);
    }
    line_sums_deinit(&parts);
    sources_deinit(&sources);
    sites_deinit(&sites);
    return error;
}

void hot_lines_deinit(listings *found) {
    for (size_t i = 0; i < found->count; i++) {
        struct listing *listing = &found->items[i];
        buffer_deinit(&listing->function);
        buffer_deinit(&listing->file);
        buffer_deinit(&listing->code);
        names_deinit(&listing->frames);
        free(listing->lines.items);
    }
    free(found->items);
}
