#include "collapse/symbols/code/instruction.h"

#include <endian.h>

#include "collapse/symbols/elf/elf_plt.h"

/*
 * What follows each x86-64 opcode, sixteen to a row:
 *   .  nothing             m  a ModRM operand            x  no such instruction
 *   b  1 byte              B  ModRM and 1 byte           p  it is a prefix
 *   z  2 or 4 bytes        Z  ModRM and 2 or 4 bytes     g  ModRM, and for `test` a number
 *   w  2 bytes             v  2, 4 or 8 bytes            e  3 bytes
 *   j  a 1-byte distance   J  a 4-byte distance          o  an address
 *   *  more bytes of opcode
 * REX prefixes, in the fifth row, are taken before this is asked.
 */
// clang-format off
static const char FIRST_MAP[] =
    "mmmmbzxxmmmmbzx*" "mmmmbzxxmmmmbzxx" "mmmmbzpxmmmmbzpx" "mmmmbzpxmmmmbzpx"
    "xxxxxxxxxxxxxxxx" "................" "xx*mppppzZbB...." "jjjjjjjjjjjjjjjj"
    "BZxBmmmmmmmmmmmm" "..........x....." "oooo....bz......" "bbbbbbbbvvvvvvvv"
    "BBw.**BZe.w..bx." "mmmmxxx.mmmmmmmm" "jjjjbbbbJJxj...." "p.pp..gg......mm";
static const char SECOND_MAP[] =
    "mmmmx.....x.xm.B" "mmmmmmmmmmmmmmmm" "mmmmxxxxmmmmmmmm" "......x.*x*xxxxx"
    "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "BBBBmmm.mmmmmmmm"
    "JJJJJJJJJJJJJJJJ" "mmmmmmmmmmmmmmmm" "...mBmmm...mBmmm" "mmmmmmmmmmBmmmmm"
    "mmBmBBBm........" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm";
// clang-format on

enum { LONGEST = 15, REX_W = 8, REX_B = 1, ROOM = 2 * LONGEST + 2 };

static uint32_t load_32(const void *bytes) {
    uint32_t value;
    memcpy(&value, bytes, sizeof value);
    return le32toh(value);
}

/* The number in the low BITS of VALUE, with its sign. */
static uint64_t extend(uint64_t value, int bits) {
    uint64_t sign = UINT64_C(1) << (bits - 1);
    return ((value & (2 * sign - 1)) ^ sign) - sign;
}

/* Moves *AT past the rest of an opcode that starts with FIRST, and returns what follows it. */
static char read_long_opcode(uint8_t first, const uint8_t **at) {
    const uint8_t *rest = *at;
    int map = 1;
    if (first != 0x0f) { /* A VEX or EVEX prefix. */
        map = first == 0xc5 ? 1 : *rest & (first == 0xc4 ? 0x1f : 7);
        rest += first == 0xc5 ? 1 : first == 0xc4 ? 2 : 3;
    } else if (SECOND_MAP[*rest] == '*') {
        map = *rest++ == 0x38 ? 2 : 3;
    }
    *at = rest + 1;
    return (char)(map == 1                           ? SECOND_MAP[*rest]
                  : map == 3                         ? 'B'
                  : map == 2 || map == 5 || map == 6 ? 'm'
                                                     : 'x');
}

/* This and the table below have no branches, which would mostly be mispredicted. */
static inline unsigned operand_size(const uint8_t *operand) {
    /* By the mode and the base: with any index byte and any displacement. */
    static const uint8_t SIZES[4][8] = {{1, 1, 1, 1, 2, 5, 1, 1},
                                        {2, 2, 2, 2, 3, 2, 2, 2},
                                        {5, 5, 5, 5, 6, 5, 5, 5},
                                        {1, 1, 1, 1, 1, 1, 1, 1}};
    bool has_index_alone = ((operand[0] & 0xc7) == 4) & ((operand[1] & 7) == 5);
    return SIZES[*operand >> 6][*operand & 7] + 4U * has_index_alone;
}

