#include "record/event.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

/* The default frequency is odd, so that sampling does not keep step with a program's timers. */
enum { DEFAULT_FREQUENCY = 999, MOST_LISTINGS = 20 };

/* The sizes of ring buffers. USUAL_BUFFER is what any user may lock for each CPU by default. */
enum {
    SMALLEST_BUFFER = 64 << 10,
    USUAL_BUFFER = 512 << 10,
    LARGEST_BUFFER = 32 << 20,
    LARGEST_TOTAL = 256 << 20,
    STACK_COPIES_IN_BUFFER = 1024,
};

/* The settings of the next try to open the event. Each failure makes them ask for less. */
struct attempt {
    enum event_kind kind;
    uint64_t frequency;
    bool user_only;
    bool old_kernel; /* One that lacks build ids in maps or a count of lost samples: before 6.0. */
    unsigned listings;
    size_t buffer_size;
};

const char *event_name(size_t kind) {
    return (const char *[]){"cycles", "cpu-clock", "page-faults", NULL}[kind];
}

static bool records_switches(enum event_kind kind) {
    return kind == EVENT_OFF_CPU || kind == EVENT_WALL;
}

/* A FREQUENCY of 0 samples every occurrence. */
static struct perf_event_attr attr_for(const struct attempt *attempt, enum event_kind kind,
                                       uint64_t frequency) {
    static const uint64_t configs[] = {PERF_COUNT_HW_CPU_CYCLES, PERF_COUNT_SW_CPU_CLOCK,
                                       PERF_COUNT_SW_PAGE_FAULTS, PERF_COUNT_SW_CONTEXT_SWITCHES};
    bool needs_ids = attempt->kind == EVENT_WALL;
    return (struct perf_event_attr){
        .type = kind == EVENT_CYCLES ? PERF_TYPE_HARDWARE : PERF_TYPE_SOFTWARE,
        .size = sizeof(struct perf_event_attr),
        .config = configs[kind],
        .sample_period = frequency ? frequency : 1,
        .freq = frequency > 0,
        .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD |
                       (needs_ids ? PERF_SAMPLE_IDENTIFIER : 0U),
        .read_format =
            (attempt->old_kernel ? 0U : READ_FORMAT_LOST) | (needs_ids ? PERF_FORMAT_ID : 0U),
        .disabled = 1,
        .inherit = 1,
        .exclude_kernel = attempt->user_only,
        .exclude_hv = attempt->user_only,
        .exclude_callchain_kernel = attempt->user_only,
        .exclude_guest = 1,
        .sample_id_all = 1,
        /* JIT runtimes use this clock in their jitdump files. */
        .use_clockid = 1,
        .clockid = CLOCK_MONOTONIC,
        /* Waking early leaves most of a large buffer free for the time that the reader is busy. */
        .watermark = 1,
        .wakeup_watermark = (uint32_t)MIN(attempt->buffer_size, USUAL_BUFFER) / 2,
    };
}

/* Asks for the records that are not samples. Only one event does, or each would come twice. */
static void track_tasks(const struct attempt *attempt, struct perf_event_attr *attr) {
    attr->mmap = attr->mmap2 = attr->comm = attr->comm_exec = attr->task = 1;
    attr->build_id = attr->ksymbol = !attempt->old_kernel;
    attr->context_switch = records_switches(attempt->kind);
}

static struct event_attrs attrs_for(const struct attempt *attempt,
                                    const struct event_request *request) {
    struct event_attrs attrs = {0};
    bool wall = attempt->kind == EVENT_WALL;
    attrs.items[attrs.count++] =
        attr_for(attempt, wall ? EVENT_CPU_CLOCK : attempt->kind, attempt->frequency);
    if (wall)
        attrs.items[attrs.count++] = attr_for(attempt, EVENT_OFF_CPU, 0);
    track_tasks(attempt, &attrs.items[0]);
    for (size_t i = 0; i < attrs.count; i++) {
        attrs.items[i].enable_on_exec = request->at_exec;
        call_graph_configure(request->call_graph, &attrs.items[i]);
    }
    return attrs;
}

/* With copies of the stack, a buffer holds about a second of samples at the default frequency. */
static size_t buffer_size_for(struct call_graph graph) {
    size_t cpus = (size_t)MAX(sysconf(_SC_NPROCESSORS_ONLN), 1), size = USUAL_BUFFER;
    size_t most = MIN(LARGEST_BUFFER, LARGEST_TOTAL / cpus);
    while (size < (size_t)graph.stack_bytes * STACK_COPIES_IN_BUFFER && size * 2 <= most)
        size *= 2;
    return size;
}

static uint64_t frequency_for(const struct event_request *request, struct messages *messages) {
    bool timed = request->kind != EVENT_PAGE_FAULTS && request->kind != EVENT_OFF_CPU;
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
        bool can = !attempt->user_only && !records_switches(attempt->kind);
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
         most = records_switches(request->kind) ? 1 : 2;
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

static int try_to_open(const struct event_request *request, const struct event_attrs *attrs,
                       struct sampler *sampler) {
    pid_list threads = {0};
    if (request->at_exec)
        *VECTOR_PUSH(threads) = request->pid;
    else
        proc_list_threads(request->pid, &threads);
    int failure = threads.count ? sampler_open(sampler, attrs, &threads) : ESRCH;
    free(threads.items);
    return failure;
}

/* On a CPU with two kinds of core, one `cycles` event would count on only one kind. */
static bool is_hybrid(void) {
    return access("/sys/bus/event_source/devices/cpu_atom", F_OK) == 0;
}

static struct error *open_and_map(const struct event_request *request, struct attempt *attempt,
                                  struct sampler *sampler, struct event_attrs *attrs) {
    for (;;) {
        *attrs = attrs_for(attempt, request);
        int failure = try_to_open(request, attrs, sampler);
        if (failure) {
            if (!ask_for_less(attempt, failure))
                return explain(request, failure);
            continue;
        }
        if (!(failure = sampler_map(sampler, attempt->buffer_size)))
            return NULL;
        attempt->buffer_size /= 2;
        /* A buffer that cannot hold a few samples would lose them all. */
        if (attempt->buffer_size <
            MAX(SMALLEST_BUFFER, 4 * (size_t)request->call_graph.stack_bytes))
            return error_create(
                "cannot map the ring buffers: %s; raise kernel.perf_event_mlock_kb or "
                "`ulimit -l`",
                strerror(failure));
    }
}

struct error *event_open(const struct event_request *request, struct sampler *sampler,
                         struct event_attrs *attrs, struct messages *messages) {
    struct attempt attempt = {.kind = request->kind,
                              .frequency = frequency_for(request, messages),
                              .buffer_size = buffer_size_for(request->call_graph)};
    if (attempt.kind == EVENT_CYCLES && is_hybrid())
        attempt.kind = EVENT_CPU_CLOCK;
    allow_many_files();
    TRY(open_and_map(request, &attempt, sampler, attrs));
    if (attempt.kind != request->kind)
        messages_note(messages, "cycles cannot be counted here, so sampling cpu-clock");
    if (attempt.user_only)
        messages_note(messages, "recording user stacks only; for the kernel's too, run as root or "
                                "`sudo sysctl kernel.perf_event_paranoid=1`");
    return NULL;
}
