#include "record/event.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "record/pipe_writer.h"

/* The default frequency is odd, so that sampling does not keep step with a program's timers. */
enum { DEFAULT_FREQUENCY = 999, MOST_LISTINGS = 20 };

/* The settings of the next try to open the event. Each failure makes them ask for less. */
struct attempt {
    enum event_kind kind;
    uint64_t frequency;
    bool user_only;
    bool old_kernel; /* One that lacks build ids in maps or a count of lost samples: before 6.0. */
    unsigned listings;
};

const char *event_name(size_t kind) {
    return (const char *[]){"cycles", "cpu-clock", "page-faults", NULL}[kind];
}

static struct perf_event_attr attr_for(const struct attempt *attempt, bool at_exec) {
    static const uint64_t configs[] = {PERF_COUNT_HW_CPU_CYCLES, PERF_COUNT_SW_CPU_CLOCK,
                                       PERF_COUNT_SW_PAGE_FAULTS, PERF_COUNT_SW_CONTEXT_SWITCHES};
    return (struct perf_event_attr){
        .type = attempt->kind == EVENT_CYCLES ? PERF_TYPE_HARDWARE : PERF_TYPE_SOFTWARE,
        .size = sizeof(struct perf_event_attr),
        .config = configs[attempt->kind],
        .sample_period = attempt->frequency ? attempt->frequency : 1,
        .freq = attempt->frequency > 0,
        .sample_type = RECORDED_SAMPLE_TYPE,
        .read_format = attempt->old_kernel ? 0 : READ_FORMAT_LOST,
        .disabled = 1,
        .enable_on_exec = at_exec,
        .inherit = 1,
        .exclude_kernel = attempt->user_only,
        .exclude_hv = attempt->user_only,
        .exclude_callchain_kernel = attempt->user_only,
        .exclude_guest = 1,
        .mmap = 1,
        .mmap2 = 1,
        .build_id = !attempt->old_kernel,
        .ksymbol = !attempt->old_kernel,
        .comm = 1,
        .comm_exec = 1,
        .task = 1,
        .context_switch = attempt->kind == EVENT_OFF_CPU,
        .sample_id_all = 1,
    };
}

static uint64_t frequency_for(const struct event_request *request, struct messages *messages) {
    bool timed = request->kind == EVENT_CYCLES || request->kind == EVENT_CPU_CLOCK;
    long wanted = request->frequency ? request->frequency : timed ? DEFAULT_FREQUENCY : 0;
    long most = proc_setting("perf_event_max_sample_rate", wanted);
    if (wanted > most)
        messages_note(messages,
                      "sampling at %ld Hz, the limit of kernel.perf_event_max_sample_rate", most);
    return (uint64_t)MIN(wanted, most);
}

/* Asks for less, in the way that the failure suggests. Returns false if nothing is left to try. */
static bool ask_for_less(struct attempt *attempt, int failure) {
    if (failure == ESRCH)
        return ++attempt->listings < MOST_LISTINGS; /* A thread ended after it was listed. */
    if (failure == EACCES || failure == EPERM) {
        /* A thread leaves the CPU in the kernel, so user space alone would give no samples. */
        bool can = !attempt->user_only && attempt->kind != EVENT_OFF_CPU;
        attempt->user_only = true;
        return can;
    }
    if (failure == EINVAL && !attempt->old_kernel)
        return attempt->old_kernel = true;
    if (attempt->kind != EVENT_CYCLES || failure == EMFILE)
        return false;
    attempt->kind = EVENT_CPU_CLOCK;
    attempt->old_kernel = false;
    return true;
}

static struct error *explain(const struct event_request *request, int failure) {
    if (failure == ESRCH)
        return error_create("no process has the id %d", request->pid);
    if (failure == EMFILE)
        return error_create("too many open files: each thread needs one for each CPU; raise "
                            "`ulimit -Hn`");
    if (failure != EACCES && failure != EPERM && failure != ENOSYS)
        return error_create("the kernel cannot sample this event: %s", strerror(failure));
    long paranoid = proc_setting("perf_event_paranoid", 2),
         most = request->kind == EVENT_OFF_CPU ? 1 : 2;
    if (paranoid <= most && !request->at_exec && kill(request->pid, 0) != 0)
        return error_create("%d is another user's process; run as that user, or as root",
                            request->pid);
    return error_create(
        "the kernel does not allow this recording: %s. kernel.perf_event_paranoid "
        "is %ld and must be at most %ld: %s. A container needs `--cap-add PERFMON`, "
        "or a seccomp profile that allows perf_event_open",
        strerror(failure), paranoid, most,
        paranoid > most ? "run `sudo sysctl kernel.perf_event_paranoid=1`, or run as root"
                        : "so the cause lies elsewhere");
}

static void allow_many_files(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE,
                  &(struct rlimit){.rlim_cur = limit.rlim_max, .rlim_max = limit.rlim_max});
}

static int try_to_open(const struct event_request *request, const struct perf_event_attr *attr,
                       struct sampler *sampler) {
    pid_list threads = {0};
    if (request->at_exec)
        *VECTOR_PUSH(threads) = request->pid;
    else
        proc_list_threads(request->pid, &threads);
    int failure = threads.count ? sampler_open(sampler, attr, &threads) : ESRCH;
    free(threads.items);
    return failure;
}

/* On a CPU with two kinds of core, one `cycles` event would count on only one kind. */
static bool is_hybrid(void) {
    return access("/sys/bus/event_source/devices/cpu_atom", F_OK) == 0;
}

struct error *event_open(const struct event_request *request, struct sampler *sampler,
                         struct perf_event_attr *attr, struct messages *messages) {
    struct attempt attempt = {.kind = request->kind, .frequency = frequency_for(request, messages)};
    if (attempt.kind == EVENT_CYCLES && is_hybrid())
        attempt.kind = EVENT_CPU_CLOCK;
    allow_many_files();
    int failure;
    do
        *attr = attr_for(&attempt, request->at_exec);
    while ((failure = try_to_open(request, attr, sampler)) && ask_for_less(&attempt, failure));
    if (failure)
        return explain(request, failure);
    if ((failure = sampler_map(sampler)))
        return error_create("cannot map the ring buffers: %s; raise kernel.perf_event_mlock_kb or "
                            "`ulimit -l`",
                            strerror(failure));
    if (attempt.kind != request->kind)
        messages_note(messages, "cycles cannot be counted here, so sampling cpu-clock");
    if (attempt.user_only)
        messages_note(messages, "recording user stacks only; for the kernel's too, run as root or "
                                "`sudo sysctl kernel.perf_event_paranoid=1`");
    return NULL;
}
