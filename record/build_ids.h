/* The build ids that the kernel does not record: those of earlier maps, and that of the vDSO. */
#pragma once

#include "record/pipe_writer.h"

/* The id of the very file that the thread has mapped. It has a size of 0 if that is out of reach.
 */
struct build_id build_ids_find(pid_t tid, const struct map_record *map);

/* If this record of the kernel's maps the vDSO, puts the vDSO's id into it. */
void build_ids_complete_vdso(struct perf_event_header *record);
