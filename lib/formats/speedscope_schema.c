#include "lib/formats/speedscope_schema.h"

static const struct speedscope_unit units[] = {
    {.name = "nanoseconds", .ours = "ns", .nanoseconds = 1},
    {.name = "microseconds", .ours = "us", .nanoseconds = 1000},
    {.name = "milliseconds", .ours = "ms", .nanoseconds = 1000000},
    {.name = "seconds", .ours = "seconds", .nanoseconds = 1000000000},
    {.name = "bytes", .ours = "bytes"},
    {.name = "none"},
};

const struct speedscope_unit *speedscope_unit_named(struct span name) {
    const struct speedscope_unit *unit = units;
    while (unit->ours && !span_equal(name, span_of(unit->name)))
        unit++;
    return unit;
}

const struct speedscope_unit *speedscope_unit_of(const char *ours) {
    const struct speedscope_unit *unit = units;
    while (unit->ours && (!ours || strcmp(ours, unit->ours) != 0))
        unit++;
    return unit;
}
