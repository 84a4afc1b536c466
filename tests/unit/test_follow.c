/* A pipe that is followed: what shows while it is open, and what is left when it has ended. */
#include <poll.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "collapse/load/follow.h"
#include "collapse/load/history.h"
#include "record/pipe_writer.h"
#include "tests/support/support.h"

enum { PID = 77, CODE = 0x10000, MOST_POLLS = 6000, POLL_MILLISECONDS = 10 };

struct session {
    struct load_options options;
    struct messages messages;
    struct follow *follow;
    int pipe;
};

static void start(struct session *session) {
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(dup2(ends[0], STDIN_FILENO), STDIN_FILENO);
    close(ends[0]);
    session->pipe = ends[1];
    session->messages = (struct messages){.program = "test"};
    assert_true(follow_is_possible(&(string_list){.items = &(const char *){"-"}, .count = 1}));
    assert_no_error(follow_start(&session->follow, &session->options, "-", &session->messages));
}

static void send_bytes(const struct session *session, struct span bytes) {
    assert_int_equal(write(session->pipe, bytes.data, bytes.size), bytes.size);
}

/* Each stack with its weights, and then the unit. This frees the profile. */
static void describe(struct profile *profile, struct buffer *out) {
    out->size = 0;
    FOR_EACH_STACK (stack, &profile->stacks) {
        for (uint32_t at = 0; at < stack.depth; at++)
            buffer_printf(out, "%s%.*s", at ? ";" : "",
                          SPAN_ARGS(profile_frame(profile, stack.frames[at])->text));
        for (size_t i = 0; i < profile->columns.count; i++) {
            buffer_add_char(out, ' ');
            weight_format(out, profile_weight(profile, i, stack.id));
        }
        buffer_add_char(out, '\n');
    }
    const char *unit = profile_measure(profile, MAIN_COLUMN)->unit;
    buffer_add_string(out, unit ? unit : "");
    profile_deinit(profile);
}

static void assert_profile(struct profile *profile, const char *expected) {
    struct buffer text = {0};
    describe(profile, &text);
    assert_string_equal(buffer_string(&text), expected);
    buffer_deinit(&text);
}

static void await_sum(const struct session *session, const char *expected) {
    struct buffer text = {0};
    for (int i = 0; i < MOST_POLLS && strcmp(buffer_string(&text), expected) != 0; i++) {
        struct profile sum = {0};
        poll(NULL, 0, POLL_MILLISECONDS);
        assert_no_error(follow_sum(session->follow, false, &sum));
        describe(&sum, &text);
    }
    assert_string_equal(buffer_string(&text), expected);
    assert_false(follow_status(session->follow, false).has_ended);
    buffer_deinit(&text);
}

static void await_note(const struct session *session, const char *part) {
    struct buffer text = {0};
    for (int i = 0; i < MOST_POLLS && !strstr(buffer_string(&text), part); i++) {
        poll(NULL, 0, POLL_MILLISECONDS);
        follow_add_notes(session->follow, &text);
    }
    assert_non_null(strstr(buffer_string(&text), part));
    buffer_deinit(&text);
}

static void finish(const struct session *session, const char *expected) {
    struct profile profile;
    close(session->pipe);
    assert_no_error(follow_finish(session->follow, &profile));
    assert_profile(&profile, expected);
}

TEST(folded_text_shows_line_by_line) {
    struct session session = {.options = LOAD_DEFAULTS};
    start(&session);
    send_bytes(&session, SPAN("a;b 1\na;c 2"));
    await_sum(&session, "a;b 1\n");
    send_bytes(&session, SPAN("0\na;b 3\n"));
    await_sum(&session, "a;b 4\na;c 20\n");
    send_bytes(&session, SPAN("d 5\n"));
    finish(&session, "a;b 4\na;c 20\nd 5\n");
}

#define SCRIPT_SAMPLE(event, name) \
    "app 7 1.000000: 10 " event ":\n\t          401000 " name " (/app)\n\n"

TEST(a_header_of_comments_does_not_settle_the_format) {
    struct session session = {.options = LOAD_DEFAULTS};
    start(&session);
    send_bytes(&session, SPAN("# ========\n# nrcpus online : 2\n"));
    while (!follow_status(session.follow, false).bytes)
        poll(NULL, 0, POLL_MILLISECONDS);
    send_bytes(&session, SPAN(SCRIPT_SAMPLE("cpu-clock", "f") SCRIPT_SAMPLE("faults", "g")
                                  SCRIPT_SAMPLE("cpu-clock", "h")));
    await_sum(&session, "app;f 10\nns");
    await_note(&session, "left out faults");
    finish(&session, "app;f 10\napp;h 10\nns");
}

TEST(an_event_that_comes_late_gets_its_column) {
    struct session session = {.options = LOAD_DEFAULTS};
    session.options.selection.events =
        (string_list){.items = &(const char *){"cpu-clock,faults"}, .count = 1};
    start(&session);
    send_bytes(&session, SPAN(SCRIPT_SAMPLE("cpu-clock:u", "f") SCRIPT_SAMPLE("faults:u", "g")));
    await_sum(&session, "app;f 10\nns");
    send_bytes(&session, SPAN(SCRIPT_SAMPLE("cpu-clock:u", "f") SCRIPT_SAMPLE("faults:u", "g")));
    await_sum(&session, "app;f 20 0\napp;g 0 10\nns");
    finish(&session, "app;f 20 0\napp;g 0 20\nns");
}

TEST(a_format_that_is_read_whole_comes_at_the_end) {
    struct session session = {.options = LOAD_DEFAULTS};
    start(&session);
    send_bytes(&session, SPAN("Attaching 1 probe...\n\n@[\n    f+1\n    main+2\n]: 3\n"));
    finish(&session, "main;f 3\n");
}

