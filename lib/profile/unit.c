#include "lib/profile/unit.h"

#include "lib/profile/timestamp.h"

static const struct unit units[] = {
    {.name = "ns", .long_name = "nanoseconds", .nanoseconds = 1},
    {.name = "us", .long_name = "microseconds", .nanoseconds = MICROSECOND},
    {.name = "ms", .long_name = "milliseconds", .nanoseconds = MILLISECOND},
    {.name = "seconds", .long_name = "seconds", .nanoseconds = SECOND},
    {.name = "bytes", .long_name = "bytes"},
};

const struct unit *unit_named(const char *name) {
    for (size_t i = 0; name && i < ARRAY_SIZE(units); i++)
        if (strcmp(name, units[i].name) == 0)
            return &units[i];
    return NULL;
}

const struct unit *unit_with_long_name(struct span long_name) {
    for (size_t i = 0; i < ARRAY_SIZE(units); i++)
        if (span_equal(long_name, span_of(units[i].long_name)))
            return &units[i];
    return NULL;
}
