#include "record/proc.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "record/pipe_writer.h"

/* A file that cannot be opened has no lines. */
struct lines {
    FILE *file;
    char *text;
    size_t capacity;
};

PRINTF_LIKE(1, 2) static struct lines lines_open(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *path = xvasprintf(format, arguments);
    va_end(arguments);
    struct lines lines = {.file = MEMORY_CHECKED(fopen(path, "re"))};
    free(path);
    return lines;
}

static bool lines_next(struct lines *lines, struct span *line) {
    ssize_t size =
        lines->file ? MEMORY_CHECKED(getline(&lines->text, &lines->capacity, lines->file)) : -1;
    if (size < 0)
        return false;
    *line = (struct span){lines->text, (size_t)size};
    span_eat_end(line, SPAN("\n"));
    return true;
}

static void lines_close(struct lines *lines) {
    if (lines->file)
        fclose(lines->file);
    free(lines->text);
}

static uint64_t hex(struct span word) {
    uint64_t value = 0;
    return span_to_hex(word, &value) ? value : 0;
}

static uint64_t decimal(struct span word) {
    uint64_t value = 0;
    return span_to_decimal(word, &value) ? value : 0;
}

/* The number, or else the letter, after KEY in a thread's status. 0 if there is none. */
static uint64_t status_of(pid_t tid, const char *key) {
    struct lines lines = lines_open("/proc/%d/status", tid);
    uint64_t value = 0;
    for (struct span line; lines_next(&lines, &line);)
        if (span_eat(&line, span_of(key)) && (line = span_trim(line)).size)
            value = is_digit(line.data[0]) ? decimal(line) : (unsigned char)line.data[0];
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
        pid_t tid = (pid_t)decimal(span_of(entry->d_name));
        /* A main thread that has exited stays in the list, as a zombie. */
        if (tid && status_of(tid, "State:") != 'Z')
            *VECTOR_PUSH(*threads) = tid;
    }
    closedir(folder);
}

/*
 * Returns the address of the kernel's code, or 0 if the user may not see it. Reading stops at that
 * symbol, as all of kallsyms is slow to read.
 */
static uint64_t find_kernel_text(void) {
    struct lines lines = lines_open("/proc/kallsyms");
    uint64_t address = 0;
    for (struct span line; lines_next(&lines, &line);) {
        if (span_ends(line, SPAN(" _text"))) {
            address = hex(span_cut_word(&line));
            break;
        }
    }
    lines_close(&lines);
    return address;
}

void proc_describe_kernel(struct buffer *out) {
    uint64_t text = find_kernel_text();
    pipe_writer_add_map(
        out,
        &(struct map_record){
            .pid = -1, .tid = 0, .start = text, .size = text ? ~text : 0, .offset = text},
        SPAN("[kernel.kallsyms]_text"));
    /* `NAME SIZE USERS DEPENDENTS STATE ADDRESS` */
    struct lines lines = lines_open("/proc/modules");
    for (struct span line; lines_next(&lines, &line);) {
        struct span name = span_cut_word(&line);
        struct map_record map = {.pid = -1, .size = decimal(span_cut_word(&line))};
        for (int i = 0; i < 3; i++)
            span_cut_word(&line);
        map.start = hex(span_cut_word(&line));
        char *path = xasprintf("[%.*s]", SPAN_ARGS(name));
        if (map.start)
            pipe_writer_add_map(out, &map, span_of(path));
        free(path);
    }
    lines_close(&lines);
}

/* `START-END PERMISSIONS OFFSET MAJOR:MINOR INODE PATH` */
static void describe_map(struct buffer *out, pid_t pid, struct span line) {
    struct span range = span_cut_word(&line), permissions = span_cut_word(&line);
    struct map_record map = {.pid = pid,
                             .tid = pid,
                             .start = hex(span_cut(&range, '-')),
                             .protection = PROT_READ | PROT_EXEC,
                             .flags = MAP_PRIVATE};
    map.size = hex(range) - map.start;
    map.offset = hex(span_cut_word(&line));
    struct span device = span_cut_word(&line);
    map.major = (uint32_t)hex(span_cut(&device, ':'));
    map.minor = (uint32_t)hex(device);
    map.inode = decimal(span_cut_word(&line));
    line = span_trim_start(line);
    if (span_find(permissions, 'x'))
        pipe_writer_add_map(out, &map, line.size ? line : SPAN("//anon"));
}

void proc_describe_process(struct buffer *out, pid_t pid) {
    pid_list threads = {0};
    struct span line;
    /* The id that was given may be any thread's. */
    pid = (pid_t)status_of(pid, "Tgid:");
    proc_list_threads(pid, &threads);
    for (size_t i = 0; i < threads.count; i++) {
        struct lines lines = lines_open("/proc/%d/task/%d/comm", pid, threads.items[i]);
        if (lines_next(&lines, &line))
            pipe_writer_add_comm(out, pid, threads.items[i], line);
        lines_close(&lines);
    }
    /* Any one thread shows the maps, unless it has ended since. */
    for (size_t i = 0, size = out->size; i < threads.count && out->size == size; i++) {
        struct lines lines = lines_open("/proc/%d/task/%d/maps", pid, threads.items[i]);
        while (lines_next(&lines, &line))
            describe_map(out, pid, line);
        lines_close(&lines);
    }
    free(threads.items);
}

long proc_setting(const char *name, long fallback) {
    struct lines lines = lines_open("/proc/sys/kernel/%s", name);
    struct span line;
    long value = lines_next(&lines, &line) ? strtol(line.data, NULL, 10) : fallback;
    lines_close(&lines);
    return value;
}
