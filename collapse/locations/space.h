/* Whether code belongs to the kernel, a JIT or user space, judged by the name of its module. */
#pragma once

#include "collapse/locations/raw_frame.h"

/* MODULE is a path, or one of the names in brackets that perf gives to memory with no file. */
enum space space_of_module(struct span module);
