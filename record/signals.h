/* The signals that end a recording. Any of them, and a child's exit, cuts a blocking call short. */
#pragma once

#include <stdbool.h>

void signals_catch(void);

/* The latest such signal, or 0. */
int signals_received(void);

int signals_count(void);

/* Whether the latest came from the terminal, which sends it to the command too. */
bool signals_came_from_terminal(void);
