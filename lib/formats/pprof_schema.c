#include "lib/formats/pprof_schema.h"

static const char *const UNITS[][2] = {
    {"nanoseconds", "ns"}, {"microseconds", "us"}, {"milliseconds", "ms"},
    {"bytes", "bytes"},    {"seconds", "seconds"}, {PPROF_UNKNOWN_UNIT, PPROF_UNKNOWN_UNIT}};

char *pprof_unit_to_ours(struct span unit, struct span type) {
    for (size_t i = 0; i < ARRAY_SIZE(UNITS); i++)
        if (span_equal(unit, span_of(UNITS[i][0])))
            return xasprintf("%s", UNITS[i][1]);
    if (span_equal(unit, SPAN("count")) || !unit.size)
        unit = span_ends(type, SPAN("objects"))    ? SPAN("objects")
               : span_equal(type, SPAN("samples")) ? type
                                                   : SPAN("events");
    return xstrndup(unit.data, unit.size);
}

const char *pprof_unit_from_ours(const char *unit) {
    for (size_t i = 0; unit && i < ARRAY_SIZE(UNITS); i++)
        if (strcmp(unit, UNITS[i][1]) == 0)
            return UNITS[i][0];
    return "count";
}
