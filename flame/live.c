#include "flame/live.h"

#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "collapse/load/follow.h"
#include "flame/browse_setup.h"
#include "lib/cli/interrupt.h"
#include "lib/io/clock.h"

enum { FIRST_POLL_MILLISECONDS = 10, POLL_MILLISECONDS = 100 };

/* A large graph is made anew less often, so that this takes no more than its share of a CPU. */
static const double SHARE_OF_CPU = 0.015;
static const double SECONDS_TO_OPEN = 1, SECONDS_TO_REPAINT = 1;

#define FIRST_HINT SPAN("If this is perf record, --no-buffering makes it send samples at once")

struct live {
    struct program *program;
    struct flame_options *options;
    struct color_options given_colors;
    struct follow *follow; /* NULL once the input is loaded. */
    struct error *error;   /* Of that. */

    /* The loader has the program's messages, which go to this text while the screen is in use. */
    char *said;
    size_t said_size;
    struct messages own; /* These go to standard error. */

    struct browser browser;
    struct browse_options shown;
    uint64_t version;
    bool shows_recent;
    double next_update;
    double next_repaint;
};

/* The screen stays shut until it has a use, as the writer may still ask for a password. */
static struct follow_status await_samples(struct live *live) {
    for (double start = clock_seconds();; poll(NULL, 0, FIRST_POLL_MILLISECONDS)) {
        struct follow_status status = follow_status(live->follow, false);
        if (status.has_ended || status.version ||
            (status.has_preview && clock_seconds() > start + SECONDS_TO_OPEN)) {
            messages_clear_progress(&live->own);
            return status;
        }
        if (status.bytes)
            messages_progress(&live->own, "standard input", status.bytes, 0);
    }
}

/* Takes the graph's profile. */
static void show(struct live *live, struct graph *graph) {
    live->options->colors = live->given_colors;
    live->shown = browse_setup_options(graph, live->options, live->program);
    if (live->follow) {
        live->shown.messages = &live->own;
        live->shown.code = NULL;
    }
    browser_show(&live->browser, &graph->profile, &live->shown);
}

/* TEXT is as for standard error. The first note of all also goes to the last line. */
static void set_notes(struct live *live, struct span text, bool is_final) {
    struct browser *browser = &live->browser;
    bool is_news = is_final || !browser->notes.size;
    browser->notes.size = 0;
    while (text.size) {
        struct span line = span_cut(&text, '\n');
        span_cut(&line, ' ');
        if (is_news && !browser->notes.size)
            buffer_set(&browser->state.message, line);
        buffer_add(&browser->notes, line);
        buffer_add_char(&browser->notes, '\n');
    }
}

static void set_status(struct live *live, struct follow_status status) {
    const struct state *state = &live->browser.state;
    struct buffer *text = &live->browser.status;
    buffer_set(text, span_of(!live->follow      ? live->error ? "Failed" : "Ended"
                             : state->is_paused ? "Paused"
                             : status.version   ? "Live"
                                                : "No samples yet"));
    if (live->follow && !status.version && status.bytes >= 1000000)
        buffer_printf(text, " in %" PRIu64 " MB", status.bytes / 1000000);
    if (live->shows_recent)
        buffer_printf(text, ", last %d s", FOLLOW_RECENT_SECONDS);
    buffer_add_string(text, live->browser.notes.size ? ", notes under !  " : "  ");
}

static void show_preview(struct live *live, struct follow_status status) {
    double start = clock_thread_seconds();
    struct graph graph;
    struct buffer notes = {0};
    graph_init(&graph, &live->options->graph);
    live->version = status.version;
    live->shows_recent = live->browser.state.shows_recent;
    struct error *error = follow_sum(live->follow, live->shows_recent, &graph.profile);
    if (!error)
        error = filters_apply(&live->options->load.filters, &graph.profile,
                              &(struct messages){.stream = NULL});
    if (error) {
        /* The graph stays empty, and the end of the input will give the same error. */
        buffer_printf(&notes, "%s: %s\n", live->own.program, error->message);
        error_destroy(error);
        profile_deinit(&graph.profile);
        error_destroy(profile_need_columns(&graph.profile, 1));
    }
    follow_add_notes(live->follow, &notes);
    if (status.version && span_equal(buffer_span(&live->browser.state.message), FIRST_HINT))
        live->browser.state.message.size = 0;
    set_notes(live, buffer_span(&notes), false);
    set_status(live, status);
    show(live, &graph);
    graph_deinit(&graph);
    buffer_deinit(&notes);
    live->next_update = clock_seconds() + (clock_thread_seconds() - start) / SHARE_OF_CPU;
}

