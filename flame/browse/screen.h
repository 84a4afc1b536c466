/* The terminal, through ncursesw. A process has one, and it is restored however the process ends.
 */
#pragma once

#include "flame/color/palette.h"
#include "lib/base/error.h"

/* Any other key is its character. */
enum key {
    PRESS_NOTHING = -1,
    PRESS_ESCAPE = 27,
    PRESS_ENTER = '\n',
    PRESS_BACKSPACE = 127,
    PRESS_UP = 0x110000,
    PRESS_DOWN,
    PRESS_LEFT,
    PRESS_RIGHT,
    PRESS_PAGE_UP,
    PRESS_PAGE_DOWN,
    PRESS_CLICK,
    PRESS_WHEEL_UP,
    PRESS_WHEEL_DOWN,
    PRESS_RESIZE,
    PRESS_HANG_UP,
};

struct press {
    int key;
    int x; /* Of the mouse. */
    int y;
};

enum look { LOOK_PLAIN, LOOK_BOLD, LOOK_BAR, LOOK_COLORED, LOOK_LIT, LOOK_SELECTED };

/* Fails if there is no terminal that can be drawn on. It changes nothing. */
MUST_CHECK struct error *screen_check(bool output_is_terminal);

/* It comes after that check. */
MUST_CHECK struct error *screen_open(void);
void screen_close(void);

int screen_columns(void);
int screen_lines(void);
bool screen_has_colors(void);

/* Waits for a key. -1 sets no limit. */
void screen_wait(int milliseconds);
struct press screen_read(void);

void screen_erase(void);
/* COLOR is only for LOOK_COLORED. */
void screen_set_look(enum look look, color_t color);
/* Writes what fits in COLUMNS of any bytes, made safe, and FILL after that unless it is 0. */
void screen_put(int y, int x, int columns, struct span text, char fill);
void screen_show(void);
/* Has the next screen_show write every cell, whatever it has written before. */
void screen_forget(void);

/* Asks the terminal to put the text on the clipboard. */
void screen_copy(struct span text);
