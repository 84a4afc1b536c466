/* Writes a profile as speedscope's JSON. */
#pragma once

#include "lib/folded/header.h"
#include "lib/io/output.h"
#include "lib/profile/profile.h"

/* The profile must keep order. Each thread becomes one of speedscope's profiles. */
void speedscope_write(struct profile *profile, struct output *output);
