#include "collapse/core/sample.h"

static bool parse_id(struct span text, int32_t *id, bool *is_known) {
    uint64_t value = 0;
    *is_known = span_to_decimal(text, &value) && value <= INT32_MAX;
    *id = (int32_t)value;
    return *is_known || span_equal(text, SPAN("?"));
}

struct task task_of_root(struct span root) {
    const char *dash = memrchr(root.data, '-', root.size);
    struct span ids = span_between(dash ? dash + 1 : span_end(root), span_end(root));
    struct task task = {.comm = span_between(root.data, dash ? dash : span_end(root))};
    return parse_id(span_cut(&ids, '/'), &task.pid, &task.has_pid) &&
                   parse_id(ids, &task.tid, &task.has_tid)
               ? task
               : (struct task){.comm = root};
}