TEST(an_error_shows_at_once_and_is_the_result) {
    struct session session = {.options = LOAD_DEFAULTS};
    session.options.trace.wall = true;
    start(&session);
    send_bytes(&session, SPAN("a;b 1\n"));
    await_note(&session, "--wall needs a perf recording");
    close(session.pipe);
    struct profile profile;
    assert_error(follow_finish(session.follow, &profile), "--wall needs a perf recording");
    profile_deinit(&profile);
}

/* A recording of one process, all of whose code is a JIT's. */
struct recorder {
    struct buffer bytes;
    struct pipe_writer writer;
    uint64_t time;
};

static void start_recording(struct recorder *recorder) {
    struct event_attrs attrs = {
        .items = {{.type = PERF_TYPE_SOFTWARE,
                   .config = PERF_COUNT_SW_CPU_CLOCK,
                   .sample_period = 1,
                   .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
                   .sample_id_all = 1}},
        .count = 1};
    *recorder = (struct recorder){.writer.out = &recorder->bytes};
    pipe_writer_start(&recorder->writer, &attrs, (char *[]){NULL});
    pipe_writer_add_comm(&recorder->writer, PID, PID, SPAN("js"));
    pipe_writer_add_map(&recorder->writer, &(struct map_record){.pid = PID,
                                                                .start = CODE,
                                                                .size = 0x1000,
                                                                .protection = PROT_EXEC,
                                                                .path = SPAN("//anon")});
}

static void send_sample(const struct session *session, struct recorder *recorder, uint64_t offset) {
    struct {
        struct perf_event_header header;
        uint64_t address;
        uint32_t pid, tid;
        uint64_t time;
    } sample = {{PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, sizeof sample},
                CODE + offset,
                PID,
                PID,
                ++recorder->time};
    buffer_add(&recorder->bytes, (struct span){(const char *)&sample, sizeof sample});
    pipe_writer_end_round(&recorder->writer);
    pipe_writer_end_round(&recorder->writer);
    send_bytes(session, buffer_span(&recorder->bytes));
    recorder->bytes.size = 0;
}

static void append(const char *path, const char *text) {
    FILE *file = fopen(path, "ae");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

TEST(jit_code_is_named_only_where_its_growing_map_leaves_no_choice) {
    char root[] = "/tmp/flamekit-XXXXXX";
    assert_non_null(mkdtemp(root));
    char *folder = xasprintf("%s/tmp", root), *map = xasprintf("%s/perf-%d.map", folder, PID);
    assert_int_equal(mkdir(folder, 0700), 0);
    struct session session = {.options = LOAD_DEFAULTS};
    struct recorder recorder;
    session.options.symbols.symfs = root;
    start(&session);
    start_recording(&recorder);

    append(map, "10000 100 old\n10100 100 hal");
    send_sample(&session, &recorder, 0x10);
    await_sum(&session, "js;old 1\nns");
    send_sample(&session, &recorder, 0x110);
    await_sum(&session, "js;[perf-77.map] 1\njs;old 1\nns");

    append(map, "f\n10000 100 new\n10200 100 last\n");
    send_sample(&session, &recorder, 0x10);
    await_sum(&session, "js;[perf-77.map] 2\njs;old 1\nns");
    /* The map's last line has run, so the one before it had been written. */
    send_sample(&session, &recorder, 0x210);
    await_sum(&session, "js;[perf-77.map] 2\njs;last 1\njs;old 1\nns");
    send_sample(&session, &recorder, 0x10);
    await_sum(&session, "js;[perf-77.map] 2\njs;last 1\njs;new 1\njs;old 1\nns");

    finish(&session, "js;[perf-77.map] 2\njs;half 1\njs;last 1\njs;new 1\nns");
    assert_int_equal(remove(map) + remove(folder) + remove(root), 0);
    buffer_deinit(&recorder.bytes);
    free(map);
    free(folder);
}

static void add_piece(struct history *history, const char *name, double time) {
    struct profile piece = {0};
    assert_no_error(profile_need_columns(&piece, 1));
    assert_no_error(profile_add(&piece, frame_table_intern(&piece.frames, span_of(name)),
                                (struct stack){.frames = &(uint32_t){0}},
                                &(struct run){.value.weight = WEIGHT_ONE}));
    profile_merge(&piece);
    assert_no_error(history_add(history, &piece, time));
}

static void assert_history(const struct history *history, bool only_recent, double now,
                           const char *expected) {
    struct profile sum = {0};
    assert_no_error(history_sum(history, only_recent, now, &sum));
    assert_profile(&sum, expected);
}

TEST(a_history_keeps_sums_and_only_its_latest_pieces) {
    struct history history = {.recent = 5};
    for (int second = 0; second < 1000; second++)
        add_piece(&history, second < 998 ? "a" : "b", second);
    assert_in_range(history.pieces.count, 5, 50);
    assert_history(&history, false, 999, "a 998\nb 2\n");
    assert_history(&history, true, 999, "a 3\nb 2\n");
    assert_history(&history, true, 1003, "b 1\n");
    assert_history(&history, true, 1004, "");
    history_deinit(&history);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(folded_text_shows_line_by_line),
        cmocka_unit_test(a_header_of_comments_does_not_settle_the_format),
        cmocka_unit_test(an_event_that_comes_late_gets_its_column),
        cmocka_unit_test(a_format_that_is_read_whole_comes_at_the_end),
        cmocka_unit_test(an_error_shows_at_once_and_is_the_result),
        cmocka_unit_test(jit_code_is_named_only_where_its_growing_map_leaves_no_choice),
        cmocka_unit_test(a_history_keeps_sums_and_only_its_latest_pieces),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
