#include "lib/io/damage.h"

#include <inttypes.h>

void damage_add(struct damage *damage, uint64_t position, const char *cause) {
    damage_merge(damage, &(struct damage){.count = 1, .first = position, .cause = cause}, 0);
}

void damage_merge(struct damage *damage, const struct damage *part, uint64_t base) {
    if (part->count && (!damage->count || base + part->first < damage->first)) {
        damage->first = base + part->first;
        damage->cause = part->cause;
    }
    damage->count += part->count;
}

static void report(const struct damage *damage, struct messages *messages, const char *name,
                   const char *unit, const char *part) {
    if (damage->count)
        messages_warn(messages, "%s: %s %" PRIu64 ": %s; skipped %" PRIu64 " bad %s%s", name, unit,
                      damage->first, damage->cause, damage->count, part, plural(damage->count));
}

void damage_report_lines(const struct damage *damage, struct messages *messages, const char *name) {
    report(damage, messages, name, "line", "line");
}

void damage_report_records(const struct damage *damage, struct messages *messages,
                           const char *name) {
    report(damage, messages, name, "offset", "record");
}
