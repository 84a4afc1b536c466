/* What to keep of a symbol's text, by the conventions of its language. */
#pragma once

#include "lib/base/span.h"

/* A C++ name without its trailing argument list and qualifiers. Other parentheses stay. */
struct span tidy_without_arguments(struct span name);

/* Whether a JIT name is a Java method, as perf-map-agent or the JDK writes them. */
bool tidy_is_java(struct span name);

/* One Java method without its signature and its leading L. */
struct span tidy_java(struct span method);
