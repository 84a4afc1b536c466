/* What is known about a frame. Code that needs a fact takes it from here, and not from the text. */
#pragma once

#include "lib/base/buffer.h"

enum space { SPACE_USER, SPACE_KERNEL, SPACE_JIT, SPACE_UNKNOWN };

enum frame_kind {
    FRAME_CODE,
    FRAME_THREAD,      /* A root that is known to be a thread. Folded text does not tell. */
    FRAME_UNKNOWN,     /* Nothing is known of it, as of an address that is in no file. */
    FRAME_PLACEHOLDER, /* It stands for code with no name, such as by its file or address. */
    FRAME_WAIT,        /* It ends the stack of a wait in a wall-clock profile. */
    FRAME_WAKER_MARK,  /* The frames after it are those of the thread that ended the wait. */
    FRAME_DIVIDER,     /* Tracers put it between the user's frames and the kernel's. */
};

/* Where a frame was in machine code. For a caller that is a byte of its call. */
struct code_place {
    uint64_t unit;     /* The file or jitdump, as the loader numbers them. 0 if it is not known. */
    uint64_t function; /* Tells apart the functions of a unit. 0 if nothing bounds this one. */
    uint64_t address;  /* As a disassembler of that file shows it, or for JIT code in memory. */
};

/* A text that is not known is empty. */
struct frame {
    struct span text;     /* As it is folded: libc.so.6`malloc:malloc.c:3301_[.] */
    struct span name;     /* What people see, which is the text without its tag. */
    struct span function; /* The part of the name that is left without library, file and line. */
    struct span untiered; /* The name without the mark of a JIT tier. Tables sum by this. */
    struct span bare;     /* The function without a tier, or a source that its profiler added. */
    struct span library;  /* As --dso names it. */
    struct span module;   /* The library's path. */
    struct span file;
    const struct code_place *place; /* NULL unless addresses were asked for and it has one. */
    uint32_t line;
    enum frame_kind kind;
    enum space space; /* That of an inlined frame is unknown: it is that of its holder. */
    bool is_inlined;
    bool is_waker;
    bool has_tier;
    bool hides_library; /* The name does not show it. */
    bool hides_file;
};

/* Whether anything is known of how the frame ran, which folded text shows by a tag. */
static inline bool frame_is_tagged(const struct frame *frame) {
    return frame->space != SPACE_UNKNOWN || frame->is_inlined || frame->is_waker;
}
