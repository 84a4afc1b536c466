/* Turns V8's functions into frames. */
#pragma once

#include "collapse/core/collector.h"
#include "collapse/v8/document.h"

struct v8_script {
    struct span path;
    struct span label; /* The end of the path, enough to tell it from the other scripts. */
};

struct v8_functions {
    const struct v8_document *document;
    struct locations *locations;
    struct namesakes *namesakes;
    struct v8_script *scripts; /* By the id of their URL among the document's texts. */
    struct names paths;
    struct buffer name;
};

/* Borrows the document, which must be complete, and the collector. */
void v8_functions_init(struct v8_functions *functions, const struct v8_document *document,
                       struct collector *collector);
void v8_functions_deinit(struct v8_functions *functions);

/* The location of a line of a function, or of its first if LINE is 0. The root's is NO_ID. */
uint32_t v8_functions_locate(struct v8_functions *functions, uint32_t function, uint32_t line);

bool v8_functions_is_idle(const struct v8_functions *functions, uint32_t function);
