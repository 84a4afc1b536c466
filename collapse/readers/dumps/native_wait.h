/* The JVM calls a thread RUNNABLE whatever it does in a native method. Only the name tells more. */
#pragma once

#include "lib/base/span.h"

/*
 * Whether a thread in the native METHOD, such as `sun.nio.ch.Net.accept`, is off the CPU. One that
 * IS_BUSY most of the time is taken to be copying, and not waiting, when it reads a file or writes.
 */
bool native_wait_is_likely(struct span method, bool is_busy);
