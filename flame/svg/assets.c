#include "flame/svg/assets.h"

/* The Makefile says where it has put the bundled script. */
#ifndef VIEWER_SCRIPT
#define VIEWER_SCRIPT "build/release/viewer.js"
#endif

#define EMBED(symbol, path)                      \
    __asm__(".pushsection .rodata\n"             \
            ".globl " #symbol "\n" #symbol ":\n" \
            ".incbin \"" path "\"\n"             \
            ".byte 0\n"                          \
            ".popsection")

EMBED(viewer_script, VIEWER_SCRIPT);
EMBED(viewer_style, "flame/viewer/viewer.css");
