#include "lib/io/input.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/temporary.h"
#include "lib/io/fd.h"
#include "lib/io/files.h"
#include "lib/io/overwrite.h"
#include "lib/io/source.h"

/*
 * Four layers allow UTF-16 with bare CRs, compressed twice. The limit stops a file that unpacks to
 * itself.
 */
enum { MOST_LAYERS = 4, COPY_SIZE = 1 << 20 };

static const char SHORTENED[] = "the file was shortened while it was being read";

struct file_source {
    struct source source;
    int fd;
    atomic_int failure;          /* An errno. */
    atomic_bool lacks_postponed; /* It no longer has bytes that were passed over. */
    uint64_t done;
    uint64_t size; /* What was left of a regular file when it was opened, or 0. */

    bool is_awaited;  /* The rest of a stream was moved to a temporary file, */
    int copy_failure; /* unless this holds an errno. */

    input_feed *feed; /* A live input has these in place of a file. */
    void *context;
};

static bool has_shrunk(const struct file_source *file) {
    struct stat status;
    /* Files in /sys claim a size that they do not have, but keep claiming it. */
    return file->done < file->size && fstat(file->fd, &status) == 0 &&
           (uint64_t)status.st_size < file->size;
}

static size_t read_file(struct source *source, char *to, size_t size, const char **damage) {
    struct file_source *file = (struct file_source *)source;
    ssize_t got;
    do
        got = read(file->fd, to, size);
    while (got < 0 && fd_should_retry(file->fd, POLLIN));
    if (got < 0) {
        file->failure = errno;
        return 0;
    }
    if (!got && has_shrunk(file))
        *damage = SHORTENED;
    file->done += (uint64_t)got;

    return (size_t)got;
}

static void destroy_file(struct source *source) {
    struct file_source *file = (struct file_source *)source;
    if (file->fd > STDIN_FILENO)
        close(file->fd);

    free(file);
}

static struct file_source *create_file(int fd) {
    struct file_source *file = xcalloc(1, sizeof *file);
    file->source = (struct source){.read = read_file, .destroy = destroy_file};
    file->fd = fd;
    struct stat status;
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode))
        file->size = (uint64_t)MAX(status.st_size - lseek(fd, 0, SEEK_CUR), 0);
    else
        fd_widen_pipe(fd);

    return file;
}

