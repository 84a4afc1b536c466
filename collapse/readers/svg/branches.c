#include "collapse/readers/svg/branches.h"

#include <stdlib.h>

#include "lib/formats/graph_data.h"

/* No weight needs more. */
enum { MOST_BITS = 100 };

void branch_reader_init(struct branch_reader *reader, const struct description *description,
                        size_t value, struct span bytes) {
    *reader = (struct branch_reader){.description = description,
                                     .value = value,
                                     .rest = bytes,
                                     .guesses = xcalloc(NAME_GUESSES, sizeof *reader->guesses)};
}

void branch_reader_deinit(struct branch_reader *reader) {
    free(reader->guesses);
    free(reader->path.items);
}

/* The first version has bytes with seven bits each, in place of digits. */
static weight_t read_number(struct branch_reader *reader, weight_t largest) {
    bool has_bytes = reader->description->is_first_version;
    unsigned bits = has_bytes ? 7 : DIGIT_BITS, more = 1U << bits;
    weight_t value = 0;
    for (unsigned shift = 0; reader->rest.size && shift < MOST_BITS; shift += bits) {
        unsigned digit = (unsigned char)reader->rest.data[0] - (has_bytes ? 0U : FIRST_DIGIT);
        reader->rest = span_skip(reader->rest, 1);
        value |= (weight_t)(digit & (more - 1)) << shift;
        if (digit >= 2 * more || value > largest)
            break;
        if (digit < more)
            return value;
    }
    reader->is_damaged = true;
    return 0;
}

static weight_t read_weight(struct branch_reader *reader, size_t value) {
    weight_t unit = reader->description->values.items[value].unit;
    return read_number(reader, WEIGHT_MAX / unit) * unit;
}

static void read_weights(struct branch_reader *reader, size_t value,
                         struct embedded_branch *branch) {
    const struct description *description = reader->description;
    int columns = description->is_differential ? SIDES : 1;
    bool is_first = description->is_first_version;
    for (int column = 0; is_first && column < columns; column++)
        branch->total[column] = read_weight(reader, value);
    for (int column = 0; column < columns; column++) {
        branch->own[column] = read_weight(reader, value);
        if (!is_first && description->left_out)
            branch->total[column] = read_weight(reader, value);
        if (!is_first && description->is_chart)
            read_weight(reader, value);
    }
    for (int column = 0; is_first && description->is_chart && column < columns; column++)
        read_weight(reader, value);
}

bool branch_reader_next(struct branch_reader *reader, struct embedded_branch *branch) {
    if (!reader->rest.size)
        return false;
    *branch = (struct embedded_branch){.from = (uint32_t)read_number(reader, reader->path.count)};
    branch->to = branch->from + (uint32_t)read_number(reader, MAX_FRAMES - branch->from);
    struct embedded_branch ignored;
    for (size_t value = 0; value < reader->description->values.count; value++)
        read_weights(reader, value, value == reader->value ? branch : &ignored);
    reader->is_damaged |= branch->to == branch->from;
    return !reader->is_damaged;
}

bool branch_reader_names(struct branch_reader *reader, const struct embedded_branch *branch) {
    size_t names = reader->description->names.count;
    uint32_t *path = VECTOR_RESERVE(reader->path, branch->to), right_guesses = 0;
    reader->path.count = branch->to;
    for (uint32_t at = branch->from; at < branch->to && !reader->is_damaged; at++) {
        uint32_t *guess =
            &reader->guesses[name_guess_slot(at > 1 ? path[at - 2] : 0, at ? path[at - 1] : 0)];
        if (reader->description->is_first_version) {
            *guess = (uint32_t)read_number(reader, names) + 1;
        } else if (!right_guesses) {
            uint32_t code = (uint32_t)read_number(reader, INT32_MAX);
            *guess = code % 2 ? *guess : code / 2;
            right_guesses = code % 2 ? code / 2 : 0;
        }
        right_guesses -= right_guesses > 0;
        path[at] = *guess;
        reader->is_damaged |= !*guess || *guess > names;
    }
    reader->is_damaged |= right_guesses > 0;
    return !reader->is_damaged;
}
