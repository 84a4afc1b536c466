/* XML as a stream of tags, parsed by expat. No entity is expanded, and nothing is fetched. */
#pragma once

#include "lib/io/input.h"

enum { XML_DEEPEST = 256, XML_LONGEST_PART = 16 << 20 };

struct xml_attribute {
    struct span name;
    struct span value;
};

/* All that it points to lasts only for the call that takes it. */
struct xml_tag {
    struct span name;
    const struct xml_attribute *attributes;
    size_t attribute_count;
};

/* An error from either function ends the reading. */
struct xml_format {
    struct error *(*open)(void *context, const struct xml_tag *tag);
    /* TEXT is what stands between the tag before and the element's end. */
    struct error *(*close)(void *context, struct span text);
    /*
     * An optional fast path, for a LINE that follows an element and ends in a newline. It may take
     * one that is just one whole element, spelled as it expects. expat then never sees the line.
     */
    struct error *(*take_line)(void *context, struct span line, bool *is_taken);
};

/* Where the XML is cut off or damaged. The cause is NULL if it is whole. */
struct xml_stop {
    const char *cause;
    uint64_t line;
};

/* Fails if the format does, on a limit, and on XML that declares or uses entities of its own. */
MUST_CHECK struct error *xml_read(struct input *input, const struct xml_format *format,
                                  void *context, struct xml_stop *stop);

/* A span with no data if the tag lacks it. */
static inline struct span xml_attribute(const struct xml_tag *tag, struct span name) {
    for (size_t i = 0; i < tag->attribute_count; i++)
        if (span_equal(name, tag->attributes[i].name))
            return tag->attributes[i].value;
    return (struct span){0};
}
