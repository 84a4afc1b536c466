#include "collapse/readers/perf_data/sample_batch.h"

#include <stdlib.h>

#include "collapse/readers/perf_data/map_records.h"

void batch_source_deinit(struct batch_source *source) {
    record_queue_deinit(&source->queue);
    machine_deinit(&source->machine);
    jit_dumps_deinit(&source->jit_dumps);
    id_map_deinit(&source->counter_keys);
    free(source->counters.items);
}

static void release_spaces(struct sample_batch *batch) {
    while (batch->spaces.count)
        maps_deinit(&batch->spaces.items[--batch->spaces.count].maps);
}

void sample_batch_deinit(struct sample_batch *batch) {
    release_spaces(batch);
    free(batch->spaces.items);
    free(batch->entries.items);
    free(batch->records.items);
}

/* The position of the batch's copy of the process's space as it is now. */
static inline uint32_t copy_space(struct sample_batch *batch, const struct batch_source *source,
                                  struct process *process) {
    if (process->copied_in_batch != source->batches ||
        batch->spaces.items[process->copied_at].version != process->space.version) {
        process->copied_in_batch = source->batches;
        process->copied_at = (uint32_t)batch->spaces.count;
        struct address_space *copy = VECTOR_PUSH(batch->spaces);
        *copy = process->space;
        copy->maps = maps_copy(&process->space.maps);
    }
    return process->copied_at;
}

static struct batch_entry *add_entry(struct sample_batch *batch, struct batch_source *source,
                                     const struct timed_record *timed, int32_t pid, int32_t tid) {
    struct machine *machine = &source->machine;
    struct process *process = machine_process(machine, pid);
    machine_advance_jit(machine, process, timed->stamp.time);
    struct batch_entry *entry = VECTOR_PUSH(batch->entries);
    *entry = (struct batch_entry){
        .timed = timed,
        .event = timed->stamp.attr,
        .comm = machine_comm(machine, tid),
        .pid = pid,
        .tid = tid,
        .process = copy_space(batch, source, process),
        .kernel = copy_space(batch, source, &machine->kernel),
    };
    return entry;
}

/* The leader of `{a,b}:S` reads every member's counter, and each gets a sample of its change. */
static void add_members(struct sample_batch *batch, struct batch_source *source,
                        const struct timed_record *timed, const struct raw_sample *raw) {
    struct recording *recording = source->queue.recording;
    uint64_t thread = attr_flag(raw->stamp.attr, ATTR_INHERIT) ? (uint64_t)raw->stamp.tid << 40 : 0;
    for (size_t at = 0; at < raw->counters.size; at += raw->counter_size) {
        uint64_t value = load_u64(raw->counters.data + at, recording->swap);
        uint64_t id = load_u64(raw->counters.data + at + raw->counter_id_at, recording->swap);
        uint64_t *last = ID_MAP_ITEM(&source->counter_keys, source->counters, id ^ thread);
        uint64_t change = value >= *last ? value - *last : value;
        struct attr *member = recording_find_attr(recording, id);
        *last = value;
        if (!member || !change)
            continue;
        recording_fix_name(recording, member);
        struct batch_entry *entry = add_entry(batch, source, timed, raw->stamp.pid, raw->stamp.tid);
        entry->event = member;
        entry->period = change;
    }
}

/* From 6.16, perf writes some samples of --off-cpu with the pid and the tid the other way round. */
static void add_off_cpu(struct sample_batch *batch, struct batch_source *source,
                        const struct timed_record *timed, struct stamp stamp) {
    bool swapped = !machine_has_thread(&source->machine, stamp.pid, stamp.tid) &&
                   machine_has_thread(&source->machine, stamp.tid, stamp.pid);
    add_entry(batch, source, timed, swapped ? stamp.tid : stamp.pid,
              swapped ? stamp.pid : stamp.tid);
}

