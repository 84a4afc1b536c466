#include "collapse/readers/chrome/threads.h"

#include <stdlib.h>

/* An id that is no small number is this bit and its position among the texts. */
#define TEXT_ID (UINT32_C(1) << 31)
#define WHOLE_PROCESS UINT32_MAX

void chrome_threads_deinit(struct chrome_threads *threads) {
    for (size_t i = 0; i < threads->list.count; i++) {
        free(threads->list.items[i].spans.items);
        free(threads->list.items[i].edges.items);
    }
    free(threads->list.items);
    id_map_deinit(&threads->keys);
    names_deinit(&threads->texts);
}

static uint64_t id_of(struct chrome_threads *threads, struct span text) {
    uint64_t number;
    return span_to_decimal(text, &number) && number < TEXT_ID
               ? number
               : TEXT_ID | names_intern(&threads->texts, text);
}

uint32_t chrome_threads_find(struct chrome_threads *threads, struct span pid, struct span tid) {
    uint64_t key = id_of(threads, pid) << 32;
    key |= id_of(threads, tid);
    const struct chrome_thread *thread = ID_MAP_ITEM(&threads->keys, threads->list, key);
    return (uint32_t)(thread - threads->list.items);
}

static struct span keep(struct chrome_threads *threads, struct span name) {
    return names_get(&threads->texts, names_intern(&threads->texts, span_trim(name)));
}

void chrome_threads_name(struct chrome_threads *threads, struct span pid, struct span tid,
                         struct span name) {
    uint32_t thread = chrome_threads_find(threads, pid, tid);
    threads->list.items[thread].name = keep(threads, name);
}

void chrome_threads_name_process(struct chrome_threads *threads, struct span pid,
                                 struct span name) {
    uint64_t key = id_of(threads, pid) << 32 | WHOLE_PROCESS;
    ID_MAP_ITEM(&threads->keys, threads->list, key)->name = keep(threads, name);
}

/* A thread with no name takes the words in its tid, or else the name of its process. */
static struct span name_of(const struct chrome_threads *threads, uint32_t thread) {
    uint64_t key = threads->keys.keys.items[thread];
    uint32_t process = id_map_find(&threads->keys, key | WHOLE_PROCESS), tid = (uint32_t)key;
    struct span name = threads->list.items[thread].name;
    struct span words = tid & TEXT_ID ? names_get(&threads->texts, tid - TEXT_ID) : SPAN("");
    if (!name.size && words.size && !is_digit(words.data[0]) && words.data[0] != '-')
        name = words;
    if (!name.size && process != NO_ID)
        name = threads->list.items[process].name;
    return name.size ? name : SPAN("trace");
}

struct task chrome_threads_task(const struct chrome_threads *threads, uint32_t thread) {
    uint64_t key = threads->keys.keys.items[thread];
    bool has_pid = !(key >> 32 & TEXT_ID), has_tid = !(key & TEXT_ID);
    return (struct task){
        .comm = name_of(threads, thread),
        .pid = has_pid ? (int32_t)(key >> 32) : 0,
        .tid = has_tid ? (int32_t)key : -1 - (int32_t)thread,
        .has_pid = has_pid,
        .has_tid = has_tid,
    };
}
