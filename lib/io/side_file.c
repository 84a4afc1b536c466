#include "lib/io/side_file.h"

#include "lib/io/input.h"

struct error *side_file_read(struct buffer *out, const char *path, struct messages *messages) {
    struct input input;
    TRY(input_open(&input, path, messages));
    input_read_all(&input, out, SIZE_MAX);
    return input_close(&input, NULL);
}
