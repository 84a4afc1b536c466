/* The files of flame/viewer, embedded at build time. */
#pragma once

extern const char viewer_script[];
extern const char timeline_script[]; /* The viewer with a timeline and a chart. */
extern const char curve_script[];    /* That with the curve of a heap. */
extern const char viewer_style[];
extern const char time_style[]; /* What a page with times needs besides. */
