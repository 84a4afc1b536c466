#include "lib/stack_log/stack_logger.h"

#include <stdlib.h>

#include "lib/base/scan.h"
#include "lib/stack_log/log_sort.h"

/*
 * Equal stacks are merged when the log is four times its size after the last merge, and 32 MB more.
 * A profile would take as much, and merging sooner would take longer than all other work on it.
 */
enum { GROWTH = 4, SPARE_WORDS = 8 << 20 };

void stack_logger_deinit(struct stack_logger *logger) {
    for (size_t i = 0; i < LOG_LANES; i++) {
        free(logger->lanes[i].block.words.items);
        free(logger->lanes[i].last.items);
    }
    stack_log_deinit(&logger->log);
}

static void merge_equal_stacks(struct stack_logger *logger) {
    struct log_merge sorted;
    size_t words = logger->log.words;
    log_sort(&logger->log, &(struct log_order){.workers = logger->workers}, &sorted);
    logger->log = log_merge_finish(&sorted);
    logger->merged_words = logger->log.words;
    logger->repeated_words += words - MIN(words, logger->merged_words);
}

void stack_logger_add(struct stack_logger *logger, uint32_t root, const struct stack *stack,
                      uint32_t thread) {
    struct log_lane *lane = &logger->lanes[thread % LOG_LANES];
    uint32_t *frames = VECTOR_RESERVE(lane->last, stack->depth + 1);
    bool has_same_root = lane->last.count && frames[0] == root;
    uint32_t known = has_same_root ? MIN((uint32_t)lane->last.count - 1, stack->depth) : 0;
    known = (uint32_t)(scan_shared((const char *)(frames + 1), (const char *)stack->frames,
                                   known * sizeof *frames) /
                       sizeof *frames);
    frames[0] = root;
    lane->last.count = known + 1;
    if (stack->depth)
        id_list_add(&lane->last, stack->frames + known, stack->depth - known);
    struct stack whole = {
        .frames = frames, .depth = stack->depth + 1, .weights[AFTER] = stack->weights[AFTER]};
    stack_log_add(&logger->log, &lane->block, &whole, has_same_root + known);
    if (logger->log.words > GROWTH * logger->merged_words + SPARE_WORDS)
        merge_equal_stacks(logger);
}

struct stack_log stack_logger_take(struct stack_logger *logger) {
    for (size_t i = 0; i < LOG_LANES; i++)
        stack_log_close(&logger->log, &logger->lanes[i].block);
    struct stack_log log = logger->log;
    logger->log = (struct stack_log){0};
    return log;
}
