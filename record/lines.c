#include "record/lines.h"

#include <stdlib.h>

struct lines lines_open(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *path = xvasprintf(format, arguments);
    va_end(arguments);
    struct lines lines = {.file = MEMORY_CHECKED(fopen(path, "re"))};
    free(path);
    return lines;
}

bool lines_next(struct lines *lines, struct span *line) {
    ssize_t size =
        lines->file ? MEMORY_CHECKED(getline(&lines->text, &lines->capacity, lines->file)) : -1;
    if (size < 0)
        return false;
    *line = (struct span){lines->text, (size_t)size};
    span_eat_end(line, SPAN("\n"));
    return true;
}

void lines_close(struct lines *lines) {
    if (lines->file)
        fclose(lines->file);
    free(lines->text);
}
