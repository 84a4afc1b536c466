#include <inttypes.h>
#include <unistd.h>

#include "lib/cli/program.h"
#include "record/child.h"
#include "record/event.h"
#include "record/kernel_maps.h"
#include "record/pipe_writer.h"
#include "record/signals.h"

struct settings {
    unsigned frequency;
    unsigned pid;
    int event; /* -1 unless given. */
    bool off_cpu;
    bool wall;
    const char *call_graph;
    char **argv;        /* Not an option: the recording keeps the command line. */
    struct child child; /* Not an option: main waits for it, once the output is complete. */
};

#define AT(member) .offset = offsetof(struct settings, member)

static const struct option_spec options[] = {
    {"freq", OPTION_COUNT, AT(frequency), "HZ", "samples a second (default: 999)", 'F',
     .heading = "Recording"},
    {"event", OPTION_CHOICE, AT(event), "EVENT", "cycles, cpu-clock or page-faults", 'e',
     .choice = event_name},
    {"off-cpu", OPTION_FLAG, AT(off_cpu), .help = "record waits, for fold --off-cpu"},
    {"wall", OPTION_FLAG, AT(wall), .help = "record both cpu-clock and waits"},
    {"call-graph", OPTION_TEXT, AT(call_graph), "HOW", "fp (the default) or dwarf[,BYTES]",
     .choice = call_graph_name},
    {"pid", OPTION_COUNT, AT(pid), "PID", "sample this process, while any COMMAND runs", 'p'},
};

static const struct command stackrec_command = {
    .name = "stackrec",
    .usage = "[OPTION]... [-p PID] [-- COMMAND...]",
    .summary = "Sample call stacks, and write them in perf's pipe format for fold.",
    .options = options,
    .option_count = ARRAY_SIZE(options),
    .examples = {"stackrec -- ./app | flame > cpu.svg",
                 "stackrec --wall -p 1234 -o app.rec -- sleep 5"},
    .runs_command = true,
};

static struct error *check(const struct program *program, const struct settings *settings) {
    if (!settings->pid && !program->files.count)
        return error_create("give either -p PID or -- COMMAND; see stackrec --help");
    if (settings->off_cpu && (settings->event >= 0 || settings->frequency))
        return error_create("--off-cpu records every switch, and takes neither -e nor -F");
    if (settings->wall && (settings->event >= 0 || settings->off_cpu))
        return error_create(
            "--wall records cpu-clock and every switch, and takes neither -e nor --off-cpu");
    if (program->output.terminal)
        return error_create("a recording is binary; use `stackrec ... | fold`, or -o FILE");
    return NULL;
}

/* Writes what the buffers hold, and sets *ALIVE to whether any recorded thread still runs. */
static struct error *write_round(struct sampler *sampler, struct pipe_writer *writer,
                                 struct output *output, bool *alive) {
    *alive = sampler_drain(sampler, writer->out);
    /* An empty round lets the reader use the one before, and shows whether the reader has gone. */
    pipe_writer_end_round(writer);
    return output_write(output, SPAN(""));
}

/* CHILD is NULL if there is no command. */
static struct error *record(struct program *program, struct sampler *sampler,
                            struct pipe_writer *writer, struct child *child) {
    struct output *output = &program->output;
    bool alive = true;
    TRY(output_write(output, SPAN("")));
    while (alive && !signals_received() && !(child && child_has_ended(child))) {
        sampler_wait(sampler);
        TRY(write_round(sampler, writer, output, &alive));
    }
    sampler_disable(sampler);
    TRY(write_round(sampler, writer, output, &alive));
    uint64_t lost = sampler_count_lost(sampler);
    if (lost) {
        pipe_writer_add_lost(writer, lost);
        messages_warn(&program->messages,
                      "the kernel lost %" PRIu64
                      " sample%s; write to a file if the reader is slow, or take fewer samples",
                      lost, plural(lost));
    }
    TRY(output_write(output, SPAN("")));
    return messages_check_strict(&program->messages);
}

static enum event_kind kind_of(const struct settings *settings) {
    if (settings->wall)
        return EVENT_WALL;
    return settings->off_cpu ? EVENT_OFF_CPU : (enum event_kind)MAX(settings->event, EVENT_CYCLES);
}

static struct error *sample(struct program *program, const struct event_request *request,
                            char *const *argv, struct child *child) {
    struct sampler sampler = {0};
    struct event_attrs attrs;
    TRY(event_open(request, &sampler, &attrs, &program->messages));
    struct pipe_writer writer = {.out = &program->output.buffer};
    pipe_writer_start(&writer, &attrs, argv);
    if (!attrs.items[0].exclude_kernel)
        kernel_maps_describe(&writer, "");
    if (!request->at_exec) {
        /*
         * Sampling starts before /proc is read, so that a map or thread that appears in between is
         * not missed.
         */
        sampler_enable(&sampler);
        proc_describe_process(&writer, request->pid, attrs.items[0].mmap_data);
    }
    struct error *error = child ? child_release(child) : NULL;
    if (!error)
        error = record(program, &sampler, &writer, child);
    sampler_close(&sampler);
    return error;
}

static struct error *stackrec(struct program *program, void *context) {
    struct settings *settings = context;
    struct event_request request = {
        .kind = kind_of(settings), .frequency = settings->frequency, .at_exec = !settings->pid};
    TRY(call_graph_parse(settings->call_graph, &request.call_graph));
    TRY(check(program, settings));
    signals_catch();
    struct child *child = program->files.count ? &settings->child : NULL;
    if (child) {
        *VECTOR_PUSH(program->files) = NULL;
        TRY(child_create(child, program->files.items));
    }
    request.pid = request.at_exec ? settings->child.pid : (pid_t)settings->pid;
    struct error *error = sample(program, &request, settings->argv, child);
    if (child && settings->pid && !child->could_not_run && !signals_received())
        child_dismiss(child);
    return error;
}

int main(int argc, char **argv) {
    struct settings settings = {.event = -1, .call_graph = "fp", .argv = argv};
    int status = program_main(&stackrec_command, argc, argv, &settings, stackrec);
    if (settings.child.pid <= 0)
        return status;
    /*
     * Close the output first, so that its reader need not wait for a command that is slow to end.
     */
    close(STDOUT_FILENO);
    child_finish(&settings.child);
    return status && !settings.child.could_not_run ? status : settings.child.status;
}
