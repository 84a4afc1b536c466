/*
 * A raw frame: one entry of a call stack, as a reader or the look-up of symbols gives it. It
 * becomes a frame of the profile in collapse/naming.
 */
#pragma once

#include "lib/frames/frame_table.h"

/* The thread that a sample was taken in. The command may be empty. */
struct task {
    struct span comm;
    int32_t pid;
    int32_t tid;
    bool has_pid;
    bool has_tid;
};

enum raw_kind {
    RAW_CODE,
    RAW_TASK,      /* The root of a stack. Only its task is set. */
    RAW_TEXT,      /* Its function is a finished name, such as one from folded text. */
    RAW_TEXT_ROOT, /* The same, for the root of a stack. */
};

/* Any text may be empty, which means that it is not known. */
struct raw_frame {
    enum raw_kind kind;
    struct span function; /* A symbol, mangled or not, without an offset. */
    struct span module;   /* The path of the program or library. */
    struct span file;
    uint32_t line;
    bool has_line;
    bool shows_folder; /* The input printed the file as its user asked, so it is not shortened. */
    bool inlined;
    enum space space;
    uint64_t address;
    struct code_place place;
    struct task task;
};

static inline struct raw_frame raw_frame_of_task(const struct task *task) {
    return (struct raw_frame){.kind = RAW_TASK, .task = *task};
}

static inline struct raw_frame raw_frame_of_text(struct span name) {
    return (struct raw_frame){.kind = RAW_TEXT, .function = name};
}

/* A frame with no name is shown by its module and, under --addrs, its address. */
bool raw_frame_has_name(const struct raw_frame *frame);

/* Facts that make many frames out of one function. Each is kept only if an option asks for it. */
struct frame_detail {
    bool addresses; /* Of frames with no name. */
    bool lines;
    bool libraries; /* Of the inlined calls that an input gives none. */
    bool scripts;   /* The files of frames that are in no library, even without their lines. */
    bool pids;
    bool tids;
};

/* Each distinct frame once, with ids from 0. Set the detail and zero the rest. */
struct raw_frames {
    struct frame_detail detail;
    struct names packed; /* Each frame as one run of bytes, which a name_map can translate. */
    struct buffer scratch;
};

void raw_frames_deinit(struct raw_frames *table);

/* Copies the frame's texts, and leaves out the facts that the table's detail does not keep. */
uint32_t raw_frames_intern(struct raw_frames *table, const struct raw_frame *frame);

/* The frame's texts last as long as the table. */
struct raw_frame raw_frames_get(const struct raw_frames *table, uint32_t id);

static inline uint32_t raw_frames_count(const struct raw_frames *table) {
    return names_count(&table->packed);
}

/* Whether two tasks are the same in all that the table keeps of them. */
static inline bool raw_frames_same_task(const struct raw_frames *table, const struct task *a,
                                        const struct task *b) {
    return span_equal(a->comm, b->comm) &&
           (!table->detail.pids || (a->pid == b->pid && a->has_pid == b->has_pid)) &&
           (!table->detail.tids || (a->tid == b->tid && a->has_tid == b->has_tid));
}
