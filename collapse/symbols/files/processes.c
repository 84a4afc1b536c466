#include "collapse/symbols/files/processes.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "lib/io/files.h"

/* In /proc/PID/stat, this many fields lie between the command and the start time. */
enum { FIELDS_BEFORE_START = 19 };

void processes_deinit(struct processes *processes) {
    id_map_deinit(&processes->pids);
    free(processes->list.items);
}

void processes_add_landmark(struct processes *processes, int32_t pid, struct landmark landmark) {
    struct known_process *process = ID_MAP_ITEM(&processes->pids, processes->list, (uint32_t)pid);
    if (!process->landmark_count)
        process->first_address = landmark.address;
    process->landmarks[process->landmark_count++ % PROCESS_LANDMARKS] = landmark;
    process->has_view = false;
}

uint64_t processes_first_address(const struct processes *processes, int32_t pid) {
    uint32_t at = id_map_find(&processes->pids, (uint32_t)pid);
    return at == NO_ID ? 0 : processes->list.items[at].first_address;
}

/* The result is in STORAGE, and is empty if the file cannot be read. */
static struct span read_proc(int32_t pid, const char *name, struct buffer *storage) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    storage->size = 0;
    return file_read_regular(path, storage) ? buffer_span(storage) : SPAN("");
}

static double seconds_on(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static bool started_in_time(struct span stat, const struct provenance *provenance) {
    const char *command_end = span_find_last(stat, ')');
    if (!command_end)
        return false;
    struct span fields = span_between(command_end + 1, span_end(stat));
    for (int i = 0; i < FIELDS_BEFORE_START; i++)
        span_cut_word(&fields);
    uint64_t ticks;
    if (!span_to_decimal(span_cut_word(&fields), &ticks))
        return false;
    double booted_at = seconds_on(CLOCK_REALTIME) - seconds_on(CLOCK_BOOTTIME);
    double started_at = booted_at + (double)ticks / (double)sysconf(_SC_CLK_TCK);
    return !provenance->written_at || started_at <= (double)provenance->written_at / 1e9;
}

/* Folders are not compared, as /proc shows them from this program's root. */
static bool shows_landmark(struct span maps, const struct known_process *process) {
    while (maps.size) {
        struct span line = span_cut(&maps, '\n'), range = span_cut_word(&line);
        uint64_t start, end;
        if (!span_to_hex(span_cut(&range, '-'), &start) || !span_to_hex(range, &end))
            continue;
        span_eat_end(&line, SPAN(" (deleted)"));
        for (size_t i = 0; i < MIN(process->landmark_count, PROCESS_LANDMARKS); i++) {
            const struct landmark *landmark = &process->landmarks[i];
            if (landmark->address >= start && landmark->address < end &&
                span_ends(line, span_basename(span_of(landmark->path))))
                return true;
        }
    }
    return false;
}

/* NStgid lists the pid in each namespace, the innermost last. */
static int32_t inner_pid_in(struct span status, int32_t pid) {
    while (status.size) {
        struct span line = span_cut(&status, '\n');
        uint64_t inner;
        if (span_eat(&line, SPAN("NStgid:")) && span_to_decimal(span_cut_last_word(&line), &inner))
            return (int32_t)inner;
    }
    return pid;
}

static bool differs_from_own(int32_t pid, const char *name) {
    char their_path[64], own_path[64];
    struct stat theirs, own;
    snprintf(their_path, sizeof their_path, "/proc/%d/%s", pid, name);
    snprintf(own_path, sizeof own_path, "/proc/self/%s", name);
    return stat(their_path, &theirs) == 0 && stat(own_path, &own) == 0 &&
           (theirs.st_dev != own.st_dev || theirs.st_ino != own.st_ino);
}

static struct process_view look_at(const struct known_process *process, int32_t pid,
                                   const struct provenance *provenance) {
    struct process_view view = {0};
    /* Most processes have ended, and this tells so far sooner than /proc does. */
    if (getpgid(pid) < 0 && errno == ESRCH)
        return view;
    bool has_own_root = differs_from_own(pid, "ns/mnt") || differs_from_own(pid, "root");
    if (!has_own_root && !differs_from_own(pid, "ns/pid"))
        return view;
    struct buffer text = {0};
    if (started_in_time(read_proc(pid, "stat", &text), provenance) &&
        shows_landmark(read_proc(pid, "maps", &text), process)) {
        view.inner_pid = inner_pid_in(read_proc(pid, "status", &text), pid);
        if (has_own_root)
            snprintf(view.root, sizeof view.root, "/proc/%d/root", pid);
    }
    buffer_deinit(&text);
    return view;
}

struct process_view processes_view(struct processes *processes, int32_t pid,
                                   const struct provenance *provenance) {
    uint32_t at = id_map_find(&processes->pids, (uint32_t)pid);
    if (at == NO_ID)
        return (struct process_view){0};
    struct known_process *process = &processes->list.items[at];
    if (!process->has_view)
        process->view = look_at(process, pid, provenance);
    process->has_view = true;
    return process->view;
}

void processes_forget_view(struct processes *processes, int32_t pid) {
    uint32_t at = id_map_find(&processes->pids, (uint32_t)pid);
    if (at != NO_ID)
        processes->list.items[at].has_view = false;
}
