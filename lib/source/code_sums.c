#include "lib/source/code_sums.h"

#include <inttypes.h>
#include <stdlib.h>

#include "lib/frames/pattern.h"

/* What a frame's part is known by. */
enum key_kind { KEY_FUNCTION, KEY_INLINED, KEY_NAME };

static struct span key_of(struct buffer *key, const struct frame *frame, enum key_kind kind) {
    key->size = 0;
    if (kind != KEY_NAME)
        buffer_printf(key, "%" PRIx64 " %" PRIx64, frame->place->unit, frame->place->function);
    if (kind != KEY_FUNCTION)
        buffer_printf(key, "\n%.*s\n%.*s", SPAN_ARGS(frame->bare), SPAN_ARGS(frame->module));
    return buffer_span(key);
}

/* Patterns see the function alone, as they do for its lines. */
static struct error *match(const struct frame_table *frames, const string_list *patterns,
                           struct messages *messages, bool *chosen) {
    struct frame_table functions = {0};
    uint32_t *ids = xcalloc(frame_count(frames), sizeof *ids);
    for (uint32_t id = 0; id < frame_count(frames); id++)
        ids[id] = frame_table_intern(&functions, frame_at(frames, id)->bare);
    bool *matches;
    struct error *error = pattern_match("--annotate", patterns, &functions, messages, &matches);
    for (uint32_t id = 0; id < frame_count(frames); id++)
        chosen[id] = matches[ids[id]] && frame_at(frames, id)->kind != FRAME_THREAD;
    free(matches);
    free(ids);
    frame_table_deinit(&functions);
    return error;
}

/* Whole functions come first, as they rule out inlined ones and their own frames with no place. */
static void make_parts(code_parts *parts, const struct frame_table *frames, const bool *chosen,
                       uint32_t *part_of_frame) {
    struct names keys = {0}, placed = {0};
    struct buffer key = {0};
    memset(part_of_frame, 0xff, frame_count(frames) * sizeof *part_of_frame);
    for (enum key_kind kind = KEY_FUNCTION; kind <= KEY_NAME; kind++) {
        bool has_functions = parts->count;
        for (uint32_t id = 0; id < frame_count(frames); id++) {
            const struct frame *frame = frame_at(frames, id);
            if (!chosen[id] ||
                kind != (!frame->place       ? KEY_NAME
                         : frame->is_inlined ? KEY_INLINED
                                             : KEY_FUNCTION) ||
                (kind == KEY_INLINED && has_functions) ||
                (kind == KEY_NAME && names_find(&placed, key_of(&key, frame, kind)) != NO_ID))
                continue;
            if (frame->place)
                names_intern(&placed, key_of(&key, frame, KEY_NAME));
            part_of_frame[id] = names_intern(&keys, key_of(&key, frame, kind));
            if (part_of_frame[id] == parts->count)
                *VECTOR_PUSH(*parts) = (struct code_part){.frame = *frame};
        }
    }
    names_deinit(&keys);
    names_deinit(&placed);
    buffer_deinit(&key);
}

/* The position of the last frame that is not inlined. */
static uint32_t running_frame(const struct profile *profile, const struct stack *stack) {
    uint32_t at = stack->depth - 1;
    while (at && profile_frame(profile, stack->frames[at])->is_inlined)
        at--;
    return at;
}

static void add_once(weight_t *sum, size_t *last_stack, const struct profile *profile,
                     const struct stack *stack) {
    if (*last_stack != (size_t)stack->id + 1)
        *sum += profile_weight(profile, MAIN_COLUMN, stack->id);
    *last_stack = (size_t)stack->id + 1;
}

static int compare_parts(const void *left, const void *right) {
    const struct code_part *a = left, *b = right;
    const struct code_place *x = a->frame.place, *y = b->frame.place;
    int order = weight_compare(b->self, a->self);
    order = order ? order : weight_compare(b->total, a->total);
    order = order ? order : span_compare(a->frame.bare, b->frame.bare);
    order = order ? order : span_compare(a->frame.module, b->frame.module);
    return order || !x || !y ? order : (x->function > y->function) - (x->function < y->function);
}

