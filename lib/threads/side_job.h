/* Work that runs on a thread of its own, beside that of its caller. */
#pragma once

struct side_job;

/* Returns NULL, and does nothing, if no thread can be had. */
struct side_job *side_job_start(void (*work)(void *context), void *context);

/* Returns once the work is done, and leaves *JOB NULL, which it may be already. */
void side_job_await(struct side_job **job);
