#include "collapse/heap/heap.h"
#include "collapse/heap/state.h"

void heap_take_as_peak(struct heap *heap) {
    bool wants_peak = heap->plan == MARK_PEAK ||
                      (heap->plan == MARK_IS_SET && heap->needs->at.kind <= MOMENT_PEAK);
    if (!wants_peak || heap->needs->ranges)
        return;
    heap_mark(heap);
    heap->plan = MARK_IS_SET;
}
