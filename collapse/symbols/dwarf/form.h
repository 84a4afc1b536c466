/* Forms, which say how the value of an attribute is written. */
#pragma once

#include <dwarf.h>

#include "collapse/symbols/dwarf/numbers.h"

/* What the sizes of forms depend on. */
struct encoding {
    uint16_t version;
    uint8_t address_size;
    uint8_t offset_size;
};

/* A form of 0 means that there is no value. */
struct value {
    uint32_t form;
    union {
        uint64_t number;
        const char *text; /* Of DW_FORM_string. */
    };
};

enum { FORM_SIZE_VARIES = UINT8_MAX };

/* The size of every value of FORM, or FORM_SIZE_VARIES. */
uint8_t form_size(uint32_t form, struct encoding encoding);

/* Reads a value. A form that is not known fails the cursor, as nothing after it can be found. */
struct value form_read(struct cursor *cursor, uint32_t form, struct encoding encoding);
