/* The keys of a V8 profile, for the table of any JSON that holds one. document.h has the roles. */
#pragma once

/* clang-format off */
#define V8_FUNCTION_RULES(within, line, column)                                 \
    {within, "functionName", JSON_STRING, V8_NAME},                             \
    {within, "url", JSON_STRING, V8_URL},                                       \
    {within, "scriptId", JSON_STRING, V8_SCRIPT},                               \
    {within, "scriptId", JSON_NUMBER, V8_SCRIPT},                               \
    {within, "lineNumber", JSON_NUMBER, line},                                  \
    {within, "columnNumber", JSON_NUMBER, column}

#define V8_NODE_RULES(within)                                                   \
    {within, "id", JSON_NUMBER, V8_ID},                                         \
    {within, "callFrame", JSON_OBJECT, V8_CALL_FRAME},                          \
    {within, "hitCount", JSON_NUMBER, V8_HIT_COUNT},                            \
    {within, "selfSize", JSON_NUMBER, V8_SELF_SIZE},                            \
    {within, "children", JSON_ARRAY, V8_CHILDREN},                              \
    {within, "parent", JSON_NUMBER, V8_PARENT},                                 \
    {within, "positionTicks", JSON_ARRAY, V8_POSITIONS},                        \
    V8_FUNCTION_RULES(within, V8_LEGACY_LINE, V8_LEGACY_COLUMN)
/* Those for what is within a V8_PROFILE. */
#define V8_RULES                                                                \
    {V8_PROFILE, "nodes", JSON_ARRAY, V8_NODES},                                \
    {V8_PROFILE, "head", JSON_OBJECT, V8_HEAD},                                 \
    {V8_PROFILE, "samples", JSON_ARRAY, V8_SAMPLES},                            \
    {V8_PROFILE, "timeDeltas", JSON_ARRAY, V8_DELTAS},                          \
    {V8_PROFILE, "timestamps", JSON_ARRAY, V8_TIMESTAMPS},                      \
    {V8_PROFILE, "startTime", JSON_NUMBER, V8_START},                           \
    {V8_PROFILE, "endTime", JSON_NUMBER, V8_END},                               \
    /* The inspector's answer to Profiler.stop is often saved as it is. */      \
    {V8_PROFILE, "profile", JSON_OBJECT, V8_PROFILE},                           \
    {V8_NODES, NULL, JSON_OBJECT, V8_NODE},                                     \
    V8_NODE_RULES(V8_HEAD),                                                     \
    V8_NODE_RULES(V8_NODE),                                                     \
    V8_FUNCTION_RULES(V8_CALL_FRAME, V8_LINE, V8_COLUMN),                       \
    {V8_CHILDREN, NULL, JSON_NUMBER, V8_CHILD_ID},                              \
    {V8_CHILDREN, NULL, JSON_OBJECT, V8_NODE},                                  \
    {V8_POSITIONS, NULL, JSON_OBJECT, V8_POSITION},                             \
    {V8_POSITION, "line", JSON_NUMBER, V8_POSITION_LINE},                       \
    {V8_POSITION, "ticks", JSON_NUMBER, V8_POSITION_TICKS},                     \
    {V8_SAMPLES, NULL, JSON_NUMBER, V8_SAMPLE},                                 \
    {V8_SAMPLES, NULL, JSON_OBJECT, V8_ALLOCATION},                             \
    {V8_ALLOCATION, "size", JSON_NUMBER, V8_ALLOCATION_SIZE},                   \
    {V8_ALLOCATION, "nodeId", JSON_NUMBER, V8_ALLOCATION_NODE},                 \
    {V8_ALLOCATION, "ordinal", JSON_NUMBER, V8_ALLOCATION_ORDINAL},             \
    {V8_DELTAS, NULL, JSON_NUMBER, V8_DELTA},                                   \
    {V8_TIMESTAMPS, NULL, JSON_NUMBER, V8_TIMESTAMP}
/* clang-format on */
