#include "collapse/readers/perf_data/machine.h"

#include <stdio.h>
#include <stdlib.h>

void machine_space_changed(struct machine *machine, struct address_space *space, bool stable) {
    if (!stable)
        space->stable_since = ++machine->versions;
    space->version = ++machine->versions;
}

/* Libraries that come after this many are mostly loaded by hand, and take no other's calls. */
enum { MOST_LISTED_FILES = 1024 };

static void list_file(struct machine *machine, struct address_space *space, uint32_t module) {
    size_t count = 0;
    for (const struct mapped_file *file = space->files; file; file = file->earlier)
        if (file->module == module || ++count == MOST_LISTED_FILES)
            return;
    struct mapped_file *file = arena_alloc(&machine->mapped_files, sizeof *file);
    const uint64_t key[] = {space->files ? space->files->key : 0, module};
    *file = (struct mapped_file){space->files, XXH3_64bits(key, sizeof key), module};
    space->files = file;
}

void machine_add_map(struct machine *machine, struct process *process, struct mapping mapping) {
    if (mapping.module && mapping.module->kind == MODULE_FILE)
        list_file(machine, &process->space, mapping.module->id);
    machine_space_changed(machine, &process->space, !maps_add(&process->space.maps, mapping));
}

void machine_init(struct machine *machine, struct shared_locations *shared) {
    *machine = (struct machine){.shared = shared};
    machine->kernel.space.kernel =
        modules_intern(&shared->locations->modules, SPAN("[kernel.kallsyms]"),
                       (struct module){.kind = MODULE_KERNEL});
    machine_space_changed(machine, &machine->kernel.space, false);
}

void machine_deinit(struct machine *machine) {
    for (size_t i = 0; i < machine->processes.count; i++)
        maps_deinit(&machine->processes.items[i].space.maps);
    maps_deinit(&machine->kernel.space.maps);
    arena_deinit(&machine->mapped_files);
    names_deinit(&machine->comms);
    id_map_deinit(&machine->tids);
    id_map_deinit(&machine->pids);
    free(machine->threads.items);
    free(machine->processes.items);
}

static struct thread *thread_of(struct machine *machine, int32_t tid) {
    return ID_MAP_ITEM(&machine->tids, machine->threads, (uint32_t)tid);
}

struct process *machine_process(struct machine *machine, int32_t pid) {
    struct process *process = ID_MAP_ITEM(&machine->pids, machine->processes, (uint32_t)pid);
    if (!process->space.version)
        machine_space_changed(machine, &process->space, false);
    return process;
}

static struct span keep_comm(struct machine *machine, struct span comm) {
    return names_get(&machine->comms, names_intern(&machine->comms, comm));
}

struct span machine_comm(struct machine *machine, int32_t tid) {
    struct thread *thread = thread_of(machine, tid);
    if (!thread->comm.data) {
        char by_id[16];
        snprintf(by_id, sizeof by_id, ":%d", tid);
        thread->comm = keep_comm(machine, span_of(tid ? by_id : "swapper"));
        thread->is_made_up = tid != 0;
    }
    return thread->comm;
}

bool machine_has_thread(const struct machine *machine, int32_t pid, int32_t tid) {
    uint32_t at = id_map_find(&machine->tids, (uint32_t)tid);
    return at != NO_ID && machine->threads.items[at].has_started &&
           machine->threads.items[at].pid == pid;
}

/* COMM has no data for a thread that no record has named. */
static void start_thread(struct machine *machine, int32_t pid, int32_t tid, struct span comm) {
    struct thread *thread = thread_of(machine, tid);
    bool is_counted = thread->has_started && !thread->has_exited && thread->pid == pid;
    machine_process(machine, pid)->live_threads += !is_counted;
    *thread = (struct thread){.comm = comm, .pid = pid, .has_started = true};
}

/* Takes over the maps of SPACE. */
static void replace_space(struct machine *machine, int32_t pid, struct address_space space) {
    struct process *process = machine_process(machine, pid);
    maps_deinit(&process->space.maps);
    process->space = space;
    process->jit_load_count = space.jit_loads;
    machine_space_changed(machine, &process->space, false);
}

static void apply_comm(struct machine *machine, struct record *record) {
    int32_t pid = (int32_t)cursor_u32(&record->body), tid = (int32_t)cursor_u32(&record->body);
    struct span comm = cursor_string(&record->body);
    if (record->body.failed)
        return;
    start_thread(machine, pid, tid, keep_comm(machine, comm));
    /* The old program's maps stay until they are mapped over, but its JIT code would hide others.
     */
    struct address_space *space = &machine_process(machine, pid)->space;
    if (record->misc & PERF_RECORD_MISC_COMM_EXEC) {
        space->files = NULL;
        machine_space_changed(machine, space, true);
    }
    if ((record->misc & PERF_RECORD_MISC_COMM_EXEC) && space->jit_dump)
        replace_space(machine, pid, (struct address_space){.maps = maps_copy(&space->maps)});
}

static void apply_fork(struct machine *machine, struct record *record, uint64_t time) {
    struct cursor *body = &record->body;
    int32_t pid = (int32_t)cursor_u32(body), parent_pid = (int32_t)cursor_u32(body);
    int32_t tid = (int32_t)cursor_u32(body), parent_tid = (int32_t)cursor_u32(body);
    if (body->failed)
        return;
    struct span comm = machine_comm(machine, parent_tid);
    start_thread(machine, pid, tid,
                 thread_of(machine, parent_tid)->is_made_up ? (struct span){0} : comm);
    if (pid == parent_pid || pid != tid)
        return;
    /* For a process that ran before the recording, perf makes up the fork and lists the maps. */
    struct address_space inherited = {0};
    if (!(record->misc & PERF_RECORD_MISC_FORK_EXEC)) {
        struct process *parent = machine_process(machine, parent_pid);
        machine_advance_jit(machine, parent, time);
        inherited = parent->space;
        inherited.maps = maps_copy(&inherited.maps);
    }
    replace_space(machine, pid, inherited);
}

static void apply_exit(struct machine *machine, struct cursor body) {
    int32_t pid = (int32_t)cursor_u32(&body);
    cursor_u32(&body);
    int32_t tid = (int32_t)cursor_u32(&body);
    if (body.failed || !machine_has_thread(machine, pid, tid) ||
        thread_of(machine, tid)->has_exited)
        return;
    thread_of(machine, tid)->has_exited = true;
    if (--machine_process(machine, pid)->live_threads)
        return;
    int32_t *oldest = &machine->exited[machine->exit_count % EXITS_REMEMBERED];
    if (machine->exit_count++ >= EXITS_REMEMBERED && *oldest != pid &&
        !machine_process(machine, *oldest)->live_threads)
        replace_space(machine, *oldest, (struct address_space){0});
    *oldest = pid;
}

bool machine_apply(struct machine *machine, struct record record, uint64_t time) {
    struct cursor *body = &record.body;
    if (record.type == PERF_RECORD_COMM) {
        apply_comm(machine, &record);
    } else if (record.type == PERF_RECORD_FORK) {
        apply_fork(machine, &record, time);
    } else if (record.type == PERF_RECORD_EXIT) {
        apply_exit(machine, *body);
    } else if (record.type == PERF_RECORD_LOST) {
        cursor_u64(body);
        machine->lost_records += cursor_u64(body);
    } else if (record.type == PERF_RECORD_LOST_SAMPLES && !(record.misc & MISC_LOST_BY_FILTER)) {
        machine->lost_samples += cursor_u64(body);
    } else {
        return true;
    }
    return !body->failed;
}
