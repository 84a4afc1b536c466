/* What /proc says of the state before the recording, of which the kernel sends no records. */
#pragma once

#include <sys/types.h>

#include "lib/base/buffer.h"

typedef VECTOR(pid_t) pid_list;

/* Replaces the list with the live threads of a process. It is empty if there is no such process. */
void proc_list_threads(pid_t pid, pid_list *threads);

/* These append records to a stream. */
void proc_describe_kernel(struct buffer *out);
void proc_describe_process(struct buffer *out, pid_t pid);

/* A number from /proc/sys/kernel, or FALLBACK. */
long proc_setting(const char *name, long fallback);
