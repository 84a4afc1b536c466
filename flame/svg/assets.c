#include "flame/svg/assets.h"

/* The Makefile says where it has put the bundled scripts and styles. */
#ifndef SCRIPTS
#define SCRIPTS "build/release/flame/viewer/"
#endif

#define EMBED(symbol, path)                      \
    __asm__(".pushsection .rodata\n"             \
            ".globl " #symbol "\n" #symbol ":\n" \
            ".incbin \"" path "\"\n"             \
            ".byte 0\n"                          \
            ".popsection")

EMBED(viewer_script, SCRIPTS "main.js");
EMBED(timeline_script, SCRIPTS "timeline/main.js");
EMBED(curve_script, SCRIPTS "curve/main.js");
EMBED(viewer_style, SCRIPTS "viewer.css");
EMBED(time_style, SCRIPTS "timeline/time.css");
