/*
 * The fast path for the events of a trace. It checks all of an event's text, but unescapes nothing.
 * YAJL reads profiles, names of threads, and any event that is unusual in the least.
 */
#pragma once

#include "lib/base/span.h"

/* The take_items of a struct json_format. DOCUMENT is a struct chrome_document. */
size_t chrome_compact_take_items(void *document, int role, struct span text);
