#include <inttypes.h>
#include <unistd.h>

#include "lib/cli/program.h"
#include "record/child.h"
#include "record/event.h"
#include "record/pipe_writer.h"
#include "record/signals.h"

struct settings {
    unsigned frequency;
    unsigned pid;
    int event; /* -1 unless given. */
    bool off_cpu;
    struct child child; /* Not an option: main waits for it, once the output is complete. */
};

#define AT(member) .offset = offsetof(struct settings, member)

static const struct option_spec options[] = {
    {"freq", OPTION_COUNT, AT(frequency), "HZ", "samples a second (default: 999)", 'F'},
    {"event", OPTION_CHOICE, AT(event), "EVENT", "cycles, cpu-clock or page-faults", 'e',
     .choice = event_name},
    {"off-cpu", OPTION_FLAG, AT(off_cpu), .help = "record waits, for fold --off-cpu"},
    {"pid", OPTION_COUNT, AT(pid), "PID", "sample all threads of this process", 'p'},
};

static const struct command stackrec_command = {
    .name = "stackrec",
    .usage = "[-F HZ] [-e EVENT | --off-cpu] (-p PID | -- COMMAND...)",
    .summary = "Sample call stacks, and write them in perf's pipe format for fold.",
    .options = options,
    .option_count = ARRAY_SIZE(options),
    .runs_command = true,
};

static struct error *check(const struct program *program, const struct settings *settings) {
    if (!settings->pid == !program->files.count)
        return error_create("give either -p PID or -- COMMAND; see stackrec --help");
    if (settings->off_cpu && (settings->event >= 0 || settings->frequency))
        return error_create("--off-cpu records every switch, and takes neither -e nor -F");
    if (program->output.terminal)
        return error_create("a recording is binary; use `stackrec ... | fold`, or -o FILE");
    return NULL;
}

/* Writes what the buffers hold, and sets *ALIVE to whether any recorded thread still runs. */
static struct error *write_round(struct sampler *sampler, struct output *output, bool *alive) {
    *alive = sampler_drain(sampler, &output->buffer);
    if (output->buffer.size)
        pipe_writer_end_round(&output->buffer);
    return output_write(output, SPAN(""));
}

/* CHILD is NULL for a process that runs already. */
static struct error *record(struct program *program, struct sampler *sampler, struct child *child) {
    struct output *output = &program->output;
    bool alive = true;
    TRY(output_write(output, SPAN("")));
    while (alive && !signals_received() && !(child && child_has_ended(child))) {
        sampler_wait(sampler);
        TRY(write_round(sampler, output, &alive));
    }
    sampler_disable(sampler);
    TRY(write_round(sampler, output, &alive));
    uint64_t lost = sampler_count_lost(sampler);
    if (lost) {
        pipe_writer_add_lost(&output->buffer, lost);
        messages_warn(&program->messages,
                      "the kernel lost %" PRIu64
                      " sample%s; write to a file if the reader is slow, or take fewer samples",
                      lost, plural(lost));
    }
    TRY(output_write(output, SPAN("")));
    return messages_check_strict(&program->messages);
}

static struct error *sample(struct program *program, const struct settings *settings,
                            struct child *child) {
    struct event_request request = {
        .kind =
            settings->off_cpu ? EVENT_OFF_CPU : (enum event_kind)MAX(settings->event, EVENT_CYCLES),
        .frequency = settings->frequency,
        .pid = child ? child->pid : (pid_t)settings->pid,
        .at_exec = child != NULL};
    struct buffer *out = &program->output.buffer;
    struct sampler sampler = {0};
    struct perf_event_attr attr;
    struct error *error = event_open(&request, &sampler, &attr, &program->messages);
    if (!error) {
        pipe_writer_start(out, &attr);
        if (!attr.exclude_kernel)
            proc_describe_kernel(out);
        if (child) {
            error = child_release(child);
        } else {
            /*
             * Sampling starts before /proc is read, so that a map or thread that appears in between
             * is not missed.
             */
            sampler_enable(&sampler);
            proc_describe_process(out, request.pid);
        }
    }
    if (!error)
        error = record(program, &sampler, child);
    sampler_close(&sampler);
    return error;
}

static struct error *stackrec(struct program *program, void *context) {
    struct settings *settings = context;
    TRY(check(program, settings));
    signals_catch();
    if (settings->pid)
        return sample(program, settings, NULL);
    *VECTOR_PUSH(program->files) = NULL;
    TRY(child_create(&settings->child, program->files.items));
    return sample(program, settings, &settings->child);
}

int main(int argc, char **argv) {
    struct settings settings = {.event = -1};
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
