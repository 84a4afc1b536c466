/* Nests each thread's spans by their times, and weighs each stack by its self time. */
#pragma once

#include "collapse/core/collector.h"
#include "collapse/readers/chrome/document.h"

/* The spans are in order. ZERO is the time that gets the timestamp 0. Counts the spans that outlast
 * one around them. */
MUST_CHECK struct error *chrome_spans_add(const struct chrome_document *document,
                                          struct collector *collector, uint32_t event,
                                          uint64_t zero, uint64_t *overlaps);
