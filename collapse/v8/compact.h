/*
 * The fast path for the long lists of a .cpuprofile, when they are spelled just as V8 writes them.
 * It reads only keys and whole numbers. YAJL reads each distinct callFrame, and any item that
 * differs in the least.
 */
#pragma once

#include "lib/base/span.h"

/* The take_items of a struct json_format. DOCUMENT is a struct v8_document. */
size_t v8_compact_take_items(void *document, int role, struct span text);
