#include "collapse/symbols/code/disassembler.h"

#include <capstone/capstone.h>
#include <dlfcn.h>
#include <endian.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/auxv.h>

/* Relocating the library's tables would slow every start, so it is loaded on demand. */
struct disassembler {
    __typeof__(cs_open) *open;
    __typeof__(cs_close) *close;
    __typeof__(cs_option) *option;
    __typeof__(cs_disasm_iter) *disasm_iter;
    __typeof__(cs_insn_name) *insn_name;
    csh handles[2]; /* For x86-64 and aarch64. */
};

static struct error *load(struct disassembler *made) {
    /* A static program has no dynamic linker, and cannot safely load a second C library. */
    if (!getauxval(AT_BASE))
        return error_create("showing instructions needs a build that is not static");
    char *name = xasprintf("libcapstone.so.%d", CS_API_MAJOR);
    void *file = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    free(name);
#define LOAD(name) (made->name = (__typeof__(made->name))dlsym(file, "cs_" #name))
    if (file && LOAD(open) && LOAD(close) && LOAD(option) && LOAD(disasm_iter) && LOAD(insn_name))
        return NULL;
#undef LOAD
    return error_create("%s; to see instructions, install Capstone %d", dlerror(), CS_API_MAJOR);
}

static struct error *open_handles(struct disassembler *made) {
    TRY(load(made));
    if (made->open(CS_ARCH_X86, CS_MODE_64, &made->handles[0]) != CS_ERR_OK ||
        made->option(made->handles[0], CS_OPT_SYNTAX, CS_OPT_SYNTAX_ATT) != CS_ERR_OK ||
        made->open(CS_ARCH_ARM64, CS_MODE_LITTLE_ENDIAN, &made->handles[1]) != CS_ERR_OK)
        return error_create("this Capstone lacks x86-64 or aarch64; install a full build");
    return NULL;
}

struct error *disassembler_create(struct disassembler **disassembler) {
    struct disassembler *made = xcalloc(1, sizeof *made);
    struct error *error = open_handles(made);
    if (error)
        disassembler_destroy(made);
    *disassembler = error ? NULL : made;
    return error;
}

void disassembler_destroy(struct disassembler *disassembler) {
    for (size_t i = 0; disassembler && i < ARRAY_SIZE(disassembler->handles); i++)
        if (disassembler->handles[i])
            disassembler->close(&disassembler->handles[i]);
    free(disassembler);
}

/* Whether an operand is a general register, which then tells the size. */
static bool has_sizing_register(struct span operands, bool is_shift) {
    for (int depth = 0; operands.size;) {
        struct span operand = span_trim(span_cut(&operands, ','));
        if (!depth && span_eat(&operand, SPAN("%")) && !span_find(operand, ':') &&
            !span_search(operand, SPAN("mm")) && !(is_shift && operands.size))
            return true;
        depth += (span_find(operand, '(') != NULL) - (span_find(operand, ')') != NULL);
    }
    return false;
}

/* Capstone ends most mnemonics with a size, and objdump only those that would be unclear. */
static bool has_needless_size(const cs_insn *found, const char *plain) {
    struct span rest = span_of(found->mnemonic);
    char size = span_last(rest);
    rest.size--;
    if (!plain || !strchr("bwlq", size) || !span_eat_end(&rest, span_of(plain)))
        return false;
    switch (found->id) {
    case X86_INS_CALL:
    case X86_INS_JMP:
    case X86_INS_RET:
    case X86_INS_PUSH:
    case X86_INS_POP:
        return size == 'q';
    default:
        return has_sizing_register(span_of(found->op_str),
                                   strlen(plain) == 3 &&
                                       strstr("shl shr sal sar rol ror rcl rcr", plain));
    }
}

/* In AVX-512, Capstone 4 mistakes the kind of an index register, and the operands of vpmovm2d. */
static bool is_misread(const cs_insn *found) {
    struct span rest = span_of(found->op_str);
    span_cut(&rest, '(');
    bool has_vector_index = span_search(span_cut(&rest, ')'), SPAN("mm"));
    return has_vector_index !=
               (strstr(found->mnemonic, "gather") || strstr(found->mnemonic, "scatter")) ||
           (CS_API_MAJOR < 5 && strstr(found->mnemonic, "vpmovm2"));
}

static void format_x86_64(const cs_insn *found, const char *plain, struct buffer *out) {
    /* Capstone says movd also for the 64 bits of a general register. */
    if (strcmp(found->mnemonic, "movd") == 0 && found->size > 4 &&
        ((found->bytes[0] & 0xf8) == 0x48 || (found->bytes[1] & 0xf8) == 0x48))
        buffer_add_string(out, "movq");
    else
        buffer_add_string(out, found->mnemonic);
    out->size -= has_needless_size(found, plain);
    buffer_add_string(out, found->op_str[0] ? " " : "");
    for (const char *c = found->op_str; *c; c++)
        if (*c != ' ')
            buffer_add_char(out, *c);
}

/* The ways to load a constant are all shown as mov, and the carry's conditions by that name. */
static void format_aarch64(const cs_insn *found, struct buffer *out) {
    uint32_t word;
    memcpy(&word, found->bytes, sizeof word);
    word = le32toh(word);
    struct span operands = span_of(found->op_str), first = span_cut(&operands, ',');
    const char *mnemonic = strcmp(found->mnemonic, "b.hs") == 0   ? "b.cs"
                           : strcmp(found->mnemonic, "b.lo") == 0 ? "b.cc"
                                                                  : found->mnemonic;
    if ((word & 0x3f800000) == 0x12800000) { /* movn, movz */
        uint64_t value = (uint64_t)(word >> 5 & 0xffff) << 16 * (word >> 21 & 3);
        value = word >> 30 & 1 ? value : ~value;
        buffer_printf(out, "mov %.*s, #0x%" PRIx64, SPAN_ARGS(first),
                      word >> 31 ? value : (uint32_t)value);
    } else if ((word & 0x7f8003e0) == 0x320003e0) { /* orr with the zero register */
        span_cut(&operands, ',');
        buffer_printf(out, "mov %.*s,%.*s", SPAN_ARGS(first), SPAN_ARGS(operands));
    } else {
        buffer_printf(out, "%s%s%s", mnemonic, found->op_str[0] ? " " : "", found->op_str);
    }
}

bool disassembler_format(struct disassembler *disassembler, bool is_aarch64, struct span bytes,
                         uint64_t address, struct buffer *out) {
    csh handle = disassembler->handles[is_aarch64];
    const uint8_t *at = (const uint8_t *)bytes.data;
    cs_insn found = {0};
    if (!disassembler->disasm_iter(handle, &at, &bytes.size, &address, &found) || bytes.size ||
        !found.mnemonic[0] || is_misread(&found))
        return false;
    if (is_aarch64)
        format_aarch64(&found, out);
    else
        format_x86_64(&found, disassembler->insn_name(handle, found.id), out);
    return true;
}
