/* Changes to the stacks and frames of a merged profile. Stacks that become equal are merged. */
#pragma once

#include "lib/profile/profile.h"

/*
 * Changes a stack's frames in place, without adding any. False drops the stack. One that is left
 * with no frame becomes [unknown].
 */
typedef bool stack_editor(struct stack *stack, void *context);
void profile_edit(struct profile *profile, stack_editor *edit, void *context);

/*
 * Appends the new text of a frame to OUT, or returns false to remove the frame. IS_ROOT says that
 * it is the first of several in its stack.
 */
typedef bool frame_renamer(struct buffer *out, const struct frame *frame, bool is_root,
                           void *context);

/* Frames keep their hidden facts. The old texts are forgotten, so no later pattern matches them. */
void profile_rename(struct profile *profile, frame_renamer *rename, void *context);

/*
 * Numbers the frames in the order in which the stacks first have them, and forgets the others. Ids
 * then no longer depend on which thread of a reader came first, so they can break a tie.
 */
void profile_renumber_frames(struct profile *profile);
