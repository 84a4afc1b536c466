#include "lib/frames/nearest_names.h"

#include <ctype.h>

/* Only the starts of longer words and names are compared and shown. */
enum { SHOWN = 3, SHORTEST_WORD = 3, LONGEST_WORD = 32, LONGEST_NAME = 120 };

struct candidate {
    struct span name;
    size_t mistakes;
};

static struct span longest_word(const char *pattern) {
    struct span longest = SPAN("");
    for (const char *start = pattern, *at = pattern; *at; at++) {
        if (!is_letter(*at) && !is_digit(*at) && *at != '_') {
            at += *at == '\\' && at[1];
            start = at + 1;
        } else if ((size_t)(at + 1 - start) > longest.size) {
            longest = span_between(start, at + 1);
        }
    }
    return span_head(longest, MIN(longest.size, LONGEST_WORD));
}

/* How many letters of WORD must be added, dropped or changed for NAME to hold it, in any case. */
static size_t count_mistakes(struct span word, struct span name) {
    size_t row[LONGEST_WORD + 1], fewest = word.size;
    for (size_t i = 0; i <= word.size; i++)
        row[i] = i;
    for (size_t at = 0; at < name.size; at++) {
        int letter = tolower((unsigned char)name.data[at]);
        for (size_t i = 1, diagonal = 0; i <= word.size; i++) {
            size_t changed = diagonal + (tolower((unsigned char)word.data[i - 1]) != letter);
            diagonal = row[i];
            row[i] = MIN(changed, MIN(row[i], row[i - 1]) + 1);
        }
        fewest = MIN(fewest, row[word.size]);
    }
    return fewest;
}

static bool is_nearer(struct candidate a, struct candidate b) {
    if (!b.name.size || a.mistakes != b.mistakes)
        return !b.name.size || a.mistakes < b.mistakes;
    return a.name.size != b.name.size ? a.name.size < b.name.size
                                      : span_compare(a.name, b.name) < 0;
}

static void consider(struct candidate best[SHOWN], struct candidate next) {
    for (size_t i = 0; i < SHOWN && next.name.size && !span_equal(best[i].name, next.name); i++) {
        if (is_nearer(next, best[i])) {
            struct candidate displaced = best[i];
            best[i] = next;
            next = displaced;
        }
    }
}

void nearest_names_add(struct buffer *out, const char *pattern, const struct frame_table *frames) {
    struct span word = longest_word(pattern);
    /* glibc has one piece of code for both, and names it after memmove. */
    bool means_memmove = span_search(word, SPAN("memcpy"));
    struct candidate best[SHOWN] = {0};
    for (uint32_t id = 0; id < frame_count(frames) && word.size >= SHORTEST_WORD; id++) {
        struct span name = frame_at(frames, id)->bare;
        size_t mistakes = means_memmove && span_search(name, SPAN("memmove"))
                              ? 0
                              : count_mistakes(word, span_head(name, MIN(name.size, LONGEST_NAME)));
        if (mistakes <= word.size / 3)
            consider(best, (struct candidate){.name = name, .mistakes = mistakes});
    }
    for (size_t i = 0; i < SHOWN && best[i].name.size && best[i].mistakes == best[0].mistakes; i++)
        buffer_printf(out, "%s%.*s%s",
                      i ? ", " : "; the nearest: ", (int)MIN(best[i].name.size, LONGEST_NAME),
                      best[i].name.data, best[i].name.size > LONGEST_NAME ? "..." : "");
}
