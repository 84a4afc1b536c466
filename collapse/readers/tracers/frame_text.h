/* One line of a stack, as BCC, bpftrace, DTrace and SystemTap print it. */
#pragma once

#include "collapse/locations/raw_frame.h"

/* TEXT has no indentation. The frame borrows from it. */
struct raw_frame frame_text_parse(struct span text);

/* Old BCC prints Python's bytes objects, as in `b'name'`. This returns the name. */
struct span frame_text_unquote(struct span text);

/* Whether the frame is surely the kernel's: by its address, its module, or as an entry point. */
bool frame_text_is_kernel(const struct raw_frame *frame);

struct span frame_text_without_offset(struct span text);
