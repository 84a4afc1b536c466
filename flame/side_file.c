#include "flame/side_file.h"

#include "lib/input.h"

enum { READ_SIZE = 64 << 10 };

struct error *side_file_read(struct buffer *out, const char *path, struct messages *messages) {
    struct input input;
    TRY(input_open(&input, path, messages));
    for (size_t got = READ_SIZE; got == READ_SIZE; out->size += got)
        got = input_read(&input, buffer_reserve(out, READ_SIZE), READ_SIZE);
    return input_close(&input, NULL);
}
