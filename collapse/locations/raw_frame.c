#include "collapse/locations/raw_frame.h"

#include "lib/frames/spelling.h"

enum { HAS_LINE = 1, SHOWS_FOLDER = 2, INLINED = 4, HAS_PID = 8, HAS_TID = 16, HAS_PLACE = 32 };

/* The start of a packed frame. Any place, the function or command, the module and the file follow.
 */
struct packed_frame {
    uint64_t address;
    uint32_t line;
    int32_t pid;
    int32_t tid;
    uint32_t function_size;
    uint32_t module_size;
    uint8_t kind;
    uint8_t space;
    uint16_t flags;
};

_Static_assert(sizeof(struct packed_frame) == 32, "padding would make equal frames differ");

bool raw_frame_has_name(const struct raw_frame *frame) {
    struct span name = frame->function;
    spelling_cut_tag(&name);
    for (size_t i = 0; i < name.size; i++)
        if (is_letter(name.data[i]) || is_digit(name.data[i]) || (name.data[i] & 0x80))
            return !span_equal(name, SPAN("[unknown]"));
    return false;
}

void raw_frames_deinit(struct raw_frames *table) {
    names_deinit(&table->packed);
    buffer_deinit(&table->scratch);
}

uint32_t raw_frames_intern(struct raw_frames *table, const struct raw_frame *frame) {
    const struct frame_detail *detail = &table->detail;
    struct span function = frame->kind == RAW_TASK ? frame->task.comm : frame->function;
    bool has_file = detail->lines || (detail->scripts && !frame->module.size);
    bool has_line = has_file && frame->has_line;
    bool has_pid = detail->pids && frame->task.has_pid;
    bool has_tid = detail->tids && frame->task.has_tid;
    struct packed_frame packed = {
        .address = detail->addresses && !raw_frame_has_name(frame) ? frame->address : 0,
        .line = has_line && detail->lines ? frame->line : 0,
        .pid = has_pid ? frame->task.pid : 0,
        .tid = has_tid ? frame->task.tid : 0,
        .function_size = (uint32_t)function.size,
        .module_size = (uint32_t)frame->module.size,
        .kind = (uint8_t)frame->kind,
        .space = (uint8_t)frame->space,
        .flags = (uint16_t)(has_line * HAS_LINE | frame->shows_folder * SHOWS_FOLDER |
                            frame->inlined * INLINED | has_pid * HAS_PID | has_tid * HAS_TID |
                            (frame->place.unit ? HAS_PLACE : 0)),
    };
    struct buffer *bytes = &table->scratch;
    bytes->size = 0;
    buffer_add(bytes, (struct span){(const char *)&packed, sizeof packed});
    if (frame->place.unit)
        buffer_add(bytes, (struct span){(const char *)&frame->place, sizeof frame->place});
    buffer_add(bytes, function);
    buffer_add(bytes, frame->module);
    if (has_file)
        buffer_add(bytes, frame->file);
    return names_intern(&table->packed, buffer_span(bytes));
}

struct raw_frame raw_frames_get(const struct raw_frames *table, uint32_t id) {
    struct packed_frame packed;
    struct span bytes = names_get(&table->packed, id), texts = span_skip(bytes, sizeof packed);
    memcpy(&packed, bytes.data, sizeof packed);
    struct code_place place = {0};
    if (packed.flags & HAS_PLACE) {
        memcpy(&place, texts.data, sizeof place);
        texts = span_skip(texts, sizeof place);
    }
    struct span function = span_head(texts, packed.function_size);
    struct span module = span_head(span_skip(texts, function.size), packed.module_size);
    if (packed.kind == RAW_TASK)
        return raw_frame_of_task(&(struct task){.comm = function,
                                                .pid = packed.pid,
                                                .tid = packed.tid,
                                                .has_pid = packed.flags & HAS_PID,
                                                .has_tid = packed.flags & HAS_TID});
    return (struct raw_frame){
        .kind = (enum raw_kind)packed.kind,
        .function = function,
        .module = module,
        .file = span_between(span_end(module), span_end(texts)),
        .line = packed.line,
        .has_line = packed.flags & HAS_LINE,
        .shows_folder = packed.flags & SHOWS_FOLDER,
        .inlined = packed.flags & INLINED,
        .space = (enum space)packed.space,
        .address = packed.address,
        .place = place,
    };
}
