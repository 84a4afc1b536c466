/* The finding that a group of causes amounts to. */
#pragma once

#include "lib/explain/wording.h"

void describe_group(const struct wording *wording);

/* For a profile in which nothing stands out. The wording's group is the heaviest, or NULL. */
void describe_flat(const struct wording *wording);
