#include "collapse/heap/sites.h"

/* A key is this, the stack, and the task's name. It has no padding. */
struct head {
    uint32_t depth;
    int32_t pid;
    int32_t tid;
    uint8_t has_task, has_pid, has_tid, unused;
};

void heap_sites_deinit(struct heap_sites *sites) {
    names_deinit(&sites->keys);
    buffer_deinit(&sites->scratch);
}

uint32_t heap_sites_intern(struct heap_sites *sites, const struct sample *sample) {
    const struct task *task = &sample->task;
    struct head head = {sample->depth, task->pid,     task->tid, sample->has_task,
                        task->has_pid, task->has_tid, 0};
    sites->scratch.size = 0;
    buffer_add(&sites->scratch, (struct span){(const char *)&head, sizeof head});
    if (sample->depth)
        buffer_add(&sites->scratch, (struct span){(const char *)sample->stack,
                                                  sample->depth * sizeof *sample->stack});
    if (task->comm.size)
        buffer_add(&sites->scratch, task->comm);
    return names_intern(&sites->keys, buffer_span(&sites->scratch));
}

void heap_sites_describe(void *sites, uint32_t site, struct sample *sample) {
    struct span key = names_get(&((const struct heap_sites *)sites)->keys, site);
    const struct head *head = (const void *)key.data;
    sample->stack = (const uint32_t *)(head + 1);
    sample->depth = head->depth;
    sample->stack_key = site + 1;
    sample->has_task = head->has_task;
    sample->task =
        (struct task){.comm = span_skip(key, sizeof *head + head->depth * sizeof *sample->stack),
                      .pid = head->pid,
                      .tid = head->tid,
                      .has_pid = head->has_pid,
                      .has_tid = head->has_tid};
}
