/* Folded text, plain, timed or differential. */
#pragma once

#include "collapse/core/collector.h"
#include "collapse/readers/folded/pairs.h"
#include "lib/io/chunks.h"

/* PAIRS is shared by all inputs. */
MUST_CHECK struct error *folded_read(struct input *input, struct collector *collector,
                                     struct pairs *pairs, struct parallelism parallelism);
