#include "collapse/readers/pprof/re2.h"

#include <stdlib.h>
#include <wctype.h>

enum { MOST_STEPS = 4000, LONGEST_PATTERN = 64 << 10, DEEPEST_GROUP = 32, LARGEST_REPEAT = 1000 };

static const char BAD_SYNTAX[] = "a syntax error";
static const char TOO_LARGE[] = "too many parts";

/* Positions among the steps. */
struct group {
    size_t start;
    size_t
        branch; /* Of the one being read. The jump that ends the one before is just ahead of it. */
};

struct parser {
    struct span rest;
    step_list *steps;
    struct group groups[DEEPEST_GROUP + 1];
    size_t depth;
    const char *problem;
};

static bool eat(struct parser *parser, const char *text) {
    return span_eat(&parser->rest, span_of(text));
}

static char take(struct parser *parser) {
    if (!parser->rest.size) {
        parser->problem = BAD_SYNTAX;
        return '\0';
    }
    char c = parser->rest.data[0];
    parser->rest = span_skip(parser->rest, 1);
    if (!(c & 0x80))
        return c;
    parser->problem = "a character that is not ASCII";
    return '\0';
}

/* Takes \d, \s, \w or the opposite of one. */
static bool take_perl_class(struct parser *parser, struct character_set *set) {
    struct span rest = parser->rest;
    if (!span_eat(&rest, SPAN("\\")) || !rest.size || !span_find(SPAN("dswDSW"), rest.data[0]))
        return false;
    char kind = (char)(rest.data[0] | 0x20);
    for (int i = 0; i < CHARACTERS; i++) {
        char c = (char)i;
        bool is_in = kind == 's' ? span_find(SPAN(" \t\n\f\r"), c) != NULL
                                 : is_digit(c) || (kind == 'w' && (is_letter(c) || c == '_'));
        set->has[i] |= is_in == (kind == rest.data[0]);
    }
    parser->rest = span_skip(rest, 1);
    return true;
}

/* Takes what follows `[:`. */
static void take_named_class(struct parser *parser, struct character_set *set) {
    struct span name = span_head(span_cut(&parser->rest, ':'), 16);
    char *text = xstrndup(name.data, name.size);
    wctype_t type = span_all(name, is_letter) ? wctype(text) : 0;
    free(text);
    if (!type || !eat(parser, "]"))
        parser->problem = "a class such as [:word:] or [:^alpha:]";
    for (wint_t c = 0; type && c < OTHER_CHARACTER; c++)
        set->has[c] |= iswctype(c, type) != 0;
}

static char take_character(struct parser *parser) {
    static const char letters[] = "afnrtv", controls[] = "\a\f\n\r\t\v";
    if (!eat(parser, "\\"))
        return take(parser);
    char c = take(parser);
    const char *letter = span_find(span_of(letters), c);
    if (letter)
        return controls[letter - letters];
    if (is_letter(c) || is_digit(c))
        parser->problem = "an escape such as \\b, \\p, \\Q or \\x";
    return c;
}

/* Takes what follows `[`. */
static void take_brackets(struct parser *parser, struct character_set *set) {
    bool is_negated = eat(parser, "^");
    do {
        if (eat(parser, "[:")) {
            take_named_class(parser, set);
        } else if (!take_perl_class(parser, set)) {
            int first = (unsigned char)take_character(parser), last = first;
            if (!span_starts(parser->rest, SPAN("-]")) && eat(parser, "-"))
                last = (unsigned char)take_character(parser);
            if (last < first && !parser->problem)
                parser->problem = BAD_SYNTAX;
            while (first <= last)
                set->has[first++] = true;
        }
    } while (!parser->problem && !eat(parser, "]"));
    for (int c = 0; is_negated && c < CHARACTERS; c++)
        set->has[c] = !set->has[c];
}

static struct step take_atom(struct parser *parser) {
    struct step step = {.kind = STEP_CHARACTER};
    if (span_find(SPAN("*+?{"), parser->rest.data[0])) {
        parser->problem = "a repeat of nothing, or a { that is no repeat";
    } else if (eat(parser, "^")) {
        step.kind = STEP_AT_START;
    } else if (eat(parser, "$")) {
        step.kind = STEP_AT_END;
    } else if (eat(parser, ".")) {
        for (int c = 0; c < CHARACTERS; c++)
            step.set.has[c] = c != '\n';
    } else if (eat(parser, "[")) {
        take_brackets(parser, &step.set);
    } else if (!take_perl_class(parser, &step.set)) {
        step.set.has[(unsigned char)take_character(parser)] = true;
    }
    return step;
}

