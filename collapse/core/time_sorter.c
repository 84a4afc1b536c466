#include "collapse/core/time_sorter.h"

#include <stdlib.h>

#include "lib/base/sort.h"

/* What differs from sample to sample. The rest mostly repeats, and is kept once. */
struct sorter_entry {
    uint64_t time;
    uint64_t line;
    weight_t weight;
    uint32_t rest;
    uint32_t extra;
};

void time_sorter_deinit(struct time_sorter *sorter) {
    free(sorter->entries.items);
    names_deinit(&sorter->parts);
    free(sorter->labels.items);
}

static uint32_t intern(struct time_sorter *sorter, const void *data, size_t size) {
    return names_intern(&sorter->parts, size ? (struct span){data, size} : SPAN(""));
}

static const void *keep(struct time_sorter *sorter, const void *data, size_t size) {
    return names_get(&sorter->parts, intern(sorter, data, size)).data;
}

static struct span keep_text(struct time_sorter *sorter, struct span text) {
    return (struct span){keep(sorter, text.data, text.size), text.size};
}

static const struct label *keep_labels(struct time_sorter *sorter, const struct sample *sample) {
    struct label *labels = VECTOR_RESERVE(sorter->labels, sample->label_count);
    for (uint32_t i = 0; i < sample->label_count; i++)
        labels[i] = (struct label){.key = keep_text(sorter, sample->labels[i].key),
                                   .value = keep_text(sorter, sample->labels[i].value),
                                   .unit = keep_text(sorter, sample->labels[i].unit)};
    return keep(sorter, labels, sample->label_count * sizeof *labels);
}

void time_sorter_add(struct time_sorter *sorter, const struct sorted_sample *added) {
    const struct sample *sample = &added->sample;
    /* Its bytes are a key, so the padding must be zeros too. */
    struct sample rest;
    memset(&rest, 0, sizeof rest);
    rest.event = sample->event;
    rest.count = sample->count;
    rest.stack = keep(sorter, sample->stack, sample->depth * sizeof *sample->stack);
    rest.depth = sample->depth;
    rest.cpu = sample->cpu;
    rest.task.comm = keep_text(sorter, sample->task.comm);
    rest.task.pid = sample->task.pid;
    rest.task.tid = sample->task.tid;
    rest.task.has_pid = sample->task.has_pid;
    rest.task.has_tid = sample->task.has_tid;
    rest.has_time = sample->has_time;
    rest.has_cpu = sample->has_cpu;
    rest.has_task = sample->has_task;
    rest.label_count = sample->label_count;
    rest.labels = sample->label_count ? keep_labels(sorter, sample) : NULL;
    /* A sample with no time stays behind the one before it. */
    bool follows = !sample->has_time && sorter->entries.count;
    struct sorter_entry entry = {
        .time = follows ? VECTOR_LAST(sorter->entries).time : sample->time,
        .weight = sample->weight,
        .line = added->line,
        .rest = intern(sorter, &rest, sizeof rest),
        .extra = intern(sorter, added->extra.data, added->extra.size),
    };
    *VECTOR_PUSH(sorter->entries) = entry;
}

static void sort_entries(struct time_sorter *sorter) {
    struct sorter_entry *entries = sorter->entries.items;
    size_t ordered = 1;
    while (ordered < sorter->entries.count && entries[ordered - 1].time <= entries[ordered].time)
        ordered++;
    if (ordered < sorter->entries.count)
        sort_by_key(entries, sorter->entries.count, sizeof *entries);
}

bool time_sorter_next(struct time_sorter *sorter, struct sorted_sample *next) {
    if (sorter->next == sorter->entries.count)
        return false;
    if (!sorter->next)
        sort_entries(sorter);
    const struct sorter_entry *entry = &sorter->entries.items[sorter->next++];
    memcpy(&next->sample, names_get(&sorter->parts, entry->rest).data, sizeof next->sample);
    next->sample.time = next->sample.has_time ? entry->time : 0;
    next->sample.weight = entry->weight;
    next->line = entry->line;
    next->extra = names_get(&sorter->parts, entry->extra);
    return true;
}
