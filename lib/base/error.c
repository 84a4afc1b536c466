#include "lib/base/error.h"

#include <stdlib.h>

struct error *error_create(const char *format, ...) {
    struct error *error = xmalloc(sizeof *error);
    va_list arguments;
    va_start(arguments, format);
    error->message = xvasprintf(format, arguments);
    va_end(arguments);
    return error;
}

void error_destroy(struct error *error) {
    if (error)
        free(error->message);
    free(error);
}

struct error *error_prefix(struct error *error, const char *prefix) {
    if (error) {
        char *longer = xasprintf("%s: %s", prefix, error->message);
        free(error->message);
        error->message = longer;
    }
    return error;
}