static void finish_loading(struct live *live, struct graph *graph) {
    struct messages *messages = &live->program->messages;
    graph_init(graph, &live->options->graph);
    live->error = follow_finish(live->follow, &graph->profile);
    live->follow = NULL;
    if (!live->error)
        live->error = browse_setup_profile(graph, live->options, messages);
    fflush(messages->stream);
}

/* After an error the last preview stays in sight. */
static void show_result(struct live *live) {
    struct graph graph;
    struct buffer notes = {0};
    finish_loading(live, &graph);
    if (live->error)
        buffer_printf(&notes, "%s: %s\n", live->own.program, live->error->message);
    buffer_add(&notes, (struct span){live->said, live->said_size});
    live->browser.state.message.size = 0;
    set_notes(live, buffer_span(&notes), true);
    live->browser.is_live = false;
    live->shows_recent &= live->error != NULL;
    set_status(live, (struct follow_status){0});
    if (!live->error) {
        show(live, &graph);
        view_prepare(&live->browser.view);
    }
    live->browser.panel_text.size = 0;
    graph_deinit(&graph);
    buffer_deinit(&notes);
}

static void update(struct live *live) {
    const struct state *state = &live->browser.state;
    struct follow_status status = follow_status(live->follow, state->shows_recent);
    bool is_outdated = status.version != live->version || status.has_new_notes;
    bool is_due = state->shows_recent != live->shows_recent ||
                  (is_outdated && clock_seconds() >= live->next_update);
    if (state->is_paused || !(status.has_ended || is_due))
        set_status(live, status);
    else if (status.has_ended)
        show_result(live);
    else
        show_preview(live, status);
}

/* The writer has the same terminal, and whatever it prints there is painted over. */
static void follow_on_screen(struct live *live, struct follow_status status) {
    struct browser *browser = &live->browser;
    struct buffer drawn_status = {0};
    browser->is_live = true;
    if (!status.version)
        buffer_set(&browser->state.message, FIRST_HINT);
    show_preview(live, status);
    while (!browser->is_done && live->follow) {
        buffer_set(&drawn_status, buffer_span(&browser->status));
        browser_answer(browser, POLL_MILLISECONDS);
        update(live);
        if (!span_equal(buffer_span(&drawn_status), buffer_span(&browser->status)) ||
            (!browser->state.is_paused && clock_seconds() >= live->next_repaint)) {
            browser_repaint(browser);
            live->next_repaint = clock_seconds() + SECONDS_TO_REPAINT;
        }
    }
    buffer_deinit(&drawn_status);
    while (!browser->is_done)
        browser_answer(browser, -1);
}

/* From now on the program's messages go to standard error again. */
static void release_messages(struct live *live) {
    struct messages *messages = &live->program->messages;
    fclose(messages->stream);
    fwrite(live->said, 1, live->said_size, live->own.stream);
    free(live->said);
    messages->stream = live->own.stream;
}

/* An input that ends before it has anything to show is like a file. */
static struct error *browse_whole(struct live *live) {
    struct graph graph;
    finish_loading(live, &graph);
    release_messages(live);
    struct error *error = live->error;
    if (!error) {
        live->shown = browse_setup_options(&graph, live->options, live->program);
        error = browse(&graph.profile, &live->shown);
    }
    graph_deinit(&graph);
    return error;
}

static struct error *browse_growing(struct live *live, struct follow_status status) {
    struct error *error =
        browser_open(&live->browser, &live->options->graph, &live->options->colors);
    if (!error) {
        follow_on_screen(live, status);
        browser_close(&live->browser);
    }
    if (live->follow)
        _exit(messages_finish(&live->own, error));
    release_messages(live);
    return live->error;
}

struct error *live_run(struct program *program, struct flame_options *options) {
    struct messages *messages = &program->messages;
    const char *path = program->files.items[0];
    if (strcmp(path, "-") == 0)
        interrupt_await_input(messages);
    struct live live = {.program = program, .options = options, .given_colors = options->colors};
    messages_init(&live.own, messages->program, messages->stream);
    live.own.quiet = messages->quiet;
    messages->terminal = false;
    if (!(messages->stream = open_memstream(&live.said, &live.said_size)))
        out_of_memory();
    struct error *error = follow_start(&live.follow, &options->load, path, messages);
    if (error) {
        release_messages(&live);
        return error;
    }
    struct follow_status status = await_samples(&live);
    return status.has_ended ? browse_whole(&live) : browse_growing(&live, status);
}
