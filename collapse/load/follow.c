#include "collapse/load/follow.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "collapse/load/history.h"
#include "collapse/load/load.h"
#include "collapse/load/preview.h"
#include "lib/io/clock.h"
#include "lib/io/tee.h"

/* Pieces are this many seconds apart, and further if naming would take over its share of a CPU. */
static const double SHORTEST_GAP = 0.25, LONGEST_GAP = 1, SHARE_OF_CPU = 0.01;

struct follow {
    const struct load_options *options;
    struct tee tee;

    /* These belong to the thread that loads. */
    pthread_t loading;
    struct messages *messages;
    struct profile result;
    struct error *error;

    /* These belong to the thread of the preview. */
    pthread_t previewing;
    struct preview preview;
    struct error *preview_error;
    double next_piece;
    struct messages said;
    FILE *said_stream;
    char *said_text;
    size_t said_size;

    pthread_mutex_t lock; /* Guards the members below. */
    struct history history;
    uint64_t pieces;
    struct buffer notes;
    bool has_new_notes;
    bool has_preview;
    bool has_ended;
};

bool follow_is_possible(const string_list *paths) {
    struct stat status;
    if (paths->count != 1 || (strcmp(paths->items[0], "-") == 0 ? fstat(STDIN_FILENO, &status)
                                                                : stat(paths->items[0], &status)))
        return false;
    return S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode);
}

static void *load(void *context) {
    struct follow *follow = context;
    const string_list paths = {.items = &(const char *){"-"}, .count = 1};
    follow->error = profile_load(&follow->result, follow->options, &paths, follow->messages);
    tee_stop(&follow->tee);
    pthread_mutex_lock(&follow->lock);
    follow->has_ended = true;
    pthread_mutex_unlock(&follow->lock);
    return NULL;
}

static void start_notes(struct follow *follow) {
    FILE *stream = follow->said_stream = open_memstream(&follow->said_text, &follow->said_size);
    if (!stream)
        out_of_memory();
    follow->said = (struct messages){
        .program = follow->said.program, .quiet = follow->said.quiet, .stream = stream};
}

/* Each piece has its say anew, so the notes do not pile up. This takes over ERROR. */
static void end_notes(struct follow *follow, struct error *error) {
    messages_finish(&follow->said, error);
    fclose(follow->said_stream);
    pthread_mutex_lock(&follow->lock);
    if (follow->said_size)
        follow->notes.size = 0;
    buffer_add(&follow->notes, (struct span){follow->said_text, follow->said_size});
    follow->has_new_notes |= follow->said_size > 0;
    follow->has_preview = follow->preview.streams;
    pthread_mutex_unlock(&follow->lock);
    free(follow->said_text);
}

static struct error *take_piece(struct follow *follow) {
    struct profile piece = {0};
    struct error *error = preview_take(&follow->preview, &piece);
    end_notes(follow, NULL);
    start_notes(follow);
    if (!error && piece.stacks.count) {
        pthread_mutex_lock(&follow->lock);
        error = history_add(&follow->history, &piece, clock_seconds());
        follow->pieces++;
        pthread_mutex_unlock(&follow->lock);
    }
    profile_deinit(&piece);
    return error;
}

/* A reader that asks for more bytes has handed over the samples of the earlier ones. */
static size_t feed(void *context, char *to, size_t room) {
    struct follow *follow = context;
    while (!follow->preview_error) {
        size_t size = room;
        if (clock_seconds() >= follow->next_piece) {
            double start = clock_thread_seconds();
            follow->preview_error = take_piece(follow);
            double gap = (clock_thread_seconds() - start) / SHARE_OF_CPU;
            follow->next_piece = clock_seconds() + MIN(MAX(gap, SHORTEST_GAP), LONGEST_GAP);
        } else if (!tee_read(&follow->tee, to, &size, follow->next_piece - clock_seconds())) {
            break;
        } else if (size) {
            return size;
        }
    }
    /* The preview now ends at any byte, so what its reader says of that would be untrue. */
    follow->said.stream = NULL;
    return 0;
}

static void *preview(void *context) {
    struct follow *follow = context;
    start_notes(follow);
    follow->next_piece = clock_seconds() + SHORTEST_GAP;
    struct error *error =
        preview_read(&follow->preview, follow->options, feed, follow, &follow->said);
    tee_leave(&follow->tee);
    bool was_cut = !follow->said.stream;
    follow->said.stream = follow->said_stream;
    if (was_cut) {
        error_destroy(error);
        error = follow->preview_error;
    }
    end_notes(follow, error);
    return NULL;
}

/* The new threads leave signals to the caller's, except for their own faults. */
static sigset_t block_signals(void) {
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    sigset_t blocked, before;
    sigfillset(&blocked);
    for (size_t i = 0; i < ARRAY_SIZE(faults); i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    return before;
}

struct error *follow_start(struct follow **result, const struct load_options *options,
                           const char *path, struct messages *messages) {
    struct follow *follow = xmalloc(sizeof *follow);
    *follow = (struct follow){
        .options = options,
        .messages = messages,
        .said = {.program = messages->program, .quiet = messages->quiet},
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .history = {.recent = FOLLOW_RECENT_SECONDS, .order = options->order},
    };
    /* Ctrl-C is the caller's to answer. */
    input_on_piped_open(NULL);
    sigset_t before = block_signals();
    struct error *error = tee_start(&follow->tee, path);
    if (!error && (pthread_create(&follow->loading, NULL, load, follow) != 0 ||
                   pthread_create(&follow->previewing, NULL, preview, follow) != 0))
        out_of_memory();
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (error)
        free(follow);
    *result = error ? NULL : follow;
    return error;
}

struct follow_status follow_status(struct follow *follow, bool only_recent) {
    struct follow_status status = {.bytes = tee_bytes(&follow->tee)};
    pthread_mutex_lock(&follow->lock);
    status.version = follow->pieces;
    if (only_recent)
        status.version += follow->pieces - history_count_recent(&follow->history, clock_seconds());
    status.has_preview = follow->has_preview;
    status.has_new_notes = follow->has_new_notes;
    status.has_ended = follow->has_ended;
    pthread_mutex_unlock(&follow->lock);
    return status;
}

struct error *follow_sum(struct follow *follow, bool only_recent, struct profile *profile) {
    pthread_mutex_lock(&follow->lock);
    struct error *error = history_sum(&follow->history, only_recent, clock_seconds(), profile);
    pthread_mutex_unlock(&follow->lock);
    return error;
}

void follow_add_notes(struct follow *follow, struct buffer *out) {
    pthread_mutex_lock(&follow->lock);
    buffer_add(out, buffer_span(&follow->notes));
    follow->has_new_notes = false;
    pthread_mutex_unlock(&follow->lock);
}

struct error *follow_finish(struct follow *follow, struct profile *profile) {
    pthread_join(follow->loading, NULL);
    pthread_join(follow->previewing, NULL);
    struct error *error = tee_finish(&follow->tee);
    if (error)
        error_destroy(follow->error);
    else
        error = follow->error;
    *profile = follow->result;
    history_deinit(&follow->history);
    buffer_deinit(&follow->notes);
    free(follow);
    return error;
}
