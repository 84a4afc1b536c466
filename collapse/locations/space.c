#include "collapse/locations/space.h"

static bool is_in_module_name(char c) {
    return is_letter(c) || is_digit(c) || c == '_' || c == '-' || c == '.';
}

/* Both modules and the special maps of a process are names in brackets. */
static bool is_kernel_pseudo_file(struct span module) {
    static const char *const user[] = {"unknown", "vdso",    "vdso32",   "vdsox32",
                                       "vvar",    "anon",    "vsyscall", "vectors",
                                       "sigpage", "uprobes", "heap",     "stack"};
    if (span_starts(module, SPAN("[kernel.")) || span_starts(module, SPAN("[guest.kernel.")))
        return true;
    if (!span_eat(&module, SPAN("[")) || !span_eat_end(&module, SPAN("]")))
        return false;
    for (size_t i = 0; i < ARRAY_SIZE(user); i++)
        if (span_equal(module, span_of(user[i])))
            return false;
    return span_all(module, is_in_module_name);
}

static bool is_kernel_file(struct span module) {
    static const char *const endings[] = {".ko",     ".ko.gz",    ".ko.xz",
                                          ".ko.zst", ".ko.debug", "vmlinux"};
    struct span file = span_basename(module);
    for (size_t i = 0; i < ARRAY_SIZE(endings); i++)
        if (span_ends(file, span_of(endings[i])))
            return true;
    return span_starts(file, SPAN("vmlinux")) || span_starts(module, SPAN("bpf_")) ||
           span_equal(module, SPAN("/proc/kcore"));
}

static bool is_jit_file(struct span module) {
    struct span file = span_basename(module), pid = file;
    if (span_eat(&pid, SPAN("perf-")) && span_eat_end(&pid, SPAN(".map")))
        return span_all(pid, is_digit);
    if (span_eat(&pid, SPAN("jit-")) && span_eat_end(&pid, SPAN(".dump")))
        return span_all(pid, is_digit);
    return span_starts(module, SPAN("[JIT")) ||
           (span_starts(file, SPAN("jitted-")) && span_ends(file, SPAN(".so")));
}

enum space space_of_module(struct span module) {
    if (is_jit_file(module))
        return SPACE_JIT;
    return is_kernel_pseudo_file(module) || is_kernel_file(module) ? SPACE_KERNEL : SPACE_USER;
}
