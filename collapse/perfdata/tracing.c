#include "collapse/perfdata/tracing.h"

#include <regex.h>
#include <stdlib.h>

#include "collapse/perfdata/cursor.h"
#include "lib/buffer.h"

/* The library trusts its input, so it gets only what has the kernel's own form. */
static bool is_well_formed(const char *format) {
    static const char pattern[] =
        "^name: [A-Za-z0-9_]+\nID: [0-9]{1,9}\nformat:\n"
        "((\tfield:([A-Za-z_][A-Za-z0-9_]*(\\[\\])? (\\*+ "
        ")*)+[A-Za-z_][A-Za-z0-9_]*(\\[[A-Za-z0-9_ +*/()-]*\\])?;"
        "\toffset:[0-9]{1,5};\tsize:[0-9]{1,5};(\tsigned:[01];)?\n)*\n){2}print fmt: \"\"\n$";
    regex_t regex;
    if (regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB) != 0)
        out_of_memory();
    bool matches = regexec(&regex, format, 0, NULL, 0) == 0;
    regfree(&regex);
    return matches;
}

static void parse_formats(struct tep_handle *tep, struct cursor *cursor, const char *system) {
    struct buffer fields = {0};
    for (uint32_t count = cursor_u32(cursor); count-- && !cursor->failed;) {
        struct span format = cursor_bytes(cursor, cursor_u64(cursor));
        /* Only the fields are needed, and the library's parser of C expressions is its frail part.
         */
        const char *print = span_search(format, SPAN("print fmt:"));
        fields.size = 0;
        buffer_add(&fields, print ? span_between(format.data, print) : format);
        buffer_add_string(&fields, "print fmt: \"\"\n");
        if (is_well_formed(buffer_string(&fields)))
            tep_parse_event(tep, fields.data, fields.size, system);
    }
    buffer_deinit(&fields);
}

struct tep_handle *tracing_parse(struct span data) {
    struct cursor cursor = {.rest = data};
    if (!span_eat(&cursor.rest, SPAN("\x17\x08\x44tracing")))
        return NULL;
    cursor_string(&cursor);
    struct span sizes = cursor_bytes(&cursor, 6);
    if (cursor.failed)
        return NULL;
    bool big_endian = sizes.data[0];
    cursor.swap = big_endian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    struct tep_handle *tep = tep_alloc();
    if (!tep)
        out_of_memory();
    tep_set_loglevel(TEP_LOG_NONE);
    tep_set_file_bigendian(tep, big_endian ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
    tep_set_long_size(tep, sizes.data[1]);
    /* The layouts of the ring buffer's pages and events, which perf's records do not use. */
    for (int i = 0; i < 2; i++) {
        cursor_string(&cursor);
        cursor_bytes(&cursor, cursor_u64(&cursor));
    }
    parse_formats(tep, &cursor, "ftrace");
    for (uint32_t systems = cursor_u32(&cursor); systems-- && !cursor.failed;) {
        struct span name = cursor_string(&cursor);
        char *system = xstrndup(name.data, name.size);
        parse_formats(tep, &cursor, system);
        free(system);
    }
    return tep;
}
