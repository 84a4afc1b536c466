/* Whether a share grew by more than the luck of sampling explains. */
#pragma once

#include "lib/folded/header.h"
#include "lib/profile/profile.h"

/* How many samples a side has, or 0 if its counts look like raw periods, which do not tell. */
double noise_samples(const struct profile *profile, enum column column,
                     const struct header *header);

/* SHARES are from 0 to 1. TESTS is the number of functions that are tested. */
bool noise_is_exceeded(const double shares[COLUMNS], const double samples[COLUMNS], size_t tests);