static bool is_piped(const struct input *input) {
    struct stat status;
    return input->file->fd == STDIN_FILENO && fstat(STDIN_FILENO, &status) == 0 &&
           (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
}

/* This is global because a process has one standard input. */
static input_callback *on_piped_open;

void input_on_piped_open(input_callback *callback) {
    on_piped_open = callback;
}

struct error *input_open(struct input *input, const char *path, struct messages *messages) {
    bool standard = strcmp(path, "-") == 0;
    int fd = standard ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return error_create("cannot read %s: %s", path, strerror(errno));
    *input = (struct input){.name = standard ? "standard input" : path,
                            .path = standard ? NULL : path,
                            .messages = messages,
                            .file = create_file(fd),
                            .copy = -1};
    input->top = &input->file->source;
    if (on_piped_open && is_piped(input))
        on_piped_open(input);
    for (int i = 0; i < MOST_LAYERS; i++) {
        struct source *layer = source_decompress(input->top);
        if (!layer && !(layer = source_decode_text(input->top)))
            break;
        input->top = layer;
    }
    if (span_equal(input_peek(input, 3), SPAN("\xef\xbb\xbf")))
        source_skip(input->top, 3);
    return NULL;
}

static size_t read_feed(struct source *source, char *to, size_t size, const char **damage) {
    const struct file_source *file = (struct file_source *)source;
    (void)damage;
    return file->feed(file->context, to, size);
}

void input_open_live(struct input *input, input_feed *feed, void *context,
                     struct messages *messages) {
    struct file_source *file = xmalloc(sizeof *file);
    *file = (struct file_source){
        .source = {.read = read_feed, .destroy = destroy_file, .is_live = true},
        .fd = -1,
        .feed = feed,
        .context = context};
    *input = (struct input){.name = "standard input",
                            .messages = messages,
                            .top = &file->source,
                            .file = file,
                            .copy = -1};
}

bool input_is_live(const struct input *input) {
    return input->top->is_live;
}

bool input_await_more(struct input *input) {
    source_look_further(input->top, COPY_SIZE);
    return !input->top->ended;
}

struct error *input_close(struct input *input, struct error *error) {
    struct stat status;
    messages_clear_progress(input->messages);
    if (fstat(input->file->fd, &status) == 0)
        overwrite_note_input(&status, input->holds ? input->holds : HOLDS_OTHER);

    if (input->on_close)
        input->on_close(input);
    error = error_prefix(error, input->name);
    if (input->file->copy_failure) {
        error_destroy(error);
        error = error_create("cannot keep a copy of %s in %s: %s; set TMPDIR, or record to a file",
                             input->name, temporary_folder(), strerror(input->file->copy_failure));
    } else if (input->file->failure) {
        error_destroy(error);
        error = error_create("cannot read %s: %s", input->name, strerror(input->file->failure));
    } else if (input->file->lacks_postponed) {
        error_destroy(error);
        error = error_create("cannot read %s: %s; try again", input->name, SHORTENED);
    } else if (input->top->damage == SOURCE_NO_CONVERTER) {
        error_destroy(error);
        error = error_create("cannot read %s: %s", input->name, SOURCE_NO_CONVERTER);
    } else if (input->top->damage) {
        messages_warn(input->messages, "%s: %s, by offset %" PRIu64 "; kept what came before",
                      input->name, input->top->damage, input->file->done);
    }
    if (input->copy >= 0)
        close(input->copy);
    source_destroy(input->top);
    return error;
}

size_t input_read(struct input *input, void *to, size_t size) {

    return source_read(input->top, to, size);
}

bool input_postpone(struct input *input, size_t size, uint64_t *offset) {
    struct file_source *file = input->file;
    const struct source *source = &file->source;
    if (input->top != source || source->ended || source->taken < source->ahead.size ||
        file->done + size > file->size)
        return false;
    off_t end = lseek(file->fd, (off_t)size, SEEK_CUR);
    if (end < (off_t)size)
        return false;
    file->done += size;
    *offset = (uint64_t)end - size;
    return true;
}

bool input_read_postponed(struct input *input, void *to, size_t size, uint64_t offset) {
    errno = 0;
    if (file_read_at(input->file->fd, to, size, offset) == size)
        return true;
    if (errno)
        input->file->failure = errno;
    input->file->lacks_postponed = true;
    return false;
}

/* Reads on without keeping anything, and returns whether the input ends within SIZE bytes. */
static bool ends_within(struct input *input, size_t size) {
    for (struct span part; (part = source_peek_some(input->top, COPY_SIZE)).size;
         size -= part.size) {
        if (part.size > size)
            return false;
        input_skip(input, part.size);
    }
    return true;
}

bool input_read_all(struct input *input, struct buffer *out, size_t limit) {
    for (size_t got = COPY_SIZE; got == COPY_SIZE && out->size <= limit; out->size += got) {
        /*
         * If the input is over the limit, say that and not "out of memory", as more memory would
         * not help.
         */
        if (!buffer_try_reserve(out, COPY_SIZE)) {
            if (ends_within(input, limit - out->size))
                out_of_memory();
            return false;
        }
        got = input_read(input, out->data + out->size, COPY_SIZE);
        input_show_progress(input);
    }
    return out->size <= limit;
}

uint64_t input_size(const struct input *input) {
    return input->file->size;
}

struct span input_peek(struct input *input, size_t size) {
    return source_peek(input->top, size);
}

void input_skip(struct input *input, size_t size) {

    source_skip(input->top, size);
}

bool input_is_cut(const struct input *input) {
    return input->top->damage != NULL;
}

static bool copy_stream(int from, int to) {
    char *bytes = xmalloc(COPY_SIZE);
    ssize_t got;
    do
        got = read(from, bytes, COPY_SIZE);
    while (got > 0 ? write(to, bytes, (size_t)got) == got
                   : got < 0 && fd_should_retry(from, POLLIN));
    free(bytes);
    /* A write to a file falls short only when there is no room for the rest. */
    errno = got > 0 ? ENOSPC : errno;
    return got == 0;
}

static bool copy_rest(struct input *input, uint64_t *size) {
    for (struct span part; (part = source_peek_some(input->top, COPY_SIZE)).size;) {
        ssize_t written = write(input->copy, part.data, part.size);
        if (written < 0 && errno != EINTR)
            return false;
        input_skip(input, (size_t)MAX(written, 0));
        *size += (uint64_t)MAX(written, 0);
        input_show_progress(input);
    }
    return true;
}

void input_unread(struct input *input, struct span bytes) {
    source_unread(input->top, bytes);
}

struct error *input_as_file(struct input *input, struct file_part *part) {
    const struct file_source *file = input->file;
    if (input->top == &file->source && file->size) {
        uint64_t peeked = file->source.ahead.size - file->source.taken;
        *part = (struct file_part){.fd = file->fd,
                                   .start = (uint64_t)lseek(file->fd, 0, SEEK_CUR) - peeked,
                                   .size = MAX(file->size, file->done) - file->done + peeked};
        return NULL;
    }
    input->copy = temporary_create_unnamed();
    *part = (struct file_part){.fd = input->copy};
    if (input->copy < 0 || !copy_rest(input, &part->size))
        return error_create("cannot keep a copy in %s: %s; set TMPDIR, or name the unpacked file",
                            temporary_folder(), strerror(errno));
    return NULL;
}

bool input_await_end(struct input *input) {
    struct file_source *file = input->file;
    if (file->size || file->is_awaited)
        return false;
    file->is_awaited = true;
    int copy = temporary_create_unnamed();
    if (copy < 0 || !copy_stream(file->fd, copy) || lseek(copy, 0, SEEK_SET) < 0 ||
        dup2(copy, file->fd) < 0)
        file->copy_failure = errno;
    if (copy >= 0)
        close(copy);
    return true;
}

int64_t input_modified_at(const struct input *input) {
    struct stat status;
    if (fstat(input->file->fd, &status) != 0 || !S_ISREG(status.st_mode))
        return 0;
    return file_nanoseconds(status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

void input_show_progress(const struct input *input) {
    messages_progress(input->messages, input->name, input->file->done, input->file->size);
}
