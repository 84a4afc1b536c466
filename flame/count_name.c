#include "flame/count_name.h"

#include <math.h>
#include <strings.h>

#include "lib/base/alloc.h"
#include "lib/base/span.h"

enum quantity { TIME, SIZE, SAMPLES };

struct unit {
    const char *names; /* With blanks between. Each may also take a plural s. */
    enum quantity quantity;
    double size;
};

static const struct unit units[] = {
    {.names = "ns nsec nano nanosec nanosecond", .quantity = TIME, .size = 1},
    {.names = "us \u00b5s \u03bcs usec micro microsec microsecond", .quantity = TIME, .size = 1e3},
    {.names = "ms msec milli millisec millisecond", .quantity = TIME, .size = 1e6},
    {.names = "s sec second", .quantity = TIME, .size = 1e9},
    {.names = "min minute", .quantity = TIME, .size = 60e9},
    {.names = "h hour", .quantity = TIME, .size = 3600e9},
    {.names = "b byte", .quantity = SIZE, .size = 1},
    {.names = "kb kib kbyte kilobyte kibibyte", .quantity = SIZE, .size = 0x1p10},
    {.names = "mb mib mbyte megabyte mebibyte", .quantity = SIZE, .size = 0x1p20},
    {.names = "gb gib gbyte gigabyte gibibyte", .quantity = SIZE, .size = 0x1p30},
    {.names = "sample", .quantity = SAMPLES, .size = 1},
};

/* This allows for a rounded factor, and for a gigabyte of 1000^3 or of 1024^3 bytes. */
static const double TOLERANCE = 0.08;

static const struct unit *find_unit(const char *name) {
    for (size_t i = 0; name && i < ARRAY_SIZE(units); i++) {
        struct span rest = span_of(units[i].names);
        for (struct span word; (word = span_cut_word(&rest)).size;)
            if (strncasecmp(name, word.data, word.size) == 0 &&
                (!name[word.size] || strcasecmp(name + word.size, "s") == 0))
                return &units[i];
    }
    return NULL;
}

void count_name_check(const char *count_name, const char *unit, double factor,
                      struct messages *messages) {
    const struct unit *shown = find_unit(count_name), *counted = find_unit(unit);
    if (!shown || !counted || shown == counted)
        return;
    double needed = counted->size / shown->size;
    if (shown->quantity == counted->quantity && fabs(factor / needed - 1) > TOLERANCE)
        messages_warn(messages,
                      "the counts are in %s, but --countname calls them %s; leave it out, or "
                      "give --factor %g",
                      unit, count_name, needed);
    /* Between quantities, such as samples and time, only the user knows the right factor. */
    else if (shown->quantity != counted->quantity && factor == 1)
        messages_warn(messages, "the counts are in %s, but --countname calls them %s; leave it out",
                      unit, count_name);
}
