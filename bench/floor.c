/*
 * The least that reading a text can cost: counts the newlines of files, on a thread for each CPU.
 * usage: floor read|map FILE...
 * Which way is faster depends on the kernel and the file system, so the benchmark runs both.
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A piece that is read stays in the core's own cache. One that is mapped is a few huge pages. */
enum { READ_PIECE = 256 << 10, MAPPED_PIECE = 4 << 20 };

struct job {
    int fd;
    size_t size;
    char *mapped; /* NULL if the file is to be read. */
    atomic_size_t next;
    atomic_size_t lines;
};

/* Compilers turn the inner loops into vector code. A byte can count 255 rows. */
static size_t count_newlines(const char *text, size_t size) {
    enum { ROW = 128, BLOCK = 128 * ROW };
    size_t lines = 0, at = 0;
    for (; at + BLOCK <= size; at += BLOCK) {
        unsigned char columns[ROW] = {0};
        for (const char *row = text + at; row < text + at + BLOCK; row += ROW)
            for (int i = 0; i < ROW; i++)
                columns[i] += row[i] == '\n';
        for (int i = 0; i < ROW; i++)
            lines += columns[i];
    }
    for (; at < size; at++)
        lines += text[at] == '\n';
    return lines;
}

static void *count_pieces(void *context) {
    static _Thread_local _Alignas(64) char buffer[READ_PIECE];
    struct job *job = context;
    size_t piece = job->mapped ? MAPPED_PIECE : READ_PIECE;
    for (size_t at; (at = atomic_fetch_add(&job->next, piece)) < job->size;) {
        size_t size = job->size - at < piece ? job->size - at : piece;
        if (!job->mapped && pread(job->fd, buffer, size, (off_t)at) != (ssize_t)size)
            errx(1, "a read fell short");
        job->lines += count_newlines(job->mapped ? job->mapped + at : buffer, size);
        /* Otherwise one thread would unmap it all at the end. */
        if (job->mapped)
            madvise(job->mapped + at, size, MADV_DONTNEED);
    }
    return NULL;
}

/* Left alone, Linux may keep a new thread on its parent's CPU for the whole run. */
static pthread_t start_on(size_t cpu, struct job *job) {
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(cpu, &only);
    pthread_attr_t attributes;
    pthread_t thread;
    if (pthread_attr_init(&attributes) != 0 ||
        pthread_attr_setaffinity_np(&attributes, sizeof only, &only) != 0 ||
        pthread_create(&thread, &attributes, count_pieces, job) != 0)
        errx(1, "cannot start a thread");
    pthread_attr_destroy(&attributes);
    return thread;
}

static size_t count_file(const char *path, int maps, const cpu_set_t *cpus) {
    struct job job = {.fd = open(path, O_RDONLY)};
    if (job.fd < 0)
        err(1, "%s", path);
    job.size = (size_t)lseek(job.fd, 0, SEEK_END);
    if (maps && job.size &&
        (job.mapped = mmap(NULL, job.size, PROT_READ, MAP_SHARED, job.fd, 0)) == MAP_FAILED)
        err(1, "%s", path);
    pthread_t threads[CPU_SETSIZE];
    size_t count = 0, own = (size_t)sched_getcpu();
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, cpus) && cpu != own)
            threads[count++] = start_on(cpu, &job);
    count_pieces(&job);
    while (count)
        pthread_join(threads[--count], NULL);
    close(job.fd);
    return job.lines;
}

int main(int argc, char **argv) {
    cpu_set_t cpus;
    if (argc < 3 || (strcmp(argv[1], "read") != 0 && strcmp(argv[1], "map") != 0))
        errx(2, "usage: floor read|map FILE...");
    if (sched_getaffinity(0, sizeof cpus, &cpus) != 0)
        err(1, "cannot count the CPUs");
    for (int i = 2; i < argc; i++)
        printf("%zu %s\n", count_file(argv[i], strcmp(argv[1], "map") == 0, &cpus), argv[i]);
    return 0;
}
