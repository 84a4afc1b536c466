#include "lib/profile/weight.h"

enum { DECIMALS = 6 };

/* Removes a trailing e+01 and returns its value. Returns 0 and leaves anything malformed. */
static long cut_exponent(struct span *text) {
    size_t at = 0;
    while (at < text->size && (text->data[at] | 0x20) != 'e')
        at++;
    if (at == text->size)
        return 0;
    struct span digits = span_skip(*text, at + 1);
    bool negative = !span_eat(&digits, SPAN("+")) && span_eat(&digits, SPAN("-"));
    uint64_t value;
    /* No program writes a longer exponent, but a hexadecimal name such as 4e1234 has one. */
    if (digits.size > 3 || !span_to_decimal(digits, &value))
        return 0;
    text->size = at;
    return negative ? -(long)value : (long)value;
}

/*
 * Appends a decimal digit. A value that is already too large stays too large, and never wraps
 * round.
 */
static weight_t shift_in(weight_t value, int digit) {
    return value > WEIGHT_MAX ? value : value * 10 + (unsigned)digit;
}

static enum weight_syntax parse_decimal(struct span text, weight_t *weight) {
    long exponent = cut_exponent(&text);
    struct span fraction = text;
    struct span whole = span_cut(&fraction, '.');
    if (whole.size + fraction.size == 0 || (whole.size && !span_all(whole, is_digit)) ||
        (fraction.size && !span_all(fraction, is_digit)))
        return WEIGHT_INVALID;

    long wanted = (long)whole.size + exponent + DECIMALS;
    weight_t value = 0;
    bool rounded = false, up = false;
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] == '.')
            continue;
        int digit = text.data[i] - '0';
        if (wanted > 0)
            value = shift_in(value, digit);
        rounded |= wanted <= 0 && digit;
        up |= wanted == 0 && digit >= 5;
        wanted--;
    }
    for (; wanted > 0; wanted--)
        value = shift_in(value, 0);
    *weight = value + up;
    return rounded ? WEIGHT_ROUNDED : WEIGHT_EXACT;
}

enum weight_syntax weight_parse(struct span text, weight_t *weight) {
    uint64_t whole;
    if (span_to_decimal(text, &whole)) {
        *weight = weight_of(whole);
        return WEIGHT_EXACT;
    }
    if (!text.size || !(is_digit(text.data[0]) || text.data[0] == '.'))
        return WEIGHT_INVALID;
    return parse_decimal(text, weight);
}

struct error *weight_limit_error(void) {
    return error_create("the counts add up to more than the limit of 2^64-1; scale them down");
}

weight_t weight_scale(weight_t weight, weight_t to, weight_t from) {
    if (!(weight >> 63) && !(to >> 63))
        return weight * to / from;
    /* The product needs up to 168 bits, so divide it by parts, 32 bits of TO at a time. */
    weight_t quotient = 0, remainder = 0;
    for (int shift = 96; shift >= 0; shift -= 32) {
        weight_t product = (remainder << 32) + weight * (uint32_t)(to >> shift);
        quotient = (quotient << 32) + product / from;
        remainder = product % from;
    }
    return quotient;
}

weight_t weight_gcd(weight_t a, weight_t b) {
    while (a) {
        weight_t rest = (a | b) >> 64 ? b % a : (uint64_t)b % (uint64_t)a;
        b = a;
        a = rest;
    }
    return b;
}

static void add_whole(struct buffer *out, uint64_t whole, bool grouped) {
    uint64_t unit = 1;
    while (grouped && whole / unit >= 1000)
        unit *= 1000;
    buffer_add_number(out, whole / unit);
    while (unit /= 1000) {
        unsigned group = (unsigned)(whole / unit % 1000);
        char text[] = {',', (char)('0' + group / 100), (char)('0' + group / 10 % 10),
                       (char)('0' + group % 10)};
        buffer_add(out, (struct span){text, sizeof text});
    }
}

static void format(struct buffer *out, weight_t weight, bool grouped) {
    if (weight < 0) {
        buffer_add_char(out, '-');
        weight = -weight;
    }
    uint64_t whole = (uint64_t)(weight / WEIGHT_ONE);
    unsigned fraction = (unsigned)(weight - weight_of(whole));
    add_whole(out, whole, grouped);
    if (fraction)
        buffer_add_char(out, '.');
    for (unsigned unit = 100000; fraction; unit /= 10) {
        buffer_add_char(out, (char)('0' + fraction / unit));
        fraction %= unit;
    }
}

void weight_format(struct buffer *out, weight_t weight) {
    format(out, weight, false);
}

void weight_format_grouped(struct buffer *out, weight_t weight) {
    format(out, weight, true);
}
