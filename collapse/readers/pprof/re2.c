#include "collapse/readers/pprof/re2.h"

#include <stdlib.h>
#include <wctype.h>

#include "lib/base/utf8.h"

/* regcomp writes repeats out, and its time grows with the square of the result. */
enum { MOST_ATOMS = 4000, DEEPEST_GROUP = 32, LARGEST_REPEAT = 1000 };

/*
 * RE2 matches characters and POSIX here matches bytes. So in a name one byte stands for each
 * character that no pattern can spell. A second is in no name, and pads bracket expressions.
 */
enum { OTHER_CHARACTER = 1, NO_CHARACTER = 2, CHARACTERS = 128 };

static const char BAD_SYNTAX[] = "a syntax error";
static const char TOO_LARGE[] = "too many parts";

struct set {
    bool has[CHARACTERS];
};

/* What is known of a piece of the pattern. */
struct piece {
    size_t atoms;
    bool may_be_empty;
};

struct group {
    struct piece whole;     /* Its atoms so far, and whether a finished branch may be empty. */
    bool branch_has_length; /* The branch being read cannot be empty. */
};

struct translator {
    struct span rest;
    struct buffer out;
    struct group groups[DEEPEST_GROUP + 1];
    size_t depth;
    const char *problem;
};

static bool eat(struct translator *translator, const char *text) {
    return span_eat(&translator->rest, span_of(text));
}

static char take(struct translator *translator) {
    if (!translator->rest.size) {
        translator->problem = BAD_SYNTAX;
        return OTHER_CHARACTER;
    }
    char c = translator->rest.data[0];
    translator->rest = span_skip(translator->rest, 1);
    if (!(c & 0x80) && c > NO_CHARACTER)
        return c;
    translator->problem = "a character that is not printable ASCII";
    return OTHER_CHARACTER;
}

/* Takes \d, \s, \w or the opposite of one. */
static bool take_perl_class(struct translator *translator, struct set *set) {
    struct span rest = translator->rest;
    if (!span_eat(&rest, SPAN("\\")) || !rest.size || !span_find(SPAN("dswDSW"), rest.data[0]))
        return false;
    char kind = (char)(rest.data[0] | 0x20);
    for (int i = 0; i < CHARACTERS; i++) {
        char c = (char)i;
        bool is_in = kind == 's' ? span_find(SPAN(" \t\n\f\r"), c) != NULL
                                 : is_digit(c) || (kind == 'w' && (is_letter(c) || c == '_'));
        set->has[i] |= is_in == (kind == rest.data[0]);
    }
    translator->rest = span_skip(rest, 1);
    return true;
}

/* Takes what follows `[:`. */
static void take_named_class(struct translator *translator, struct set *set) {
    struct span name = span_head(span_cut(&translator->rest, ':'), 16);
    char *text = xstrndup(name.data, name.size);
    wctype_t type = span_all(name, is_letter) && strcmp(text, "cntrl") != 0 ? wctype(text) : 0;
    free(text);
    if (!type || !eat(translator, "]"))
        translator->problem = "a class such as [:word:] or [:^alpha:]";
    for (wint_t c = 0; type && c < CHARACTERS; c++)
        set->has[c] |= iswctype(c, type) != 0;
}

static char take_character(struct translator *translator) {
    static const char letters[] = "afnrtv", controls[] = "\a\f\n\r\t\v";
    if (!eat(translator, "\\"))
        return take(translator);
    char c = take(translator);
    const char *letter = strchr(letters, c);
    if (letter)
        return controls[letter - letters];
    if (is_letter(c) || is_digit(c))
        translator->problem = "an escape such as \\b, \\p, \\Q or \\x";
    return c;
}

/* Takes what follows `[`. */
static void take_brackets(struct translator *translator, struct set *set) {
    bool is_negated = eat(translator, "^");
    do {
        if (eat(translator, "[:")) {
            take_named_class(translator, set);
        } else if (!take_perl_class(translator, set)) {
            int first = (unsigned char)take_character(translator), last = first;
            if (!span_starts(translator->rest, SPAN("-]")) && eat(translator, "-"))
                last = (unsigned char)take_character(translator);
            if (last < first && !translator->problem)
                translator->problem = BAD_SYNTAX;
            while (first <= last)
                set->has[first++] = true;
        }
    } while (!translator->problem && !eat(translator, "]"));
    for (int c = 0; is_negated && c < CHARACTERS; c++)
        set->has[c] = !set->has[c];
}

/* In POSIX brackets `]` must come first, `-` last, and `^` anywhere but first. */
static void add_set(struct buffer *out, const struct set *set) {
    buffer_add_string(out, set->has[']'] ? "[]" : "[");
    buffer_add_char(out, NO_CHARACTER);
    for (int c = OTHER_CHARACTER; c < CHARACTERS; c++)
        if (set->has[c] && c != ']' && c != '-')
            buffer_add_char(out, (char)c);
    buffer_add_string(out, set->has['-'] ? "-]" : "]");
}

static void translate_atom(struct translator *translator) {
    struct set set = {0};
    if (span_find(SPAN("*+?{"), translator->rest.data[0])) {
        translator->problem = "a repeat of nothing, or a { that is no repeat";
    } else if (eat(translator, ".")) {
        for (int c = 0; c < CHARACTERS; c++)
            set.has[c] = c != '\n';
    } else if (eat(translator, "[")) {
        take_brackets(translator, &set);
    } else if (!take_perl_class(translator, &set)) {
        set.has[(unsigned char)take_character(translator)] = true;
    }
    add_set(&translator->out, &set);
}

