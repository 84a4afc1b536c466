/* Hands the samples of a V8 profile to the collector. */
#pragma once

#include "collapse/core/collector.h"
#include "collapse/v8/document.h"

#define V8_CPU_EVENT SPAN("v8-cpu")

/* The document's times are those of v8_samples_find_times, and its samples are not yet linked. */
MUST_CHECK struct error *v8_profile_add(struct v8_document *document, struct input *input,
                                        struct collector *collector);
