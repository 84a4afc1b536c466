/* A differential is a profile with two columns. Only code that compares knows which is which. */
#pragma once

#include "lib/profile/profile.h"

enum side { AFTER = MAIN_COLUMN, BEFORE, SIDES };