static const struct form {
    bool is_valid;
    bool has_operand;
    uint8_t bytes[3]; /* Of the number: as a rule, with the prefix 0x66, and with REX.W. */
    bool is_plain;    /* Only MAY_MATTER can give it a kind. */
} FORMS[128] = {
    ['.'] = {true, false, {0, 0, 0}, true},  ['m'] = {true, true, {0, 0, 0}, true},
    ['b'] = {true, false, {1, 1, 1}, true},  ['B'] = {true, true, {1, 1, 1}, true},
    ['z'] = {true, false, {4, 2, 4}, true},  ['Z'] = {true, true, {4, 2, 4}, true},
    ['j'] = {true, false, {1, 1, 1}, false}, ['J'] = {true, false, {4, 4, 4}, false},
    ['w'] = {true, false, {2, 2, 2}, false}, ['e'] = {true, false, {3, 3, 3}, false},
    ['v'] = {true, false, {4, 2, 8}, false}, ['o'] = {true, false, {8, 8, 8}, false},
};

/* The first opcode bytes, other than those of direct jumps, that need a closer look. */
static const bool MAY_MATTER[256] = {
    [0x5d] = true, [0x8d] = true, [0x8f] = true, [0xc2] = true,
    [0xc3] = true, [0xc7] = true, [0xc9] = true, [0xff] = true,
};

/* OPERANDS is what follows the opcode, and NEXT the address after the instruction. */
static struct instruction classify_x86_64(uint8_t opcode, uint8_t rex, char form,
                                          const uint8_t *operands, uint64_t next) {
    int extension = *operands >> 3 & 7;
    if (form == 'j' || form == 'J')
        return (struct instruction){opcode == 0xe8                     ? INSTRUCTION_CALL
                                    : opcode == 0xe9 || opcode == 0xeb ? INSTRUCTION_JUMP
                                                                       : INSTRUCTION_BRANCH,
                                    next + extend(load_32(operands), form == 'j' ? 8 : 32)};
    if (opcode == 0xff && extension >= 2 && extension <= 5)
        return (struct instruction){.kind = extension < 4 ? INSTRUCTION_CALL : INSTRUCTION_JUMP};
    if (opcode == 0x8d && (*operands & 0xc7) == 5)
        return (struct instruction){INSTRUCTION_ADDRESS, next + extend(load_32(operands + 1), 32)};
    if (form == 'v' || (opcode == 0xc7 && *operands >> 6 == 3))
        return (struct instruction){INSTRUCTION_ADDRESS, load_32(operands + (form != 'v'))};
    if (opcode == 0xc9 || (opcode == 0x5d && !(rex & REX_B)))
        return (struct instruction){.kind = INSTRUCTION_LEAVES_FRAME};
    return (struct instruction){.kind = (opcode & 0xfe) == 0xc2 ? INSTRUCTION_RETURN
                                                                : INSTRUCTION_OTHER};
}

/* CODE has ROOM bytes. Returns the size, or 0. */
static size_t read_x86_64(const uint8_t *code, uint64_t address, struct instruction *instruction) {
    const uint8_t *at = code;
    unsigned width = 0;
    bool has_short_address = false;
    for (; FIRST_MAP[*at] == 'p' && at < code + LONGEST; at++) {
        width |= *at == 0x66;
        has_short_address |= *at == 0x67;
    }
    bool has_rex = *at >> 4 == 4;
    uint8_t rex = *at & (uint8_t)-has_rex;
    width = MIN(width | (rex & REX_W), 2U);
    at += has_rex;
    uint8_t opcode = *at++;
    char form = FIRST_MAP[opcode];
    if (form == '*')
        form = read_long_opcode(opcode, &at);
    if (form == 'g')
        form = (char)(*at & 0x30 ? 'm' : opcode & 1 ? 'Z' : 'B');
    const struct form *rest = &FORMS[(int)form];
    size_t size = (size_t)(at - code) + rest->has_operand * operand_size(at) + rest->bytes[width];
    if (form == 'o' && has_short_address)
        size -= 4;
    *instruction = (struct instruction){0};
    if (MAY_MATTER[opcode] | ((form | 0x20) == 'j') | (form == 'v'))
        *instruction = classify_x86_64(opcode, rex, form, at, address + size);
    /* The last condition is AMD's XOP prefix. */
    return !rest->is_valid || size > LONGEST || (opcode == 0x8f && (*at & 0x38)) ? 0 : size;
}

/*
 * The size of the run of instructions at the start of CODE that have a one-byte opcode, no prefix
 * but REX, and no kind. Two in three are such; see the node.data rows of `make bench`.
 */
