#include "lib/formats/xml_reader.h"

#include <expat.h>
#include <stdlib.h>

#include "lib/io/chunks.h"

/* expat scans an unfinished token again with each piece, so a long one is not fed by lines. */
enum { BLOCK_SIZE = 256 << 10, LONG_TOKEN = 256 };

struct reader {
    XML_Parser parser;
    const struct xml_format *format;
    void *context;
    struct error *error;
    VECTOR(struct xml_attribute) attributes;
    struct buffer text;
    unsigned depth;

    XML_Index fed;        /* These count the bytes that expat was given. */
    XML_Index parsed;     /* Where its last event ended. */
    XML_Index last_end;   /* Where the last element ended. */
    bool is_between;      /* All that it was given ends in an end tag and a newline. */
    uint64_t taken_lines; /* It has not seen these. */
};

static uint64_t current_line(const struct reader *reader) {
    return XML_GetCurrentLineNumber(reader->parser) + reader->taken_lines;
}

static void stop_on(struct reader *reader, struct error *error) {
    if (!error)
        return;
    error_destroy(reader->error);
    reader->error = error_at_line(error, current_line(reader));
    XML_StopParser(reader->parser, XML_FALSE);
}

static struct error *size_error(void) {
    return error_create("a tag or text in the XML is longer than the limit of 16 MiB");
}

static void on_start(void *context, const char *name, const char **attributes) {
    struct reader *reader = context;
    reader->attributes.count = reader->text.size = 0;
    for (; *attributes; attributes += 2)
        *VECTOR_PUSH(reader->attributes) =
            (struct xml_attribute){span_of(attributes[0]), span_of(attributes[1])};
    struct xml_tag tag = {span_of(name), reader->attributes.items, reader->attributes.count};
    if (++reader->depth > XML_DEEPEST)
        stop_on(reader, error_create("the XML is nested deeper than the limit of %d", XML_DEEPEST));
    if (!reader->error)
        stop_on(reader, reader->format->open(reader->context, &tag));
}

static void on_end(void *context, const char *name) {
    struct reader *reader = context;
    (void)name;
    if (!reader->error)
        stop_on(reader, reader->format->close(reader->context, buffer_span(&reader->text)));
    reader->text.size = 0;
    reader->depth--;
    reader->last_end =
        XML_GetCurrentByteIndex(reader->parser) + XML_GetCurrentByteCount(reader->parser);
}

static void on_text(void *context, const char *text, int size) {
    struct reader *reader = context;
    buffer_add(&reader->text, (struct span){text, (size_t)size});
    if (reader->text.size > XML_LONGEST_PART)
        stop_on(reader, size_error());
}

static void on_unknown_entity(void *context, const char *name, int is_parameter) {
    (void)name, (void)is_parameter;
    stop_on(context, error_create("the XML has entities or declarations of its own, which are "
                                  "never expanded; give the file as its tool wrote it"));
}

static void on_doctype(void *context, const char *name, const char *system, const char *public,
                       int has_declarations) {
    (void)system, (void)public;
    if (has_declarations)
        on_unknown_entity(context, name, false);
}

static bool feed(struct reader *reader, struct span piece) {
    if (XML_Parse(reader->parser, piece.data, (int)piece.size, !piece.size) != XML_STATUS_OK)
        return false;
    reader->fed += (XML_Index)piece.size;
    reader->parsed = MAX(reader->parsed, XML_GetCurrentByteIndex(reader->parser));
    reader->is_between =
        reader->depth && reader->last_end + 1 == reader->fed && span_last(piece) == '\n';
    if (reader->fed - reader->parsed > XML_LONGEST_PART)
        stop_on(reader, size_error());
    return !reader->error;
}

static bool read_block(struct reader *reader, struct span block) {
    while (block.size) {
        bool by_lines = reader->format->take_line && reader->fed - reader->parsed < LONG_TOKEN;
        const char *newline = by_lines ? span_find(block, '\n') : NULL;
        struct span piece = newline ? span_between(block.data, newline + 1) : block;
        bool is_taken = false;
        if (newline && reader->is_between)
            stop_on(reader, reader->format->take_line(reader->context, piece, &is_taken));
        if (reader->error || (!is_taken && !feed(reader, piece)))
            return false;
        reader->taken_lines += is_taken;
        block = span_skip(block, piece.size);
    }
    return true;
}

/* Returns NULL if the XML is whole, or the reader has an error. */
static const char *read_blocks(struct reader *reader, struct input *input) {
    char *block = xmalloc(BLOCK_SIZE);
    bool is_good = true;
    for (size_t size; is_good && (size = input_read(input, block, BLOCK_SIZE));) {
        is_good = read_block(reader, (struct span){block, size});
        input_show_progress(input);
    }
    free(block);
    if ((is_good && feed(reader, SPAN(""))) || reader->error)
        return NULL;
    enum XML_Error code = XML_GetErrorCode(reader->parser);
    if (code == XML_ERROR_NO_MEMORY)
        out_of_memory();
    return is_good ? "it is cut off" : XML_ErrorString(code);
}

struct error *xml_read(struct input *input, const struct xml_format *format, void *context,
                       struct xml_stop *stop) {
    /* UTF-16 has been decoded, whatever the declaration says. */
    bool is_latin1 = span_search(span_head(input_peek(input, 64), 64), SPAN("\"ISO-8859-1\""));
    struct reader reader = {.parser = XML_ParserCreate(is_latin1 ? NULL : "UTF-8"),
                            .format = format,
                            .context = context};
    if (!reader.parser)
        out_of_memory();
    XML_SetUserData(reader.parser, &reader);
    XML_SetElementHandler(reader.parser, on_start, on_end);
    XML_SetCharacterDataHandler(reader.parser, on_text);
    XML_SetStartDoctypeDeclHandler(reader.parser, on_doctype);
    XML_SetSkippedEntityHandler(reader.parser, on_unknown_entity);
    stop->cause = read_blocks(&reader, input);
    stop->line = current_line(&reader);
    XML_ParserFree(reader.parser);
    buffer_deinit(&reader.text);
    free(reader.attributes.items);
    return reader.error;
}
