#include "record/call_graph.h"

/* The kernel takes a multiple of 8 that fits into 16 bits. */
enum { DEFAULT_STACK_BYTES = 8192, MOST_STACK_BYTES = 65528 };

/* The bits follow the kernel's numbering in <asm/perf_regs.h>. */
#if defined(__x86_64__)
/* All general registers. The kernel refuses to sample ds, es, fs and gs, which are bits 12 to 15.
 */
static const uint64_t DWARF_REGISTERS = 0xff0fff, FRAME_POINTER_REGISTERS = 0;
#elif defined(__aarch64__)
/* x0 to x30, sp and pc. A function with no frame record has its caller only in x30. */
static const uint64_t DWARF_REGISTERS = 0x1ffffffff, FRAME_POINTER_REGISTERS = 1 << 30;
#else
static const uint64_t DWARF_REGISTERS = 0, FRAME_POINTER_REGISTERS = 0;
#endif

const char *call_graph_name(size_t position) {
    return (const char *[]){"fp", "dwarf", NULL}[position];
}

struct error *call_graph_parse(const char *text, struct call_graph *graph) {
    struct span rest = span_of(text);
    *graph = (struct call_graph){0};
    if (span_equal(rest, SPAN("fp")))
        return NULL;
    uint64_t bytes = DEFAULT_STACK_BYTES;
    if (!span_equal(rest, SPAN("dwarf")) &&
        !(span_eat(&rest, SPAN("dwarf,")) && span_to_decimal(rest, &bytes) && bytes &&
          bytes <= MOST_STACK_BYTES))
        return error_create(
            "--call-graph takes fp, dwarf, or dwarf,BYTES with 1 to %d bytes, not '%s'",
            MOST_STACK_BYTES, text);
    if (!DWARF_REGISTERS)
        return error_create("--call-graph dwarf works only on x86-64 and arm64; use fp");
    graph->stack_bytes = (uint32_t)(bytes + 7) / 8 * 8;
    return NULL;
}

void call_graph_configure(struct call_graph graph, struct perf_event_attr *attr) {
    attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
    attr->sample_regs_user = graph.stack_bytes ? DWARF_REGISTERS : FRAME_POINTER_REGISTERS;
    if (attr->sample_regs_user)
        attr->sample_type |= PERF_SAMPLE_REGS_USER;
    if (!graph.stack_bytes)
        return;
    attr->sample_type |= PERF_SAMPLE_STACK_USER;
    attr->sample_stack_user = graph.stack_bytes;
    attr->exclude_callchain_user = 1;
    /* perf's unwinder reads a file's unwind tables through the maps that are not executable. */
    attr->mmap_data = attr->mmap;
}
