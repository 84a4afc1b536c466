// Holds threads in calls that are hard to read in a backtrace, and then aborts in a signal handler.
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static sem_t started;

static inline __attribute__((always_inline)) void rest() {
    sem_post(&started);
    for (;;)
        pause();
}

namespace {
__attribute__((noinline)) void hidden(const char *text, char letter, void (*next)(int)) {
    rest();
}
} // namespace

template <typename Signature> struct Task {
    __attribute__((noinline)) void operator()(int) const {
        hidden("a) at fake.c:1 \" (b=", '(', exit);
    }
    __attribute__((noinline)) bool operator<(const Task &) const {
        [this](long) { (*this)(1); }(2);
        return true;
    }
};

static void *work(void *) {
    Task<void (*)(int)> task;
    return task < task ? nullptr : &started;
}

static void on_signal(int) {
    abort();
}

int main() {
    pthread_t thread;
    sem_init(&started, 0, 0);
    pthread_create(&thread, nullptr, work, nullptr);
    pthread_setname_np(thread, "my \"pool\" 1");
    sem_wait(&started);
    usleep(50000);
    signal(SIGFPE, on_signal);
    raise(SIGFPE);
}
