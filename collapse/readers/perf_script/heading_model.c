#include "collapse/readers/perf_script/heading_model.h"

#include "lib/base/scan.h"

enum digit_field { FIXED, PID, TID, CPU, TIME, PERIOD, DIGIT_FIELDS };

enum { ID_DIGITS = 9, NANOSECOND_DIGITS = 9, WIDEST_NUMBER = 19 };

void heading_model_set(struct heading_model *model, struct span line,
                       const struct heading *heading) {
    bool usual = (heading->fields & (FIELD_TIME | FIELD_TID | FIELD_EVENT | FIELD_COMM)) ==
                     (FIELD_TIME | FIELD_TID | FIELD_EVENT | FIELD_COMM) &&
                 line.size < MODEL_MOST_BYTES && !span_trim_end(heading->rest).size;
    model->line = span_head(line, usual ? line.size : 0);
    model->heading = *heading;
    model->mapped = false;
}

/*
 * Marks the digits of a number as belonging to FIELD. The last digit is worth ten to the POWER. A
 * number of over MOST digits could overflow, so it is left unmarked and may not change.
 */
static void map_number(struct heading_model *model, struct span digits, enum digit_field field,
                       size_t power, size_t most) {
    if (power + digits.size > most || !span_all(digits, is_digit))
        return;
    for (size_t i = 0, at = (size_t)(digits.data - model->line.data); i < digits.size; i++) {
        model->field[at + i] = (uint8_t)field;
        model->power[at + i] = (uint8_t)(power + digits.size - 1 - i);
    }
}

static void map_digits(struct heading_model *model) {
    const struct heading *heading = &model->heading;
    struct span rest = span_between(span_end(heading->task.comm), heading->event.data);
    memset(model->field, FIXED, sizeof model->field);
    struct span ids = span_cut_word(&rest);
    if (heading->task.has_pid)
        map_number(model, span_cut(&ids, '/'), PID, 0, ID_DIGITS);
    map_number(model, ids, TID, 0, ID_DIGITS);
    if (heading->fields & FIELD_PERIOD)
        map_number(model, span_cut_last_word(&rest), PERIOD, 0, WIDEST_NUMBER);
    struct span fraction = span_cut_last_word(&rest), seconds = span_cut(&fraction, '.');
    fraction.size--;
    if (seconds.size + NANOSECOND_DIGITS <= WIDEST_NUMBER) {
        map_number(model, seconds, TIME, NANOSECOND_DIGITS, WIDEST_NUMBER);
        map_number(model, fraction, TIME, NANOSECOND_DIGITS - fraction.size, WIDEST_NUMBER);
    }
    struct span cpu = span_cut_word(&rest);
    if ((heading->fields & FIELD_CPU) && cpu.size > 2)
        map_number(model, (struct span){cpu.data + 1, cpu.size - 2}, CPU, 0, ID_DIGITS);
    model->mapped = true;
}

/* Adds up, by field, how LINE's digits differ from the model's. Fails on any other difference. */
static bool find_changes(struct heading_model *model, const char *line, uint64_t *changes) {
    static const uint64_t powers[WIDEST_NUMBER] = {
        1,
        10,
        100,
        1000,
        10000,
        100000,
        1000000,
        10000000,
        100000000,
        1000000000,
        10000000000,
        100000000000,
        1000000000000,
        10000000000000,
        100000000000000,
        1000000000000000,
        10000000000000000,
        100000000000000000,
        1000000000000000000,
    };
    const char *old = model->line.data;
    for (size_t start = 0; start < model->line.size; start += SCAN_BLOCK) {
        uint64_t different = scan_differences(old + start, line + start);
        if (model->line.size - start < SCAN_BLOCK)
            different &= (UINT64_C(1) << (model->line.size - start)) - 1;
        for (; different; different &= different - 1) {
            size_t at = start + (size_t)__builtin_ctzll(different);
            if (!is_digit(line[at]) || !is_digit(old[at]))
                return false;
            if (!model->mapped)
                map_digits(model);
            if (model->field[at] == FIXED)
                return false;
            changes[model->field[at]] += (uint64_t)(line[at] - old[at]) * powers[model->power[at]];
        }
    }
    return true;
}

bool heading_parse_like(struct heading_model *model, struct span *text, struct heading *heading) {
    size_t size = model->line.size;
    uint64_t changes[DIGIT_FIELDS] = {0};
    /* Whole blocks are compared, which may reach past the line. */
    if (!size || text->size < MODEL_MOST_BYTES || text->data[size] != '\n' ||
        !find_changes(model, text->data, changes))
        return false;
    struct heading next = model->heading;
    next.task.pid += (int32_t)changes[PID];
    next.task.tid += (int32_t)changes[TID];
    next.cpu += (int32_t)changes[CPU];
    next.time += changes[TIME];
    next.period += changes[PERIOD];
    ptrdiff_t distance = text->data - model->line.data;
    next.task.comm.data += distance;
    next.event.data += distance;
    next.rest.data += distance;
    model->line.data = text->data;
    *heading = model->heading = next;
    *text = span_skip(*text, size + 1);
    return true;
}
