#include "collapse/readers/perf_data/file/tracing.h"

#include <regex.h>
#include <stdlib.h>

#include "lib/base/buffer.h"
#include "lib/base/cursor.h"

#define WORD "[A-Za-z_][A-Za-z0-9_]*"

static const char FIELD[] =
    "^\tfield:(" WORD "(\\[\\])? (\\*+ )*)+" WORD "(\\[[A-Za-z0-9_ +*/()-]*\\])?;"
    "\toffset:[0-9]{1,5};\tsize:[0-9]{1,5};(\tsigned:[01];)?$";
static const char FORMAT[] =
    "^name: [A-Za-z0-9_]+\nID: [0-9]{1,9}\nformat:\n((\tfield:[^\n]*\n)*\n){2}$";

static void compile(regex_t *regex, const char *pattern) {
    if (MEMORY_CHECKED(regcomp(regex, pattern, REG_EXTENDED | REG_NOSUB)) != 0)
        out_of_memory();
}

/*
 * The library trusts its input, so it gets only the fields that have a plain form, which every
 * number has. Nor does it get the print format, as its parser of C expressions is its frail part.
 */
static bool copy_plain_fields(struct span format, struct buffer *out) {
    regex_t field, whole;
    compile(&field, FIELD);
    compile(&whole, FORMAT);
    for (out->size = 0; format.size && !span_starts(format, SPAN("print fmt:"));) {
        struct span line = span_cut(&format, '\n');
        size_t start = out->size;
        buffer_add(out, span_cut(&line, '\0'));
        if (span_starts(span_skip(buffer_span(out), start), SPAN("\t")) &&
            MEMORY_CHECKED(regexec(&field, buffer_string(out) + start, 0, NULL, 0)) != 0)
            out->size = start;
        else
            buffer_add_char(out, '\n');
    }
    bool is_format = MEMORY_CHECKED(regexec(&whole, buffer_string(out), 0, NULL, 0)) == 0;
    buffer_add_string(out, "print fmt: \"\"\n");
    regfree(&field);
    regfree(&whole);
    return is_format;
}

static void parse_formats(struct tep_handle *tep, struct cursor *cursor, const char *system) {
    struct buffer fields = {0};
    for (uint32_t count = cursor_u32(cursor); count-- && !cursor->failed;)
        if (copy_plain_fields(cursor_bytes(cursor, cursor_u64(cursor)), &fields))
            MEMORY_CHECKED(tep_parse_event(tep, fields.data, fields.size, system));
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