static bool add_sample(struct sample_batch *batch, struct batch_source *source,
                       const struct timed_record *timed) {
    struct attr *attr = timed->stamp.attr;
    if (!attr)
        return false;
    if (!attr->sampled)
        recording_fix_name(source->queue.recording, attr);
    if (source->reads_kernel_early &&
        (timed->record.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL) {
        struct modules *modules = source->queue.recording->modules;
        source->kernel_to_read = kernel_plan_early_read(&modules->kernel, modules->options);
        source->reads_kernel_early = false;
    }
    bool reads_group =
        (attr->sample_type & PERF_SAMPLE_READ) && (attr->read_format & PERF_FORMAT_ID);
    struct raw_sample raw;
    if (!reads_group && !attr->is_packed_off_cpu)
        add_entry(batch, source, timed, timed->stamp.pid, timed->stamp.tid);
    else if (!raw_sample_parse(&raw, attr, timed->record))
        return false;
    else if (reads_group && raw.counters.size)
        add_members(batch, source, timed, &raw);
    else
        add_off_cpu(batch, source, timed, raw.stamp);
    return true;
}

static void add_task_change(struct sample_batch *batch, struct batch_source *source,
                            const struct timed_record *timed) {
    struct record record = timed->record;
    /* A recorder lists the threads that it found in records that it makes up, with no time. */
    bool is_from_before = !timed->stamp.time;
    if (record.type == PERF_RECORD_SWITCH || record.type == PERF_RECORD_SWITCH_CPU_WIDE) {
        add_entry(batch, source, timed, timed->stamp.pid, timed->stamp.tid)->change =
            !(record.misc & PERF_RECORD_MISC_SWITCH_OUT)        ? TASK_IN
            : record.misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? TASK_PREEMPTED
                                                                : TASK_OUT;
    } else if (record.type == PERF_RECORD_COMM && is_from_before) {
        int32_t pid = (int32_t)cursor_u32(&record.body);
        int32_t tid = (int32_t)cursor_u32(&record.body);
        /* perf lists the command that it is about to start under this name. */
        if (!span_equal(cursor_string(&record.body), SPAN("perf-exec")))
            add_entry(batch, source, timed, pid, tid)->change = TASK_LISTED;
    } else if ((record.type == PERF_RECORD_FORK && !is_from_before) ||
               record.type == PERF_RECORD_EXIT) {
        int32_t pid = (int32_t)cursor_u32(&record.body);
        cursor_u32(&record.body);
        add_entry(batch, source, timed, pid, (int32_t)cursor_u32(&record.body))->change =
            record.type == PERF_RECORD_FORK ? TASK_STARTED : TASK_ENDED;
    }
}

/* Returns false if the record is damaged. */
static bool add_record(struct sample_batch *batch, struct batch_source *source,
                       const struct timed_record *timed) {
    if (timed->record.type == PERF_RECORD_SAMPLE)
        return add_sample(batch, source, timed);
    if (map_records_take(timed->record.type))
        return map_records_apply(&source->machine, &source->jit_dumps, timed->record);
    if (!machine_apply(&source->machine, timed->record, timed->stamp.time))
        return false;
    if (timed->stamp.attr && timed->record.type == RECORD_CALLCHAIN_DEFERRED)
        add_entry(batch, source, timed, timed->stamp.pid, timed->stamp.tid);
    else if (timed->stamp.attr && source->keeps_task_changes)
        add_task_change(batch, source, timed);
    return true;
}

void sample_batch_release(struct sample_batch *batch, struct batch_source *source) {
    if (!atomic_exchange(&batch->is_spent, false))
        return;
    release_spaces(batch);
    record_queue_release(&source->queue, &batch->records);
    batch->entries.count = 0;
}

bool sample_batch_take(struct sample_batch *batch, struct batch_source *source) {
    source->batches++;
    bool more = record_queue_take(&source->queue, &batch->records);
    for (size_t i = 0; i < batch->records.count; i++) {
        const struct timed_record *timed = &batch->records.items[i];
        if (!add_record(batch, source, timed))
            damage_add(&source->damage, timed->offset,
                       timed->stamp.attr ? RECORD_TOO_SHORT : "a sample is of no known event");
    }
    batch->architecture = source->queue.recording->arch;
    batch->has_jit_maps = source->reads_jit_maps && jit_dumps_await_maps(&source->jit_dumps);
    return more;
}
