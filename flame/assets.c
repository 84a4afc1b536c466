#include "flame/assets.h"

#define EMBED(symbol, path)                      \
    __asm__(".pushsection .rodata\n"             \
            ".globl " #symbol "\n" #symbol ":\n" \
            ".incbin \"" path "\"\n"             \
            ".byte 0\n"                          \
            ".popsection")

EMBED(viewer_script, "flame/viewer/viewer.js");
EMBED(viewer_style, "flame/viewer/viewer.css");
