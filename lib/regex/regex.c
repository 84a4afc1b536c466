/*
 * PCRE2 backtracks, takes the first match and not the longest, and limits work only for one start
 * in one text. Callouts, which it makes at marked points of a pattern, mend all three. They count
 * the work, turn back a search that comes to a point at the same offset twice, and reject each
 * match so that a longer one is tried.
 */
#include "lib/regex/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <stdlib.h>

#include "lib/regex/syntax.h"

/* A step is a callout, of about 10 ns. Most patterns take under two for each byte. */
enum { FIRST_STEPS = 50 * 1000 * 1000, STEPS_PER_BYTE = 32, BYTES_PER_STEP = 16 };
enum { FIRST_STACK = 1 << 20, STACK_GROWTH = 32, LARGEST_STACK = 1 << 30 };

enum { GO_ON = 0, TURN_BACK = 1 };

struct regex {
    char *label;
    pcre2_code *code;
    pcre2_match_data *data;
    pcre2_match_context *context;
    pcre2_jit_stack *stack;
    size_t stack_size;
    size_t points;
    int64_t steps_left;

    /* The search in progress. */
    size_t from, last_offset;
    struct buffer visited; /* A bit for each offset and point. */
    struct span *longest;  /* NULL if any match will do. */
};

/* Records this visit to a point, and says whether there was one before. */
static bool was_visited(struct regex *regex, size_t point, size_t offset) {
    struct buffer *visited = &regex->visited;
    size_t bit = (offset - regex->from) * regex->points + point - 1;
    if (bit / 8 >= visited->size) {
        size_t extra = bit / 8 + 64 - visited->size;
        memset(buffer_reserve(visited, extra), 0, extra);
        visited->size += extra;
    }
    uint8_t *byte = (uint8_t *)visited->data + bit / 8, before = *byte;
    *byte |= (uint8_t)(1U << bit % 8);
    return *byte == before;
}

static void keep_if_longer(struct span *groups, const pcre2_callout_block *at) {
    const char *text = (const char *)at->subject;
    if (groups[0].data && span_end(groups[0]) >= text + at->current_position)
        return;
    groups[0] = span_between(text + at->start_match, text + at->current_position);
    for (size_t i = 1; i < REGEX_GROUPS; i++) {
        groups[i] = (struct span){0};
        if (i < at->capture_top && at->offset_vector[2 * i] != PCRE2_UNSET)
            groups[i] =
                span_between(text + at->offset_vector[2 * i], text + at->offset_vector[2 * i + 1]);
    }
}

static int on_callout(pcre2_callout_block *at, void *context) {
    struct regex *regex = context;
    size_t offset = at->current_position;
    regex->steps_left -= 1 + labs((long)offset - (long)regex->last_offset) / BYTES_PER_STEP;
    regex->last_offset = offset;
    if (regex->steps_left < 0)
        return PCRE2_ERROR_MATCHLIMIT;
    struct span *longest = regex->longest;
    if (longest && longest->data && longest->data != (const char *)at->subject + at->start_match)
        return PCRE2_ERROR_NOMATCH;
    if (at->callout_number != END_OF_PATTERN) {
        bool is_remembered = regex->points && at->callout_number != ONLY_COUNT;
        return is_remembered && was_visited(regex, at->callout_number, offset) ? TURN_BACK : GO_ON;
    }
    if (longest)
        keep_if_longer(longest, at);
    return longest && offset < at->subject_length ? TURN_BACK : GO_ON;
}

static struct error *compile(struct regex *regex, const struct pcre_pattern *pattern, bool is_re2) {
    int status = PCRE2_ERROR_PATTERN_TOO_LARGE;
    size_t offset;
    uint32_t options =
        PCRE2_DOLLAR_ENDONLY | PCRE2_NO_AUTO_POSSESS | (is_re2 ? PCRE2_UTF : PCRE2_DOTALL);
    if (!pattern->problem && !pattern->is_too_large)
        regex->code = MEMORY_CHECKED(pcre2_compile(
            (PCRE2_SPTR)pattern->text.data, pattern->text.size, options, &status, &offset, NULL));
    if (regex->code)
        return NULL;
    if (!pattern->problem && status == PCRE2_ERROR_PATTERN_TOO_LARGE)
        return error_create("%s is too large; shorten it, or lower its counts in { }",
                            regex->label);
    PCRE2_UCHAR cause[128];
    pcre2_get_error_message(status, cause, sizeof cause);
    return error_create("%s is not an %s regular expression: %s", regex->label,
                        is_re2 ? "RE2" : "extended",
                        pattern->problem ? pattern->problem : (char *)cause);
}

