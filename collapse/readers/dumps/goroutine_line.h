/* The lines of Go's goroutine dumps. Each function takes a line without blanks at its ends. */
#pragma once

#include "collapse/core/sample.h"
#include "lib/base/arena.h"

struct goroutine_heading {
    uint64_t id;
    struct span state;  /* Without how long it has lasted. */
    struct span labels; /* For goroutine_line_cut_label. It may be empty. */
};

/* Takes `goroutine 7 [chan receive, 2 minutes]:`. */
bool goroutine_line_parse_heading(struct span line, struct goroutine_heading *heading);

/* Removes the first `"key": "value"` from a list. The label's texts lie in TEXTS. */
bool goroutine_line_cut_label(struct span *list, struct label *label, struct arena *texts);

/* The function in `main.(*T).run(0x1, ...)`, or nothing if the line is no such call. */
struct span goroutine_line_function(struct span line);

/* Takes `/src/main.go:12 +0x1d`, and sets the frame's file and line. */
bool goroutine_line_parse_source(struct span line, struct raw_frame *frame);
