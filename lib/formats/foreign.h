/* Names the kinds of file that flamekit does not read, so that a refusal can say what to do. */
#pragma once

#include "lib/base/span.h"

enum foreign_certainty {
    FOREIGN_POSSIBLE, /* Enough to word a refusal, once no reader has taken the input. */
    FOREIGN_LIKELY,   /* Enough to outweigh a few lines that end in numbers. */
    FOREIGN_CERTAIN,  /* No input that we read starts like this. */
};

struct foreign_format {
    const char *name;   /* It completes "this looks like". */
    const char *advice; /* What to do next. */

    /* The signs of the format. All that are set must be there. */
    const char *starts; /* After any blank lines and blanks. */
    const char *holds;
    bool (*test)(struct span start);
    enum foreign_certainty certainty;
};

/* What START, the first bytes of an input, is with at least that certainty, or NULL. */
const struct foreign_format *foreign_identify(struct span start, enum foreign_certainty least);

/* Whether the line ends in a number after a comma or a semicolon. */
bool foreign_is_csv_row(struct span line);
