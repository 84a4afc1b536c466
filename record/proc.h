/* What /proc says of the state before the recording, of which the kernel sends no records. */
#pragma once

#include <sys/types.h>

#include "record/pipe_writer.h"

typedef VECTOR(pid_t) pid_list;

/* Replaces the list with the live threads of a process. It is empty if there is no such process. */
void proc_list_threads(pid_t pid, pid_list *threads);

/* Appends records of the threads and the maps of code, and of all other maps too if WITH_DATA. */
void proc_describe_process(struct pipe_writer *writer, pid_t pid, bool with_data);

/* A number from /proc/sys/kernel, or FALLBACK. */
long proc_setting(const char *name, long fallback);
