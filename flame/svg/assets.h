/* The files of flame/viewer, embedded at build time. */
#pragma once

extern const char viewer_script[];
extern const char timeline_script[]; /* The viewer with a timeline. */
extern const char curve_script[];    /* That with the curve of a heap. */
extern const char viewer_style[];
extern const char chart_script[];
extern const char chart_style[];
