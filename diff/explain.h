/* --explain: what changed, as a few findings. */
#pragma once

#include "diff/study.h"
#include "lib/report/findings.h"

/* There is one at least. INPUT_WORDS end each command. */
finding_list explain_changes(const struct study *study, const char *input_words);
