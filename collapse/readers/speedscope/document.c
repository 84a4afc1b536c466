#include "collapse/readers/speedscope/document.h"

#include <math.h>
#include <stdlib.h>

#include "lib/profile/profile.h"

enum { MOST_PROFILES = 1000000 };

/* The parts of a frame stand together, and so do those of an event and of a profile. */
enum role {
    WHOLE_FILE = JSON_FIRST_ROLE,
    EXPORTER,
    FILE_NAME,
    SHARED,
    FRAMES,
    FRAME,
    FRAME_NAME,
    FRAME_FILE,
    FRAME_LINE,
    FRAME_COLUMN,
    PROFILES,
    PROFILE,
    PROFILE_NAME,
    PROFILE_UNIT,
    PROFILE_START,
    SAMPLES,
    STACK,
    STACK_FRAME,
    WEIGHTS,
    WEIGHT,
    EVENTS,
    EVENT,
    EVENT_TYPE,
    EVENT_AT,
    EVENT_FRAME,
};

static const struct json_rule rules[] = {
    {JSON_DOCUMENT, NULL, JSON_OBJECT, WHOLE_FILE},
    {WHOLE_FILE, "exporter", JSON_STRING, EXPORTER},
    {WHOLE_FILE, "name", JSON_STRING, FILE_NAME},
    {WHOLE_FILE, "shared", JSON_OBJECT, SHARED},
    {WHOLE_FILE, "profiles", JSON_ARRAY, PROFILES},
    {SHARED, "frames", JSON_ARRAY, FRAMES},
    {FRAMES, NULL, JSON_OBJECT, FRAME},
    {FRAME, "name", JSON_STRING, FRAME_NAME},
    {FRAME, "file", JSON_STRING, FRAME_FILE},
    {FRAME, "line", JSON_NUMBER, FRAME_LINE},
    {FRAME, "col", JSON_NUMBER, FRAME_COLUMN},
    {PROFILES, NULL, JSON_OBJECT, PROFILE},
    {PROFILE, "name", JSON_STRING, PROFILE_NAME},
    {PROFILE, "unit", JSON_STRING, PROFILE_UNIT},
    {PROFILE, "startValue", JSON_NUMBER, PROFILE_START},
    /* speedscope itself takes this one as a string too. */
    {PROFILE, "startValue", JSON_STRING, PROFILE_START},
    {PROFILE, "samples", JSON_ARRAY, SAMPLES},
    {PROFILE, "weights", JSON_ARRAY, WEIGHTS},
    {PROFILE, "events", JSON_ARRAY, EVENTS},
    {SAMPLES, NULL, JSON_ARRAY, STACK},
    {STACK, NULL, JSON_NUMBER, STACK_FRAME},
    {WEIGHTS, NULL, JSON_NUMBER, WEIGHT},
    {EVENTS, NULL, JSON_OBJECT, EVENT},
    {EVENT, "type", JSON_STRING, EVENT_TYPE},
    {EVENT, "at", JSON_NUMBER, EVENT_AT},
    {EVENT, "frame", JSON_NUMBER, EVENT_FRAME},
};

void speedscope_document_deinit(struct speedscope_document *document) {
    for (size_t i = 0; i < document->profiles.count; i++) {
        free(document->profiles.items[i].calls.items);
        free(document->profiles.items[i].values.items);
    }
    names_deinit(&document->texts);
    free(document->frames.items);
    free(document->profiles.items);
    call_tree_deinit(&document->tree);
    id_map_deinit(&document->call_keys);
    free(document->last_children.items);
    free(document->early_closes.items);
    id_map_deinit(&document->closing_frames);
    free(document->closes_waiting.items);
}

static uint32_t intern_call(struct speedscope_document *document, uint32_t parent, uint32_t frame) {
    uint32_t id = id_map_intern(&document->call_keys, (uint64_t)parent << 32 | frame);
    if (id == document->tree.calls.count) {
        uint32_t depth = parent == NO_ID ? 0 : document->tree.calls.items[parent].depth + 1;
        *VECTOR_PUSH(document->tree.calls) =
            (struct call){.parent = parent, .frame = frame, .depth = depth};
        *VECTOR_PUSH(document->last_children) = EMPTY_STACK;
    }
    return id;
}