static bool to_count(struct span text, uint64_t *count) {
    return span_to_decimal(text, count) && *count <= LARGEST_REPEAT &&
           (text.size == 1 || text.data[0] != '0');
}

/* Takes `*`, `+`, `?` or a count in braces. *MOST is UINT64_MAX if there is no limit. */
static bool take_repeat(struct translator *translator, uint64_t *least, uint64_t *most) {
    *least = span_starts(translator->rest, SPAN("+"));
    *most = span_starts(translator->rest, SPAN("?")) ? 1 : UINT64_MAX;
    if (eat(translator, "*") || eat(translator, "+") || eat(translator, "?"))
        return true;
    struct span rest = translator->rest;
    if (!span_eat(&rest, SPAN("{")) || !span_find(rest, '}'))
        return false;
    struct span counts = span_cut(&rest, '}');
    bool is_range = span_find(counts, ',');
    if (!to_count(span_cut(&counts, ','), least) || (counts.size && !to_count(counts, most)))
        return false;
    *most = is_range ? *most : *least;
    translator->rest = rest;
    return true;
}

/* Adds the atom or group that was just translated to its branch, with the repeat that follows. */
static void finish_piece(struct translator *translator, struct piece piece) {
    const char *start = translator->rest.data;
    uint64_t least, most;
    if (take_repeat(translator, &least, &most)) {
        buffer_add(&translator->out, span_between(start, translator->rest.data));
        /* A lazy repeat matches the same whole names. */
        eat(translator, "?");
        if (piece.may_be_empty && most > 1)
            translator->problem = "a repeat of what may be empty";
        piece.atoms *= most == UINT64_MAX ? least + 1 : MAX(most, 1);
        piece.may_be_empty |= !least;
    }
    struct group *group = &translator->groups[translator->depth];
    group->whole.atoms += piece.atoms;
    group->branch_has_length |= !piece.may_be_empty;
}

static void finish_branch(struct group *group) {
    group->whole.may_be_empty |= !group->branch_has_length;
    group->whole.atoms++;
    group->branch_has_length = false;
}

static void open_group(struct translator *translator) {
    if (!eat(translator, "?:") && eat(translator, "?"))
        translator->problem = "flags or a named group";
    else if (translator->depth == DEEPEST_GROUP)
        translator->problem = "groups that are nested too deeply";
    else
        translator->groups[++translator->depth] = (struct group){0};
    buffer_add_char(&translator->out, '(');
}

static void close_group(struct translator *translator) {
    if (!translator->depth) {
        translator->problem = BAD_SYNTAX;
        return;
    }
    struct group *group = &translator->groups[translator->depth--];
    finish_branch(group);
    buffer_add_char(&translator->out, ')');
    finish_piece(translator, group->whole);
}

/* An anchor at either end of an outermost branch says nothing new. */
static bool take_anchor(struct translator *translator) {
    bool is_at_end;
    if (eat(translator, "^"))
        is_at_end = !translator->out.size || span_last(buffer_span(&translator->out)) == '|';
    else if (eat(translator, "$"))
        is_at_end = !translator->rest.size || translator->rest.data[0] == '|';
    else
        return false;
    if (translator->depth || !is_at_end)
        translator->problem = "^ or $ inside it";
    return true;
}

static void translate_next(struct translator *translator) {
    if (eat(translator, "(")) {
        open_group(translator);
    } else if (eat(translator, ")")) {
        close_group(translator);
    } else if (eat(translator, "|")) {
        finish_branch(&translator->groups[translator->depth]);
        buffer_add_char(&translator->out, '|');
    } else if (!take_anchor(translator)) {
        translate_atom(translator);
        finish_piece(translator, (struct piece){.atoms = 1});
    }
    size_t atoms = 0;
    for (size_t depth = 0; depth <= translator->depth; depth++)
        atoms += translator->groups[depth].whole.atoms;
    if (atoms > MOST_ATOMS)
        translator->problem = TOO_LARGE;
}

const char *re2_compile(struct re2 *re2, struct span pattern) {
    struct translator translator = {.rest = pattern};
    while (translator.rest.size && !translator.problem)
        translate_next(&translator);
    re2->is_compiled =
        !translator.problem && MEMORY_CHECKED(regcomp(&re2->regex, buffer_string(&translator.out),
                                                      REG_EXTENDED | REG_NOSUB)) == 0;
    buffer_deinit(&translator.out);
    return re2->is_compiled ? NULL : translator.problem ? translator.problem : BAD_SYNTAX;
}

void re2_deinit(struct re2 *re2) {
    if (re2->is_compiled)
        regfree(&re2->regex);
    buffer_deinit(&re2->name);
}

bool re2_matches(struct re2 *re2, struct span name) {
    if (!re2->is_compiled)
        return false;
    for (re2->name.size = 0; name.size;) {
        uint32_t c = utf8_next(&name);
        buffer_add_char(&re2->name,
                        (char)(c > NO_CHARACTER && c < CHARACTERS ? c : OTHER_CHARACTER));
    }
    /* Unlike regexec, this tries only the start, and so needs no anchors. */
    regoff_t size = (regoff_t)re2->name.size;
    return MEMORY_CHECKED(re_match(&re2->regex, buffer_string(&re2->name), size, 0, NULL)) == size;
}
