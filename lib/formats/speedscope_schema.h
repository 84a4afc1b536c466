/* What the reader and the writer of speedscope's JSON share. */
#pragma once

#define SPEEDSCOPE_SCHEMA "https://www.speedscope.app/file-format-schema.json"
#define SPEEDSCOPE_EXPORTER "flamekit"
