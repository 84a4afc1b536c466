#include "flame/svg/tree_data.h"

#include <stdlib.h>

#include "lib/formats/graph_data.h"

/* The most that a name and the right guesses before it take. */
enum { DIGITS_OF_A_NAME = 12, NUMBERS_OF_A_COLUMN = 3 };

struct name_code {
    uint32_t id; /* The viewer's. */
    char digits[7];
    uint8_t size;
};

struct namer {
    struct name_code *codes; /* By frame. */
    uint32_t *guesses;
    uint32_t *path; /* Two zeros, and the viewer's ids of the frames on the way to the branch. */
};

static struct name_code *make_codes(const struct viewer_data *data) {
    uint32_t count = frame_count(&data->graph->profile.frames);
    struct name_code *codes = xcalloc(count, sizeof *codes);
    for (uint32_t frame = 0; frame < count; frame++) {
        struct name_code *code = &codes[frame];
        code->id = data->ids[frame];
        code->size = (uint8_t)(digits_put(code->digits, (weight_t)code->id * 2) - code->digits);
    }
    return codes;
}

/* Guesses fail at random, so each code is written, and then kept or not with no branch. */
static inline char *put_right_guesses(char *to, uint32_t count) {
    uint32_t code = count * 2 + 1;
    if (code >= DIGIT_HAS_MORE)
        return digits_put(to, code);
    *to = (char)(FIRST_DIGIT + code);
    return to + (count > 0);
}

static char *put_names(char *to, struct namer namer, const uint32_t *frames, uint32_t from,
                       uint32_t end) {
    uint32_t earlier = namer.path[from], last = namer.path[from + 1], right = 0;
    for (uint32_t at = from; at < end; at++) {
        const struct name_code *code = &namer.codes[frames[at - from]];
        uint32_t *guess = &namer.guesses[name_guess_slot(earlier, last)];
        uint32_t if_wrong = *guess != code->id ? UINT32_MAX : 0;
        earlier = last;
        last = *guess = namer.path[at + 2] = code->id;
        to = put_right_guesses(to, right & if_wrong);
        memcpy(to, code->digits, sizeof code->digits);
        to += code->size & if_wrong;
        right = (right + 1) & ~if_wrong;
    }
    return put_right_guesses(to, right);
}

static char *put_weights(char *to, const struct viewer_data *data, const struct branch *branch,
                         uint32_t end) {
    const struct graph *graph = data->graph;
    const struct tree *tree = &graph->tree;
    for (size_t column = 0; column < data->columns; column++) {
        weight_t unit = data->units[column];
        to = digits_put(to, end == branch->to ? weight_divide(tree_self(tree, column, branch), unit)
                                              : 0);
        if (data->detail.left_out)
            to = digits_put(to, weight_divide(tree_weight(tree, column, branch), unit));
        if (graph->options.flamechart)
            to =
                digits_put(to, weight_divide(tree_offset(tree, column, branch->first_stack), unit));
    }
    return to;
}

void tree_data_add(struct buffer *out, const struct viewer_data *data) {
    const struct tree *tree = &data->graph->tree;
    struct namer namer = {make_codes(data), xcalloc(NAME_GUESSES, sizeof *namer.guesses),
                          xcalloc(MAX_FRAMES + 3, sizeof *namer.path)};
    size_t room_for_numbers = (3 + data->columns * NUMBERS_OF_A_COLUMN) * MOST_DIGITS;
    for (size_t i = 0; i < tree->branches.count; i++) {
        const struct branch *branch = &tree->branches.items[i];
        uint32_t from = branch->from, end = detail_end(&data->detail, tree, i);
        if (end == from)
            continue;
        char *to = buffer_reserve(out, room_for_numbers + (size_t)(end - from) * DIGITS_OF_A_NAME);
        to = digits_put(to, from);
        to = digits_put(to, end - from);
        to = put_weights(to, data, branch, end);
        to = put_names(to, namer, tree_frames(tree, branch), from, end);
        out->size = (size_t)(to - out->data);
    }
    free(namer.codes);
    free(namer.guesses);
    free(namer.path);
}
