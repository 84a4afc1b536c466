#include "collapse/perfdata/timeline.h"

#include <stdlib.h>

#include "lib/sort.h"

enum {
    /* The files of a directory mark no rounds, but are out of order by no more than a few buffers.
     */
    DIRECTORY_ROUND = 2 << 20,
    /* Nor does old perf. Past this much, waiting longer would cost more memory than it is worth. */
    LONGEST_ROUND = 64 << 20,
    BATCH_SIZE = 256 << 10,
};

void timeline_init(struct timeline *timeline, struct container *container, struct input *input,
                   struct recording *recording) {
    *timeline = (struct timeline){.recording = recording};
    for (size_t i = 0; i < container->extents.count; i++)
        *VECTOR_PUSH(timeline->lanes) = (struct lane){
            .stream = {&container->extents.items[i], input, recording, &timeline->pool}};
}

void timeline_deinit(struct timeline *timeline) {
    for (size_t i = 0; i < timeline->lanes.count; i++)
        stream_deinit(&timeline->lanes.items[i].stream);
    block_pool_deinit(&timeline->pool);
    free(timeline->waiting.items);
    free(timeline->lanes.items);
}

static void enqueue(struct timeline *timeline, struct lane *lane, struct record record,
                    struct block *block) {
    struct timed_record *timed = VECTOR_PUSH(timeline->waiting);
    timed->stamp = record_stamp(timeline->recording, &record);
    /* Where only samples have times, sorting them would part them from their maps. */
    bool timed_all = timed->stamp.attr && attr_flag(timed->stamp.attr, ATTR_SAMPLE_ID_ALL);
    timed->order = timed_all && timed->stamp.time != UINT64_MAX ? timed->stamp.time : 0;
    timed->record = record;
    timed->block = block;
    timed->offset = lane->stream.offset;
    block->users++;
    lane->newest = MAX(lane->newest, timed->order);
}

/* A round holds all that is older than the newest record of the round before. */
static void read_round(struct timeline *timeline, struct lane *lane) {
    uint64_t newest_before = lane->newest;
    size_t limit = timeline->lanes.count > 1 ? DIRECTORY_ROUND : LONGEST_ROUND;
    for (size_t size = 0; size < limit;) {
        struct record record;
        struct block *block = stream_next(&lane->stream, &record);
        if ((lane->ended = !block) || record.type == RECORD_FINISHED_ROUND)
            break;
        size += record.body.rest.size + sizeof(struct timed_record);
        if (record.type < RECORD_FIRST_OF_TOOL) {
            enqueue(timeline, lane, record, block);
        } else {
            recording_await_readers(timeline->recording);
            recording_add_record(timeline->recording, record);
        }
    }
    lane->settled = newest_before;
}

static struct lane *slowest_lane(const struct timeline *timeline) {
    struct lane *slowest = NULL;
    for (struct lane *lane = timeline->lanes.items;
         lane < timeline->lanes.items + timeline->lanes.count; lane++)
        if (!lane->ended && (!slowest || lane->settled < slowest->settled))
            slowest = lane;
    return slowest;
}

static void drop_done(struct timeline *timeline) {
    struct timed_record *waiting = VECTOR_RESERVE(timeline->waiting, 0);
    timeline->waiting.count -= timeline->next;
    memmove(waiting, waiting + timeline->next, timeline->waiting.count * sizeof *waiting);
    timeline->next = timeline->ready = 0;
}

/* Returns false at the end of all streams. */
static bool refill(struct timeline *timeline) {
    drop_done(timeline);
    struct lane *lane = slowest_lane(timeline);
    if (!lane)
        return false;
    read_round(timeline, lane);
    lane = slowest_lane(timeline);
    uint64_t limit = lane ? lane->settled : UINT64_MAX;
    sort_by_key(timeline->waiting.items, timeline->waiting.count, sizeof *timeline->waiting.items);
    while (timeline->ready < timeline->waiting.count &&
           timeline->waiting.items[timeline->ready].order <= limit)
        timeline->ready++;
    return true;
}

static bool fill(struct timeline *timeline, record_batch *batch) {
    for (size_t size = 0; size < BATCH_SIZE;) {
        while (timeline->next == timeline->ready)
            if (!refill(timeline))
                return false;
        *VECTOR_PUSH(*batch) = timeline->waiting.items[timeline->next++];
        size += VECTOR_LAST(*batch).record.body.rest.size + sizeof(struct timed_record);
    }
    return true;
}

bool timeline_take(struct timeline *timeline, record_batch *batch) {
    for (size_t i = 0; i < batch->count; i++)
        block_release(&timeline->pool, batch->items[i].block);
    batch->count = 0;
    bool more = fill(timeline, batch);
    atomic_fetch_add(&timeline->recording->readers, 1);
    return more;
}

const struct stream *timeline_damaged(const struct timeline *timeline) {
    for (size_t i = 0; i < timeline->lanes.count; i++)
        if (timeline->lanes.items[i].stream.damage)
            return &timeline->lanes.items[i].stream;
    return NULL;
}
