/* A frame of Python code. Many functions share a name such as `run`, so their files tell them
 * apart. */
#pragma once

#include "collapse/readers/dumps/dumped_thread.h"

/* Call namesakes_start_stream before an input's first frame. LINE is any text if it is unknown. */
void python_frame_add(struct dumped_thread *thread, struct span function, struct span file,
                      struct span line);