/* Stacks mostly go the way that the last one went, which needs no look-up. */
static void enter(struct speedscope_document *document, uint32_t frame) {
    uint32_t parent = document->open_call, child = document->last_children.items[parent];
    if (child == EMPTY_STACK || document->tree.calls.items[child].frame != frame)
        child = intern_call(document, parent, frame);
    document->open_call = document->last_children.items[parent] = child;
}

static void take_frame_part(struct speedscope_document *document, int role, struct span text) {
    struct speedscope_frame *frame = &VECTOR_LAST(document->frames);
    if (role == FRAME_NAME || role == FRAME_FILE)
        *(role == FRAME_NAME ? &frame->name : &frame->file) = names_intern(&document->texts, text);
    else
        *(role == FRAME_LINE ? &frame->line : &frame->column) = json_index(text);
}

static void take_event_part(struct speedscope_event *event, int role, struct span text) {
    if (role == EVENT)
        *event = (struct speedscope_event){.at = NAN, .frame = NO_ID};
    else if (role == EVENT_TYPE)
        event->type = (char)(text.size == 1 ? text.data[0] : '\0');
    else if (role == EVENT_AT)
        event->at = json_number(text);
    else
        event->frame = json_index(text);
}

static struct error *take_profile_part(struct speedscope_document *document, int role,
                                       struct span text) {
    struct speedscope_profile *profile = &VECTOR_LAST(document->profiles);
    if (role == PROFILE_NAME) {
        profile->name = names_intern(&document->texts, text);
    } else if (role == PROFILE_UNIT) {
        profile->unit = unit_with_long_name(text);
        profile->has_unit = true;
        if (!profile->unit && !span_equal(text, SPAN("none")))
            profile->strange_unit = names_intern(&document->texts, text);
    } else if (role == PROFILE_START) {
        profile->start = json_number(text);
    } else if (role == STACK) {
        profile->has_samples = true;
        document->open_call = EMPTY_STACK;
    } else if (role == STACK_FRAME) {
        /* NO_ID would hide the frame, so a bad number becomes one that no frame has. */
        uint32_t frame = json_index(text);
        enter(document, MIN(frame, NO_ID - 1));
    } else if (role == WEIGHT) {
        profile->has_samples = true;
        *VECTOR_PUSH(profile->values) = json_number(text);
        document->entries++;
    }
    if (profile->has_samples && profile->has_events)
        return error_create("a profile has both samples and events; export it again");
    return NULL;
}

static struct error *take(void *context, int role, struct span text) {
    struct speedscope_document *document = context;
    if (role == EXPORTER) {
        document->is_own = span_equal(text, SPAN(SPEEDSCOPE_EXPORTER));
    } else if (role == FILE_NAME) {
        document->name = names_intern(&document->texts, text) + 1;
    } else if (role == FRAME) {
        *VECTOR_PUSH(document->frames) =
            (struct speedscope_frame){.name = NO_ID, .file = NO_ID, .line = NO_ID, .column = NO_ID};
    } else if (role >= FRAME_NAME && role <= FRAME_COLUMN) {
        take_frame_part(document, role, text);
    } else if (role == PROFILE) {
        *VECTOR_PUSH(document->profiles) =
            (struct speedscope_profile){.name = NO_ID, .strange_unit = NO_ID};
        document->open_call = EMPTY_STACK;
        if (document->profiles.count > MOST_PROFILES)
            return error_create("the file has more than the limit of a million profiles");
    } else if (role > PROFILE) {
        VECTOR_LAST(document->profiles).has_events |= role == EVENT;
        if (role >= EVENT)
            take_event_part(&document->event, role, text);
        TRY(take_profile_part(document, role, text));
    }
    if (document->tree.calls.items[document->open_call].depth > MAX_FRAMES)
        return profile_depth_error();
    return call_tree_check_size(&document->tree, MAX(document->entries, document->frames.count));
}

static uint32_t *closes_waiting_for(struct speedscope_document *document, uint32_t frame) {
    return ID_MAP_ITEM(&document->closing_frames, document->closes_waiting, frame);
}

