/* Findings: a few sentences on what a profile or a comparison shows, and how they are printed. */
#pragma once

#include "lib/report/table.h"

/* The texts are the finding's own. */
struct finding {
    const char *kind;
    struct buffer function; /* Or the file. It is empty if none is known. */
    double share;           /* In percent. */
    weight_t weight;
    struct buffer text;
    struct buffer evidence;
    struct buffer next; /* A command that shows more. */
};

typedef VECTOR(struct finding) finding_list;

void finding_deinit(struct finding *finding);

struct finding *findings_add(finding_list *findings, const char *kind);
void findings_deinit(finding_list *findings);

/* Appends a function's name for a sentence. A long one loses its template arguments, or its end. */
void finding_add_name(struct buffer *out, struct span name);

/* Appends a space and a pattern that matches the name, as a word of a command. */
void finding_add_pattern(struct buffer *out, struct span name);

/* TABLE has the summary and the facts that come first, and no columns yet. */
void findings_write(const finding_list *findings, struct table *table, enum table_format format,
                    struct buffer *out, struct messages *messages);
