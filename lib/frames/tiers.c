#include "lib/frames/tiers.h"

#include "lib/base/alloc.h"

static struct span cut_v8_kind(struct span *name) {
    static const struct {
        const char *written, *meant;
    } kinds[] = {{"JS:", "JS:"},       {"LazyCompile:", "JS:"},
                 {"Function:", "JS:"}, {"InterpretedFunction:", "JS:"},
                 {"Eval:", "Eval:"},   {"Script:", "Script:"}};
    for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
        struct span rest = *name;
        if (!span_eat(&rest, span_of(kinds[i].written)) || span_starts(rest, SPAN(":")))
            continue;
        if (rest.size && span_find(SPAN("*~^+"), rest.data[0])) {
            rest = span_skip(rest, 1);
            span_eat(&rest, SPAN("'"));
        }
        *name = rest;
        return span_of(kinds[i].meant);
    }
    return SPAN("");
}

/* The tiers of WebAssembly in V8, and of .NET. */
static void cut_ending(struct span *name) {
    static const char *const endings[] = {"-liftoff",           "-turbofan",
                                          "[QuickJitted]",      "[OptimizedTier1]",
                                          "[PreJIT]",           "[Optimized]",
                                          "[MinOptJitted]",     "[OptimizedTier1OSR]",
                                          "[InstrumentedTier]", "[InstrumentedTierOptimized]"};
    for (size_t i = 0; i < ARRAY_SIZE(endings); i++)
        if (name->size > strlen(endings[i]) && span_eat_end(name, span_of(endings[i])))
            return;
}

struct untiered tiers_remove(struct span function) {
    struct span kind = cut_v8_kind(&function);
    if (!tiers_cut_java_mark(&function))
        cut_ending(&function);
    return (struct untiered){.kind = kind, .rest = function};
}