static void prepare(struct regex *regex) {
    /* Where machine code cannot be made, PCRE2 interprets the pattern. */
    pcre2_jit_compile(regex->code, PCRE2_JIT_COMPLETE);
    regex->data = pcre2_match_data_create(1, NULL);
    regex->context = pcre2_match_context_create(NULL);
    if (!regex->data || !regex->context)
        out_of_memory();
    pcre2_set_callout(regex->context, on_callout, regex);
    pcre2_set_match_limit(regex->context, UINT32_MAX);
    pcre2_set_heap_limit(regex->context, LARGEST_STACK >> 10);
}

struct error *regex_create(struct regex **regex, struct span pattern, enum regex_syntax syntax,
                           const char *label) {
    struct pcre_pattern translated = syntax_translate(pattern, syntax == REGEX_RE2);
    *regex = xmalloc(sizeof **regex);
    **regex = (struct regex){
        .label = xasprintf("%s", label), .points = translated.points, .steps_left = FIRST_STEPS};
    struct error *error = compile(*regex, &translated, syntax == REGEX_RE2);
    buffer_deinit(&translated.text);
    if (error) {
        regex_destroy(*regex);
        *regex = NULL;
        return error;
    }
    prepare(*regex);
    return NULL;
}

void regex_destroy(struct regex *regex) {
    if (!regex)
        return;
    pcre2_code_free(regex->code);
    pcre2_match_data_free(regex->data);
    pcre2_match_context_free(regex->context);
    pcre2_jit_stack_free(regex->stack);
    buffer_deinit(&regex->visited);
    free(regex->label);
    free(regex);
}

size_t regex_group_count(const struct regex *regex) {
    uint32_t count = 0;
    pcre2_pattern_info(regex->code, PCRE2_INFO_CAPTURECOUNT, &count);
    return count;
}

static bool grow_stack(struct regex *regex) {
    if (regex->stack_size == LARGEST_STACK)
        return false;
    regex->stack_size = regex->stack ? regex->stack_size * STACK_GROWTH : FIRST_STACK;
    pcre2_jit_stack_free(regex->stack);
    regex->stack = pcre2_jit_stack_create(FIRST_STACK, regex->stack_size, NULL);
    if (!regex->stack)
        out_of_memory();
    pcre2_jit_stack_assign(regex->context, NULL, regex->stack);
    return true;
}

static struct error *search(struct regex *regex, struct span text, size_t from,
                            struct span *longest, bool *matches) {
    int status;
    regex->steps_left += from ? 0 : STEPS_PER_BYTE * (int64_t)(text.size + 1);
    regex->longest = longest;
    do {
        regex->from = regex->last_offset = from;
        regex->visited.size = 0;
        status = pcre2_match(regex->code, (PCRE2_SPTR)(text.data ? text.data : ""), text.size, from,
                             0, regex->data, regex->context);
    } while (status == PCRE2_ERROR_JIT_STACKLIMIT && grow_stack(regex));
    if (status == PCRE2_ERROR_NOMEMORY)
        out_of_memory();
    *matches = status >= 0;
    if (status >= 0 || status == PCRE2_ERROR_NOMATCH)
        return NULL;
    return error_create("%s takes too much work to match; write it with fewer repeats inside "
                        "repeats, or with no back reference",
                        regex->label);
}

struct error *regex_test(struct regex *regex, struct span text, bool *matches) {
    return search(regex, text, 0, NULL, matches);
}

struct error *regex_find(struct regex *regex, struct span text, size_t from,
                         struct span groups[REGEX_GROUPS]) {
    bool reaches_end;
    groups[0] = (struct span){0};
    return search(regex, text, from, groups, &reaches_end);
}
