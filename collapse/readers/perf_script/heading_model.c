#include "collapse/readers/perf_script/heading_model.h"

#include <endian.h>

enum { WORD = sizeof(uint64_t), ID_DIGITS = 9, NANOSECOND_DIGITS = 9, WIDEST_NUMBER = 19 };

enum { HALF = MODEL_MOST_BYTES / 2 };

void heading_model_set(struct heading_model *model, struct span line,
                       const struct heading *heading) {
    bool usual = (heading->fields & (FIELD_TIME | FIELD_TID | FIELD_EVENT | FIELD_COMM)) ==
                     (FIELD_TIME | FIELD_TID | FIELD_EVENT | FIELD_COMM) &&
                 line.size < MODEL_MOST_BYTES && !span_trim_end(heading->rest).size;
    model->line = span_head(line, usual ? line.size : 0);
    model->heading = *heading;
    model->source = NO_ID;
    model->is_mapped = false;
}

/* A number of over MOST digits could overflow, so it may not change at all. */
static void map_number(struct heading_model *model, struct model_number *number, struct span text,
                       size_t most) {
    size_t end = (size_t)(span_end(text) - model->line.data), count = MIN(text.size, WORD);
    if (text.size > most || !span_all(text, is_digit))
        return;
    *number =
        (struct model_number){.bytes = UINT64_MAX << 8 * (WORD - count), .end = (uint32_t)end};
    for (size_t at = end - count; at < end; at++) {
        number->value = number->value * 10 + (uint32_t)(model->line.data[at] - '0');
        model->least[at] = '0';
        model->leeway[at] = 9;
    }
}

static void map_time(struct heading_model *model, struct span time) {
    struct model_numbers *numbers = &model->numbers;
    struct span seconds = span_cut(&time, '.'), fraction = span_head(time, time.size - 1);
    if (seconds.size + NANOSECOND_DIGITS > WIDEST_NUMBER)
        return;
    map_number(model, &numbers->seconds, seconds, WIDEST_NUMBER);
    map_number(model, &numbers->fraction, fraction, NANOSECOND_DIGITS);
    numbers->tick = 1;
    for (size_t i = fraction.size; i < NANOSECOND_DIGITS; i++)
        numbers->tick *= 10;
}

static void map_line(struct heading_model *model) {
    const struct heading *heading = &model->heading;
    struct model_numbers *numbers = &model->numbers;
    *numbers = (struct model_numbers){0};
    memcpy(model->least, model->line.data, MODEL_MOST_BYTES);
    memset(model->leeway, UINT8_MAX, MODEL_MOST_BYTES);
    memset(model->leeway, 0, model->line.size + 1);
    struct span rest = span_between(span_end(heading->task.comm), heading->event.data);
    struct span ids = span_cut_word(&rest);
    if (heading->task.has_pid)
        map_number(model, &numbers->pid, span_cut(&ids, '/'), ID_DIGITS);
    map_number(model, &numbers->tid, ids, ID_DIGITS);
    if (heading->fields & FIELD_PERIOD)
        map_number(model, &numbers->period, span_cut_last_word(&rest), WIDEST_NUMBER);
    map_time(model, span_cut_last_word(&rest));
    struct span cpu = span_cut_word(&rest);
    if ((heading->fields & FIELD_CPU) && cpu.size > 2)
        map_number(model, &numbers->cpu, (struct span){cpu.data + 1, cpu.size - 2}, ID_DIGITS);
    model->is_mapped = true;
}

/* Compilers turn the loop into a few vector instructions. */
static inline bool half_fits(const struct heading_model *model, const char *line, size_t start) {
    uint8_t excess = 0;
    for (size_t i = 0; i < HALF; i++) {
        uint8_t above = (uint8_t)((uint8_t)line[start + i] - model->least[start + i]);
        excess |= (uint8_t)(MAX(above, model->leeway[start + i]) ^ model->leeway[start + i]);
    }
    return !excess;
}

bool heading_model_fits(struct heading_model *model, struct span text) {
    if (!model->line.size || text.size < MODEL_MOST_BYTES)
        return false;
    if (!model->is_mapped) {
        /* That is in vain for another command. */
        if (!span_starts(text, span_between(model->line.data, span_end(model->heading.task.comm))))
            return false;
        map_line(model);
    }
    return half_fits(model, text.data, 0) &&
           (model->line.size < HALF || half_fits(model, text.data, HALF));
}

/* By how much the number exceeds the model's. The eight bytes may start before the line. */
static inline uint64_t change_of(const struct model_number *number, const char *line) {
    uint64_t word;
    memcpy(&word, line + number->end - WORD, WORD);
    word = le64toh(word) & UINT64_C(0x0F0F0F0F0F0F0F0F) & number->bytes;
    /* Each step joins neighbours: digits to pairs, pairs to fours, and those to the whole. */
    word = (word * 10 + (word >> 8)) & UINT64_C(0x00FF00FF00FF00FF);
    word = (word * 100 + (word >> 16)) & UINT64_C(0x0000FFFF0000FFFF);
    return ((word * 10000 + (word >> 32)) & UINT32_MAX) - number->value;
}

uint64_t heading_model_period(const struct heading_model *model, const char *line) {
    return model->heading.period + change_of(&model->numbers.period, line);
}

int32_t heading_model_pid(const struct heading_model *model, const char *line) {
    return model->heading.task.pid + (int32_t)change_of(&model->numbers.pid, line);
}

int32_t heading_model_tid(const struct heading_model *model, const char *line) {
    return model->heading.task.tid + (int32_t)change_of(&model->numbers.tid, line);
}

void heading_model_parse(const struct heading_model *model, const char *line,
                         struct heading *heading) {
    const struct model_numbers *numbers = &model->numbers;
    *heading = model->heading;
    heading->task.pid = heading_model_pid(model, line);
    heading->task.tid = heading_model_tid(model, line);
    heading->period = heading_model_period(model, line);
    heading->cpu += (int32_t)change_of(&numbers->cpu, line);
    heading->time += change_of(&numbers->seconds, line) * 1000000000 +
                     change_of(&numbers->fraction, line) * numbers->tick;
    ptrdiff_t distance = line - model->line.data;
    heading->task.comm.data += distance;
    heading->event.data += distance;
    heading->rest.data += distance;
}