static bool to_count(struct span text, uint64_t *count) {
    return span_to_decimal(text, count) && *count <= LARGEST_REPEAT &&
           (text.size == 1 || text.data[0] != '0');
}

/* Takes `*`, `+`, `?` or a count in braces. *MOST is UINT64_MAX if there is no limit. */
static bool take_repeat(struct parser *parser, uint64_t *least, uint64_t *most) {
    *least = span_starts(parser->rest, SPAN("+"));
    *most = span_starts(parser->rest, SPAN("?")) ? 1 : UINT64_MAX;
    if (eat(parser, "*") || eat(parser, "+") || eat(parser, "?"))
        return true;
    struct span rest = parser->rest;
    if (!span_eat(&rest, SPAN("{")) || !span_find(rest, '}'))
        return false;
    struct span counts = span_cut(&rest, '}');
    bool is_range = span_find(counts, ',');
    if (!to_count(span_cut(&counts, ','), least) || (counts.size && !to_count(counts, most)))
        return false;
    *most = is_range ? *most : *least;
    parser->rest = rest;
    return true;
}

static void add_branching(step_list *steps, enum step_kind kind, int32_t distance) {
    *VECTOR_PUSH(*steps) = (struct step){.kind = kind, .distance = distance};
}

/* Removes and returns the steps from START on. */
static step_list cut_steps(step_list *steps, size_t start) {
    step_list piece = {0};
    for (size_t at = start; at < steps->count; at++)
        *VECTOR_PUSH(piece) = steps->items[at];
    steps->count = start;
    return piece;
}

static void add_steps(step_list *steps, const step_list *piece) {
    for (size_t at = 0; at < piece->count; at++)
        *VECTOR_PUSH(*steps) = piece->items[at];
}

/* Applies the repeat that comes next, if one does, to the steps from START on. */
static void repeat(struct parser *parser, size_t start) {
    step_list *steps = parser->steps;
    uint64_t least, most;
    if (!take_repeat(parser, &least, &most))
        return;
    /* A lazy repeat matches the same whole names. */
    eat(parser, "?");
    if (most < least)
        parser->problem = BAD_SYNTAX;
    step_list piece = cut_steps(steps, start);
    bool loops = most == UINT64_MAX;
    int32_t size = (int32_t)piece.count;
    uint64_t copies = loops ? MAX(least, 1) : most;
    for (uint64_t copy = 0; copy < copies && steps->count <= MOST_STEPS; copy++) {
        if (copy >= least)
            add_branching(steps, STEP_FORK, size + 1 + loops);
        add_steps(steps, &piece);
    }
    if (loops)
        add_branching(steps, STEP_FORK, -size);
    free(piece.items);
}

/* Points the jump that ends the branch before to the end of this one, where the next jump goes on.
 */
static void finish_branch(step_list *steps, const struct group *group) {
    if (group->branch > group->start)
        steps->items[group->branch - 1].distance = (int32_t)(steps->count - group->branch + 1);
}

static void start_next_branch(step_list *steps, struct group *group) {
    step_list branch = cut_steps(steps, group->branch);
    add_branching(steps, STEP_FORK, (int32_t)branch.count + 2);
    add_steps(steps, &branch);
    free(branch.items);
    finish_branch(steps, group);
    add_branching(steps, STEP_JUMP, 1);
    group->branch = steps->count;
}

static void parse_next(struct parser *parser) {
    step_list *steps = parser->steps;
    struct group *group = &parser->groups[parser->depth];
    if (eat(parser, "(")) {
        if (!eat(parser, "?:") && eat(parser, "?"))
            parser->problem = "flags or a named group";
        else if (parser->depth == DEEPEST_GROUP)
            parser->problem = "groups that are nested too deeply";
        else
            parser->groups[++parser->depth] =
                (struct group){.start = steps->count, .branch = steps->count};
    } else if (eat(parser, "|")) {
        start_next_branch(steps, group);
    } else if (!eat(parser, ")")) {
        *VECTOR_PUSH(*steps) = take_atom(parser);
        repeat(parser, steps->count - 1);
    } else if (parser->depth) {
        parser->depth--;
        finish_branch(steps, group);
        repeat(parser, group->start);
    } else {
        parser->problem = BAD_SYNTAX;
    }
}

const char *re2_compile(step_list *steps, struct span pattern) {
    struct parser parser = {.rest = pattern, .steps = steps};
    while (parser.rest.size && !parser.problem) {
        parse_next(&parser);
        if (steps->count > MOST_STEPS || pattern.size > LONGEST_PATTERN)
            return TOO_LARGE;
    }
    finish_branch(steps, &parser.groups[0]);
    return parser.depth && !parser.problem ? BAD_SYNTAX : parser.problem;
}
