/* What a speedscope file says. Its stacks are merged into a tree while it is read. */
#pragma once

#include "lib/base/id_map.h"
#include "lib/formats/call_tree.h"
#include "lib/formats/json_reader.h"
#include "lib/formats/speedscope_schema.h"
#include "lib/profile/unit.h"

/* The texts are ids in the document's, or NO_ID. A line or column that is not known is NO_ID. */
struct speedscope_frame {
    uint32_t name;
    uint32_t file;
    uint32_t line;
    uint32_t column;
};

/* The tree's first call, which has no frame. */
enum { EMPTY_STACK };

struct speedscope_profile {
    uint32_t name;
    const struct unit *unit; /* NULL for `none`, or one that we do not know. */
    bool has_unit;
    uint32_t strange_unit; /* The text of a unit that we do not know, or NO_ID. */
    long double start;
    bool has_events;
    bool has_samples;
    bool is_whole;
    /* Each sample and its weight, or the stack after each event and that event's time. */
    id_list calls;
    VECTOR(long double) values;
};

struct speedscope_event {
    long double at;
    uint32_t frame;
    char type;
};

/* All zeros is an empty document. */
struct speedscope_document {
    struct names texts;
    VECTOR(struct speedscope_frame) frames;
    VECTOR(struct speedscope_profile) profiles;
    struct call_tree tree; /* Its frames are positions among the document's. */
    bool has_all_frames;
    uint32_t name; /* Of the whole file, among the texts plus one, or 0. */
    bool is_own;   /* flamekit wrote it. */
    uint64_t bad_events;
    struct json_stop stop;

    struct id_map call_keys; /* Each call's parent and frame. */
    id_list last_children;   /* By call: the one that was last entered from it. */
    uint32_t open_call;
    size_t entries; /* The calls and values of all profiles. */
    struct speedscope_event event;

    /* Events of one instant may come in any order, so a frame may close before it is on top. */
    id_list early_closes; /* The frames that did so at this instant, */
    size_t waiting;       /* and how many of them are still open. */
    struct id_map closing_frames;
    id_list closes_waiting; /* By closing frame. */
    size_t opened;          /* At this instant. */
};

MUST_CHECK struct error *speedscope_document_read(struct speedscope_document *document,
                                                  struct input *input);
void speedscope_document_deinit(struct speedscope_document *document);

bool speedscope_document_recognise(struct span start);
