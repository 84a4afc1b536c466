#include "record/proc.h"

#include <dirent.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "record/build_ids.h"
#include "record/lines.h"

/* The number, or else the letter, after KEY in a thread's status. 0 if there is none. */
static uint64_t status_of(pid_t tid, const char *key) {
    struct lines lines = lines_open("/proc/%d/status", tid);
    uint64_t value = 0;
    for (struct span line; lines_next(&lines, &line);)
        if (span_eat(&line, span_of(key)) && (line = span_trim(line)).size)
            value = is_digit(line.data[0]) ? decimal_or_zero(line) : (unsigned char)line.data[0];
    lines_close(&lines);
    return value;
}

void proc_list_threads(pid_t pid, pid_list *threads) {
    char *path = xasprintf("/proc/%d/task", pid);
    DIR *folder = MEMORY_CHECKED(opendir(path));
    free(path);
    threads->count = 0;
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        pid_t tid = (pid_t)decimal_or_zero(span_of(entry->d_name));
        /* A main thread that has exited stays in the list, as a zombie. */
        if (tid && status_of(tid, "State:") != 'Z')
            *VECTOR_PUSH(*threads) = tid;
    }
    closedir(folder);
}

static uint32_t protection_of(struct span permissions) {
    return (span_find(permissions, 'r') ? PROT_READ : 0U) |
           (span_find(permissions, 'w') ? PROT_WRITE : 0U) |
           (span_find(permissions, 'x') ? PROT_EXEC : 0U);
}

/* `START-END PERMISSIONS OFFSET MAJOR:MINOR INODE PATH` */
static struct map_record parse_map(pid_t pid, struct span line) {
    struct span range = span_cut_word(&line), permissions = span_cut_word(&line);
    struct map_record map = {.pid = pid,
                             .start = hex_or_zero(span_cut(&range, '-')),
                             .protection = protection_of(permissions),
                             .flags = span_find(permissions, 's') ? MAP_SHARED : MAP_PRIVATE};
    map.size = hex_or_zero(range) - map.start;
    map.offset = hex_or_zero(span_cut_word(&line));
    struct span device = span_cut_word(&line);
    map.major = (uint32_t)hex_or_zero(span_cut(&device, ':'));
    map.minor = (uint32_t)hex_or_zero(device);
    map.inode = decimal_or_zero(span_cut_word(&line));
    line = span_trim_start(line);
    map.path = line.size ? line : SPAN("//anon");
    return map;
}

static void describe_maps(struct pipe_writer *writer, pid_t pid, pid_t tid, bool with_data) {
    struct lines lines = lines_open("/proc/%d/task/%d/maps", pid, tid);
    for (struct span line; lines_next(&lines, &line);) {
        struct map_record map = parse_map(pid, line);
        if (map.protection & PROT_EXEC)
            map.build_id = build_ids_find(tid, &map);
        if (with_data || (map.protection & PROT_EXEC))
            pipe_writer_add_map(writer, &map);
    }
    lines_close(&lines);
}

void proc_describe_process(struct pipe_writer *writer, pid_t pid, bool with_data) {
    pid_list threads = {0};
    struct span line;
    /* The id that was given may be any thread's. */
    pid = (pid_t)status_of(pid, "Tgid:");
    proc_list_threads(pid, &threads);
    for (size_t i = 0; i < threads.count; i++) {
        struct lines lines = lines_open("/proc/%d/task/%d/comm", pid, threads.items[i]);
        if (lines_next(&lines, &line))
            pipe_writer_add_comm(writer, pid, threads.items[i], line);
        lines_close(&lines);
    }
    /* Any one thread shows the maps, unless it has ended since. */
    for (size_t i = 0, size = writer->out->size; i < threads.count && writer->out->size == size;
         i++)
        describe_maps(writer, pid, threads.items[i], with_data);
    free(threads.items);
}

long proc_setting(const char *name, long fallback) {
    struct lines lines = lines_open("/proc/sys/kernel/%s", name);
    struct span line;
    long value = lines_next(&lines, &line) ? strtol(line.data, NULL, 10) : fallback;
    lines_close(&lines);
    return value;
}