/* Closes the top frame if an earlier event of this instant was to. */
static bool close_waiting_top(struct speedscope_document *document) {
    const struct call *open = &document->tree.calls.items[document->open_call];
    if (!document->waiting || !*closes_waiting_for(document, open->frame))
        return false;
    --*closes_waiting_for(document, open->frame);
    document->waiting--;
    document->open_call = open->parent;
    return true;
}

/* The frames that are still to close may lie under some that opened at the same instant. */
static void end_instant(struct speedscope_document *document) {
    id_list lifted = {0};
    while (document->waiting && document->open_call != EMPTY_STACK) {
        if (close_waiting_top(document))
            continue;
        if (lifted.count == document->opened)
            break;
        const struct call *open = &document->tree.calls.items[document->open_call];
        *VECTOR_PUSH(lifted) = open->frame;
        document->open_call = open->parent;
    }
    while (lifted.count)
        enter(document, lifted.items[--lifted.count]);
    free(lifted.items);
    if (document->early_closes.count)
        VECTOR_LAST(VECTOR_LAST(document->profiles).calls) = document->open_call;
    while (document->early_closes.count)
        *closes_waiting_for(document,
                            document->early_closes.items[--document->early_closes.count]) = 0;
    document->bad_events += document->waiting;
    document->waiting = document->opened = 0;
}

static void follow_event(struct speedscope_document *document, struct speedscope_event event) {
    const struct call *open = &document->tree.calls.items[document->open_call];
    if (event.type == 'O') {
        enter(document, event.frame);
        document->opened++;
    } else if (open->frame == event.frame) {
        document->open_call = open->parent;
        while (close_waiting_top(document))
            continue;
    } else {
        *VECTOR_PUSH(document->early_closes) = event.frame;
        ++*closes_waiting_for(document, event.frame);
        document->waiting++;
        document->entries++;
    }
}

/* An event that cannot be followed leaves the stack as it is. */
static void close_event(struct speedscope_document *document) {
    struct speedscope_profile *profile = &VECTOR_LAST(document->profiles);
    struct speedscope_event event = document->event;
    if (!isfinite(event.at) || event.frame == NO_ID || (event.type != 'O' && event.type != 'C')) {
        document->bad_events++;
        return;
    }
    if (profile->values.count && event.at < VECTOR_LAST(profile->values)) {
        document->bad_events++;
        event.at = VECTOR_LAST(profile->values);
    }
    if (profile->values.count && event.at > VECTOR_LAST(profile->values))
        end_instant(document);
    follow_event(document, event);
    /* Of several events at one time, only the last leaves a stack that lasts. */
    if (!profile->values.count || event.at > VECTOR_LAST(profile->values)) {
        *VECTOR_PUSH(profile->values) = event.at;
        *VECTOR_PUSH(profile->calls) = EMPTY_STACK;
        document->entries += 2;
    }
    VECTOR_LAST(profile->calls) = document->open_call;
}

static void close_role(void *context, int role) {
    struct speedscope_document *document = context;
    if (role == FRAMES) {
        document->has_all_frames = true;
    } else if (role == EVENTS) {
        end_instant(document);
    } else if (role == PROFILE) {
        VECTOR_LAST(document->profiles).is_whole = true;
    } else if (role == EVENT) {
        close_event(document);
    } else if (role == STACK) {
        *VECTOR_PUSH(VECTOR_LAST(document->profiles).calls) = document->open_call;
        document->entries++;
    }
}

static const struct json_format format = {
    .rules = rules, .rule_count = ARRAY_SIZE(rules), .take = take, .close = close_role};

struct error *speedscope_document_read(struct speedscope_document *document, struct input *input) {
    intern_call(document, NO_ID, NO_ID);
    return json_read(input, &format, document, &document->stop);
}

bool speedscope_document_recognise(struct span start) {
    return json_survey(start, &format) &
           (JSON_BIT(FRAMES) | JSON_BIT(STACK_FRAME) | JSON_BIT(WEIGHT) | JSON_BIT(EVENT_AT));
}
