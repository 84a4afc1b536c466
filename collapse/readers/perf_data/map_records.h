/* The records that say what code is where: MMAP, MMAP2 and KSYMBOL. */
#pragma once

#include "collapse/readers/perf_data/jit_dumps.h"

static inline bool map_records_take(uint32_t type) {
    return type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2 || type == PERF_RECORD_KSYMBOL;
}

/* Returns false if the record is damaged. */
bool map_records_apply(struct machine *machine, struct jit_dumps *dumps, struct record record);
