/* Logs the stacks of samples as they come, in memory that follows the number of distinct ones. */
#pragma once

#include "lib/stack_log/stack_log.h"

/* A stack is compared with the last one of its lane, which is mostly of its own thread. */
struct log_lane {
    struct open_block block;
    id_list last;
};

enum { LOG_LANES = 64 };

/* Set the workers and zero the rest. */
struct stack_logger {
    unsigned workers;
    struct stack_log log;
    size_t merged_words;   /* The log's size when its equal stacks were last merged. */
    size_t repeated_words; /* What all merges so far have removed. */
    struct log_lane lanes[LOG_LANES];
};

void stack_logger_deinit(struct stack_logger *logger);

/* Logs ROOT and the stack's frames as one stack. */
void stack_logger_add(struct stack_logger *logger, uint32_t root, const struct stack *stack,
                      uint32_t thread);

/* Gives away the log, with all that was added. */
struct stack_log stack_logger_take(struct stack_logger *logger);