struct error *code_parts_find(code_parts *parts, const struct profile *profile,
                              const string_list *patterns, struct messages *messages) {
    bool *chosen = xcalloc(frame_count(&profile->frames), sizeof *chosen);
    uint32_t *part_of_frame = xcalloc(frame_count(&profile->frames), sizeof *part_of_frame);
    struct error *error = match(&profile->frames, patterns, messages, chosen);
    make_parts(parts, &profile->frames, chosen, part_of_frame);
    FOR_EACH_STACK (stack, &profile->stacks) {
        for (uint32_t at = 0, running = running_frame(profile, &stack); at < stack.depth; at++) {
            if (part_of_frame[stack.frames[at]] == NO_ID)
                continue;
            struct code_part *part = &parts->items[part_of_frame[stack.frames[at]]];
            add_once(&part->total, &part->last_stack, profile, &stack);
            if (at >= running)
                add_once(&part->self, &part->last_self_stack, profile, &stack);
        }
    }
    qsort(VECTOR_RESERVE(*parts, 0), parts->count, sizeof *parts->items, compare_parts);
    /* The filters leave names that no stack has. */
    while (parts->count && !VECTOR_LAST(*parts).total)
        parts->count--;
    free(part_of_frame);
    free(chosen);
    return error;
}

/* The weights of one instruction. The parts that one function has inlined share them. */
struct instruction_sum {
    weight_t self;
    weight_t total;
    size_t last_stack;
};

struct summed_function {
    const struct code_listing *listing;
    struct instruction_sum *sums;
};

struct weigher {
    struct names keys;
    struct summed_function *functions; /* By key. */
    struct buffer key;
};

static struct summed_function *function_of(struct weigher *weigher, const struct frame *frame) {
    uint32_t id = frame->place
                      ? names_find(&weigher->keys, key_of(&weigher->key, frame, KEY_FUNCTION))
                      : NO_ID;
    return id == NO_ID ? NULL : &weigher->functions[id];
}

static void add_stacks(struct weigher *weigher, const struct profile *profile) {
    struct instruction_sum **sum_of_frame = xcalloc(frame_count(&profile->frames), sizeof(void *));
    for (uint32_t id = 0; id < frame_count(&profile->frames); id++) {
        const struct frame *frame = profile_frame(profile, id);
        const struct summed_function *function = function_of(weigher, frame);
        uint32_t at =
            function ? code_listing_find(function->listing, frame->place->address) : NO_ID;
        sum_of_frame[id] = at == NO_ID ? NULL : &function->sums[at];
    }
    FOR_EACH_STACK (stack, &profile->stacks) {
        struct instruction_sum *sum = NULL;
        for (uint32_t at = 0; at < stack.depth; at++)
            if ((sum = sum_of_frame[stack.frames[at]]))
                add_once(&sum->total, &sum->last_stack, profile, &stack);
        if (sum)
            sum->self += profile_weight(profile, MAIN_COLUMN, stack.id);
    }
    free(sum_of_frame);
}

void code_sums_weigh(const struct code_part *parts, struct code_listing *listings, size_t count,
                     const struct profile *profile) {
    struct summed_function *functions = xcalloc(count, sizeof *functions);
    struct weigher weigher = {.functions = functions};
    for (size_t i = 0; i < count; i++) {
        if (!listings[i].instructions.count || function_of(&weigher, &parts[i].frame))
            continue;
        uint32_t id =
            names_intern(&weigher.keys, key_of(&weigher.key, &parts[i].frame, KEY_FUNCTION));
        functions[id] = (struct summed_function){
            &listings[i], xcalloc(listings[i].instructions.count, sizeof(struct instruction_sum))};
    }
    add_stacks(&weigher, profile);
    for (size_t i = 0; i < count; i++) {
        const struct summed_function *function = function_of(&weigher, &parts[i].frame);
        for (size_t at = 0; function && at < listings[i].instructions.count; at++) {
            listings[i].instructions.items[at].self = function->sums[at].self;
            listings[i].instructions.items[at].total = function->sums[at].total;
        }
    }
    for (size_t i = 0; i < count; i++)
        free(functions[i].sums);
    free(functions);
    names_deinit(&weigher.keys);
    buffer_deinit(&weigher.key);
}

bool code_part_has(const struct code_part *part, const struct code_listing *listing,
                   const struct listed_instruction *instruction, const struct frame_table *frames) {
    bool has = !part->frame.is_inlined;
    for (uint32_t i = 0; !has && i < instruction->frame_count; i++)
        has =
            span_equal(frame_at(frames, listing->frames.items[instruction->first_frame + i])->bare,
                       part->frame.bare);
    return has;
}