static size_t skip_plain_x86_64(struct span code) {
    size_t size = 0;
    while (size + ROOM < code.size) {
        const uint8_t *at = (const uint8_t *)code.data + size;
        bool has_rex = *at >> 4 == 4;
        uint8_t opcode = at[has_rex];
        const struct form *form = &FORMS[(int)FIRST_MAP[opcode]];
        if (!form->is_plain || MAY_MATTER[opcode])
            break;
        size += has_rex + 1U + form->bytes[0] + form->has_operand * operand_size(at + has_rex + 1);
    }
    return size;
}

static struct instruction classify_aarch64(uint64_t *pages, uint32_t word, uint64_t here) {
    if ((word & 0x7c000000) == 0x14000000) /* b, bl */
        return (struct instruction){word >> 31 ? INSTRUCTION_CALL : INSTRUCTION_JUMP,
                                    here + extend(word, 26) * 4};
    if (word >> 24 == 0x54 || (word & 0x7e000000) == 0x34000000) /* b.cond, cbz, cbnz */
        return (struct instruction){INSTRUCTION_BRANCH, here + extend(word >> 5, 19) * 4};
    if ((word & 0x7e000000) == 0x36000000) /* tbz, tbnz */
        return (struct instruction){INSTRUCTION_BRANCH, here + extend(word >> 5, 14) * 4};
    if ((word & 0xfe9f0000) == 0xd61f0000) /* br, blr, ret, and those that authenticate */
        return (struct instruction){.kind = word >> 22 & 1   ? INSTRUCTION_RETURN
                                            : word >> 21 & 1 ? INSTRUCTION_CALL
                                                             : INSTRUCTION_JUMP};
    if ((word & 0xff8003ff) == 0x910003fd) /* add x29, sp */
        return (struct instruction){.kind = INSTRUCTION_ENTERS_FRAME};
    if ((word & 0xfe407c1f) == 0xa840781d) /* ldp x29, x30 */
        return (struct instruction){.kind = INSTRUCTION_LEAVES_FRAME};
    if ((word & 0x9f000000) == 0x10000000) /* adr */
        return (struct instruction){INSTRUCTION_ADDRESS,
                                    here + extend(word >> 5, 19) * 4 + (word >> 29 & 3)};
    if ((word & 0xffc00000) == 0x91000000) /* add */
        return (struct instruction){INSTRUCTION_ADDRESS,
                                    pages[word >> 5 & 31] + (word >> 10 & 0xfff)};
    if ((word & 0x9f000000) == 0x90000000)
        pages[word & 31] = aarch64_page(word, here);
    return (struct instruction){.kind = INSTRUCTION_OTHER};
}

bool instruction_read(struct instruction_reader *reader, struct instruction *instruction) {
    struct span rest = reader->code;
    uint64_t address = reader->address;
    struct instruction step = {0};
    size_t size = 0;
    while (rest.size && step.kind == INSTRUCTION_OTHER) {
        size_t plain = reader->is_aarch64 ? 0 : skip_plain_x86_64(rest);
        rest = (struct span){rest.data + plain, rest.size - plain};
        address += plain;
        uint8_t padded[ROOM];
        const uint8_t *code = (const uint8_t *)rest.data;
        if (rest.size < ROOM)
            code = memcpy(memset(padded, 0, ROOM), code, rest.size);
        size = 4;
        if (reader->is_aarch64)
            step = classify_aarch64(reader->pages, load_32(code), address);
        else
            size = read_x86_64(code, address, &step);
        if (!size || size > rest.size)
            return false;
        rest = (struct span){rest.data + size, rest.size - size};
        address += size;
    }
    if (!size)
        return false;
    reader->code = rest;
    reader->address = address;
    *instruction = step;
    return true;
}

size_t instruction_read_one(bool is_aarch64, struct span code, uint64_t address,
                            struct instruction *instruction) {
    uint8_t padded[ROOM] = {0};
    memcpy(padded, code.data, MIN(code.size, (size_t)ROOM));
    size_t size = 4;
    if (is_aarch64)
        *instruction = classify_aarch64((uint64_t[32]){0}, load_32(padded), address);
    else
        size = read_x86_64(padded, address, instruction);
    return size <= code.size ? size : 0;
}
