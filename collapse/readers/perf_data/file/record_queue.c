#include "collapse/readers/perf_data/file/record_queue.h"

#include <stdlib.h>

enum {
    /* A directory's files mark no rounds, and are out of order by a few buffers at most. */
    DIRECTORY_ROUND = 2 << 20,
    /* Old perf marks no rounds either. This bounds the memory that waiting records take. */
    LONGEST_ROUND = 64 << 20,
    /*
     * Batches grow by a step each time. Small ones soon give every worker a start, and large ones
     * take more equal times, so that workers wait less; see node.data in `make bench`.
     */
    BATCH_STEP = 64 << 10,
    LARGEST_BATCH = 1 << 20,
};

void record_queue_init(struct record_queue *queue, struct container *container, struct input *input,
                       struct recording *recording) {
    *queue = (struct record_queue){.recording = recording};
    for (size_t i = 0; i < container->extents.count; i++)
        *VECTOR_PUSH(queue->lanes) =
            (struct lane){.reader = {.extent = &container->extents.items[i],
                                     .input = input,
                                     .recording = recording,
                                     .pool = &queue->pool}};
}

void record_queue_deinit(struct record_queue *queue) {
    for (size_t i = 0; i < queue->lanes.count; i++)
        record_reader_deinit(&queue->lanes.items[i].reader);
    block_pool_deinit(&queue->pool);
    record_merge_deinit(&queue->waiting);
    free(queue->round.items);
    free(queue->lanes.items);
}

/* TIMED is the round's next free item, with its record and block set. */
static void enqueue(struct record_queue *queue, struct lane *lane, struct timed_record *timed) {
    queue->round.count++;
    record_stamp(queue->recording, &timed->record, &timed->stamp);
    /* Where only samples have times, sorting them would part them from their maps. */
    bool timed_all = timed->stamp.attr && attr_flag(timed->stamp.attr, ATTR_SAMPLE_ID_ALL);
    timed->order = timed_all && timed->stamp.time != UINT64_MAX ? timed->stamp.time : 0;
    timed->offset = lane->reader.offset;
    timed->block->users++;
    lane->newest = MAX(lane->newest, timed->order);
}

/* A round holds all that is older than the newest record of the round before. */
static void read_round(struct record_queue *queue, struct lane *lane) {
    uint64_t newest_before = lane->newest;
    size_t limit = queue->lanes.count > 1 ? DIRECTORY_ROUND : LONGEST_ROUND;
    queue->round.count = 0;
    for (size_t size = 0; size < limit;) {
        struct timed_record *timed =
            VECTOR_RESERVE(queue->round, queue->round.count + 1) + queue->round.count;
        timed->block = record_reader_next(&lane->reader, &timed->record);
        if ((lane->ended = !timed->block) || timed->record.type == RECORD_FINISHED_ROUND)
            break;
        size += timed->record.body.rest.size + sizeof *timed;
        if (timed->record.type < RECORD_FIRST_OF_TOOL)
            enqueue(queue, lane, timed);
        else
            recording_add_record(queue->recording, timed->record);
    }
    lane->settled = newest_before;
}

static struct lane *slowest_lane(const struct record_queue *queue) {
    struct lane *slowest = NULL;
    for (struct lane *lane = queue->lanes.items; lane < queue->lanes.items + queue->lanes.count;
         lane++)
        if (!lane->ended && (!slowest || lane->settled < slowest->settled))
            slowest = lane;
    return slowest;
}

/* Returns false at the end of all streams. */
static bool refill(struct record_queue *queue) {
    struct lane *lane = slowest_lane(queue);
    if (!lane)
        return false;
    read_round(queue, lane);
    record_merge_add(&queue->waiting, &queue->round);
    lane = slowest_lane(queue);
    queue->settled = lane ? lane->settled : UINT64_MAX;
    return true;
}

bool record_queue_take(struct record_queue *queue, record_list *batch) {
    queue->batch_size = MIN(queue->batch_size + BATCH_STEP, LARGEST_BATCH);
    for (size_t size = 0; size < queue->batch_size;) {
        while (!record_merge_take(&queue->waiting, queue->settled, batch)) {
            if (size && input_is_live(queue->lanes.items[0].reader.input))
                return true;
            if (!refill(queue))
                return false;
        }
        size += VECTOR_LAST(*batch).record.body.rest.size + sizeof(struct timed_record);
    }
    return true;
}

void record_queue_release(struct record_queue *queue, record_list *batch) {
    for (size_t i = 0; i < batch->count; i++)
        block_release(&queue->pool, batch->items[i].block);
    batch->count = 0;
}

const struct record_reader *record_queue_damaged(const struct record_queue *queue) {
    for (size_t i = 0; i < queue->lanes.count; i++)
        if (queue->lanes.items[i].reader.damage)
            return &queue->lanes.items[i].reader;
    return NULL;
}
