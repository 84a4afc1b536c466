/* What makes two profiles comparable. */
#pragma once

#include "lib/profile/profile.h"

/* Scales BEFORE to AFTER's total, to three decimals. A stack that had weight keeps 0.001. */
void normalise_totals(struct profile *profile);

/* Turns the sum of a side's runs into their mean, to three decimals as above. */
void normalise_to_mean(struct profile *profile, size_t side, size_t run_count);

/* Replaces each hexadecimal number in a name with `0x...`, and merges the stacks. */
void normalise_addresses(struct profile *profile);

/* If only one side has tags on user frames, as after fold --tag, drops the tags that it alone has.
 */
void normalise_tags(struct profile *profile);

/* Drops the tags of a recording's kernel frames if the other side has none to match them. */
void normalise_kernel_tags(struct profile *profile);
