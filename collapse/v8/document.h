/* What a .cpuprofile or a .heapprofile says, in any of V8's layouts, before it is made sense of. */
#pragma once

#include "collapse/locations/raw_frame.h"
#include "lib/formats/call_tree.h"
#include "lib/formats/json_reader.h"

/* The texts are ids in the document's. Lines and columns count from 1, and 0 is not known. */
struct v8_function {
    uint32_t name;
    uint32_t url;
    uint32_t script;
    uint32_t line;
    uint32_t column;
};

/* It has the same position as its call in the tree. Ids are the file's own, or NO_ID. */
struct v8_node {
    uint64_t own; /* Its hitCount or its selfSize. */
    uint32_t id;
    uint32_t function; /* NO_ID until the node has been read to its end. */
};

/* A `children` or a `parent` entry: the position of a node, and the id that it names. */
struct v8_link {
    uint32_t node;
    uint32_t id;
};

/* How often a node was on one line of its own. */
struct v8_line {
    uint32_t node;
    uint32_t line;
    uint32_t ticks;
};

/* One of a heap profile's samples. */
struct v8_allocation {
    uint64_t size;
    uint32_t node; /* Its id. */
    uint32_t ordinal;
};

/* A trace has the samples of several threads, one after the other. */
struct v8_thread {
    struct task task;
    size_t first; /* Positions among the samples. */
    size_t end;
};

/* The times of samples beyond this many nanoseconds, over a century, are damage. */
#define V8_LATEST_TIME (INT64_C(1) << 61)

/* Set keeps_lines and zero the rest. */
struct v8_document {
    bool keeps_lines;
    uint64_t seen;   /* The roles that have a value, */
    uint64_t closed; /* and those of which one was read to its end. */
    struct json_stop stop;

    struct names texts;
    struct names functions; /* The bytes of each distinct struct v8_function. */
    struct call_tree tree;  /* Only the nested layouts give it parents. */
    VECTOR(struct v8_node) nodes;
    VECTOR(struct v8_link) children;
    VECTOR(struct v8_link) parents;
    VECTOR(struct v8_line) lines;
    VECTOR(struct v8_allocation) allocations;
    id_list samples;
    VECTOR(int64_t) times; /* In nanoseconds: timeDeltas, or else timestamps. */
    long double start;     /* In microseconds, but in seconds in the nested layout. */
    long double end;
    id_list sample_lines; /* Only a trace has these two. A line that is not known is 0. */
    VECTOR(struct v8_thread) threads;

    uint32_t open_node;
    VECTOR(struct v8_function) open_functions; /* Of that node and those around it. */
    struct names call_frames;                  /* The texts that the fast path has met, */
    id_list call_frame_functions;              /* and the function of each. */
};

enum v8_role {
    V8_PROFILE = JSON_FIRST_ROLE,
    V8_NODES,
    V8_HEAD,
    V8_NODE,
    V8_ID,
    V8_PARENT,
    V8_CHILDREN,
    V8_CHILD_ID,
    V8_HIT_COUNT,
    V8_SELF_SIZE,
    V8_CALL_FRAME,
    V8_NAME,
    V8_URL,
    V8_SCRIPT,
    V8_LINE,
    V8_COLUMN,
    V8_LEGACY_LINE,
    V8_LEGACY_COLUMN,
    V8_POSITIONS,
    V8_POSITION,
    V8_POSITION_LINE,
    V8_POSITION_TICKS,
    V8_SAMPLES,
    V8_SAMPLE,
    V8_ALLOCATION,
    V8_ALLOCATION_SIZE,
    V8_ALLOCATION_NODE,
    V8_ALLOCATION_ORDINAL,
    V8_DELTAS,
    V8_DELTA,
    V8_TIMESTAMPS,
    V8_TIMESTAMP,
    V8_START,
    V8_END,
    V8_ROLE_COUNT,
};

/* It has no fast path, and its context is a struct v8_document. */
extern const struct json_format v8_format;

void v8_document_deinit(struct v8_document *document);

static inline bool v8_document_has(const struct v8_document *document, enum v8_role role) {
    return document->seen & JSON_BIT(role);
}

static inline bool v8_document_is_heap(const struct v8_document *document) {
    return v8_document_has(document, V8_SELF_SIZE);
}

struct v8_function v8_document_function(const struct v8_document *document, uint32_t id);

/* Returns the function of the text of one callFrame object, or NO_ID if it is not one. */
uint32_t v8_document_read_call_frame(struct v8_document *document, struct span text);

void v8_document_add_node(struct v8_document *document, struct v8_node node, uint32_t parent);
