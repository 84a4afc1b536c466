/* Names are arbitrary bytes. These helpers make them safe to show. */
#pragma once

#include "lib/base/buffer.h"

enum { UTF8_REPLACEMENT = 0xFFFD };

/* Removes one character from TEXT, which is not empty. An invalid byte is UTF8_REPLACEMENT. */
uint32_t utf8_next(struct span *text);

void utf8_add(struct buffer *out, uint32_t character);

/* This includes the invisible characters that reorder, join or break the text around them. */
bool utf8_is_control(uint32_t character);

/* The first COUNT characters. */
struct span utf8_head(struct span text, size_t count);

/* Appends TEXT with invalid bytes and control characters replaced, so it drives no terminal. */
void utf8_add_printable(struct buffer *out, struct span text);

/*
 * Appends TEXT for a drawing whose columns must line up. Wide characters and combining marks are
 * kept. An invalid byte, or a control, invisible or unassigned character, becomes `?`.
 */
void utf8_add_for_terminal(struct buffer *out, struct span text);

/* The number of columns that utf8_add_for_terminal fills. */
size_t utf8_columns(struct span text);

/* The longest start of TEXT that fills at most COUNT columns. */
struct span utf8_head_columns(struct span text, size_t count);
