/* How much of an input's start is looked at to tell its format. */
#pragma once

/* A long preamble of comments can hide the content, so the look grows until it is this large. */
enum { FIRST_PROBE_SIZE = 64 << 10, PROBE_GROWTH = 16, LARGEST_PROBE_SIZE = 16 << 20 };
