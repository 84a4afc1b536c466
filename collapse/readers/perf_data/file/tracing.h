/* The formats of a recording's tracepoints, decoded by libtraceevent. */
#pragma once

#include <event-parse.h>

#include "lib/base/span.h"

/* Parses the tracing data section. Returns NULL if it is none. Free the result with tep_free. */
struct tep_handle *tracing_parse(struct span data);
