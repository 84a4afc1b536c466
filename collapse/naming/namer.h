/* How a frame and a root are named and tagged. Every reader goes through here. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/base/names.h"

/* The frame between a thread's stack and its waker's. */
#define WAKER_MARK SPAN("--")

enum space { SPACE_USER, SPACE_KERNEL, SPACE_JIT };

struct naming_options {
    bool pid;
    bool tid;
    bool kernel;
    bool jit;
    bool all;
    bool tag;
    bool addrs;
    bool no_demangle;
};

/* What a reader knows of a frame. Any text may be empty. */
struct frame {
    struct span symbol; /* Without an offset. */
    struct span dso;
    struct span source; /* Appended after a colon. */
    uint64_t address;
    enum space space;
    bool inlined;
};

struct task {
    struct span comm;
    int32_t pid;
    int32_t tid;
    bool has_pid;
    bool has_tid;
};

/* Set the first two members and zero the rest. One thread at a time. */
struct namer {
    const struct naming_options *options;
    struct names *names;
    struct buffer raw;
    struct buffer name;
};

void namer_deinit(struct namer *namer);

/* Appends the frame's name to a stack that is being built leaf first. Java's may be several. */
void namer_add_frame(struct namer *namer, const struct frame *frame, id_list *stack);

uint32_t namer_root(struct namer *namer, const struct task *task);

/* The space of a file or pseudo-file, as perf names them. */
enum space space_of_dso(struct span dso);
