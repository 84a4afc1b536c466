#include "collapse/readers/pprof/message.h"

#include <stdlib.h>

static const size_t LARGEST_MESSAGE = (size_t)2 << 30;

void pprof_message_deinit(struct pprof_message *message) {
    buffer_deinit(&message->bytes);
    free(message->comments.items);
    for (size_t i = 0; i < ARRAY_SIZE(message->lists); i++) {
        free(message->lists[i].parts.items);
        id_map_deinit(&message->lists[i].ids);
    }
}

static bool has_right_type(const struct protobuf_field *field) {
    bool nested = field->number <= PROFILE_STRING || field->number == PROFILE_PERIOD_TYPE;
    return field->number == PROFILE_COMMENT ||
           field->type == (nested ? PROTOBUF_BYTES : PROTOBUF_VARINT);
}

/* There is no magic number, so the first few fields must be ones that a profile has. */
bool pprof_message_recognise(struct span start) {
    struct protobuf_field field;
    uint64_t numbers[PROTOBUF_MOST_NUMBERS];
    int messages = 0;
    for (int fields = 0; fields < 8 && protobuf_next(&start, &field); fields++) {
        if (field.number > PROFILE_LAST_FIELD || !has_right_type(&field))
            return false;
        bool nested = field.type == PROTOBUF_BYTES && field.number != PROFILE_STRING &&
                      field.number != PROFILE_COMMENT;
        if (nested && !protobuf_numbers(field.bytes, numbers))
            return false;
        /* A nested message starts with field 1 or 2, whose key is a control character. */
        messages +=
            nested && field.bytes.size && field.bytes.data[0] < 0x13 && field.bytes.data[0] > 0;
        messages += field.number == PROFILE_STRING && !field.bytes.size;
    }
    return messages > 0;
}

static struct error *size_error(void) {
    return error_create("the pprof message is larger than the limit of 2 GiB");
}

static bool add_part(struct pprof_message *message, const struct protobuf_field *field) {
    struct part_list *list = &message->lists[field->number];
    uint64_t numbers[PROTOBUF_MOST_NUMBERS];
    if (field->number >= PROFILE_MAPPING && field->number <= PROFILE_FUNCTION &&
        (!protobuf_numbers(field->bytes, numbers) ||
         id_map_intern(&list->ids, numbers[1]) != list->parts.count))
        return false;
    *VECTOR_PUSH(list->parts) = field->bytes;
    return true;
}

struct error *pprof_message_read(struct pprof_message *message, struct input *input) {
    /* What is known to be too large is refused before it fills the memory. */
    struct span rest = input_peek(input, 1 << 16);
    struct protobuf_field field;
    while (protobuf_next(&rest, &field))
        continue;
    if ((field.type == PROTOBUF_BYTES && field.value > LARGEST_MESSAGE) ||
        input_size(input) > LARGEST_MESSAGE ||
        !input_read_all(input, &message->bytes, LARGEST_MESSAGE))
        return size_error();
    bool valid = true;
    for (rest = buffer_span(&message->bytes); valid && protobuf_next(&rest, &field);) {
        if (field.number <= PROFILE_STRING)
            valid = field.type == PROTOBUF_BYTES && add_part(message, &field);
        else if (field.number == PROFILE_DEFAULT_TYPE)
            message->default_type = field.value;
        else if (field.number == PROFILE_DROP_FRAMES)
            message->drop_frames = field.value;
        else if (field.number == PROFILE_KEEP_FRAMES)
            message->keep_frames = field.value;
        else if (field.number == PROFILE_TIME)
            message->time = field.value;
        else if (field.number == PROFILE_DURATION)
            message->duration = field.value;
        else if (field.number == PROFILE_COMMENT)
            valid = protobuf_append_numbers(&field, &message->comments);
    }
    if (!valid || rest.size || !message->lists[PROFILE_SAMPLE_TYPE].parts.count)
        return error_create("offset %zu: the pprof profile is cut off or damaged, and its names "
                            "come last; fetch it again",
                            message->bytes.size - rest.size);
    message->is_own = message->comments.count &&
                      span_equal(pprof_string(message, message->comments.items[0]), PPROF_OWN_MARK);
    return NULL;
}

struct span pprof_string(struct pprof_message *message, uint64_t index) {
    const struct part_list *strings = &message->lists[PROFILE_STRING];
    message->dangling |= index >= strings->parts.count;
    return index < strings->parts.count ? strings->parts.items[index] : SPAN("");
}

struct span pprof_part(struct pprof_message *message, int field, uint64_t id) {
    uint32_t at = part_list_find(&message->lists[field], id);
    message->dangling |= at == NO_ID;
    return at == NO_ID ? SPAN("") : message->lists[field].parts.items[at];
}
