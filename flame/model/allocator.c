#include "flame/model/allocator.h"

#include <stdlib.h>

/* The last are parts of the C++ library, which have no scope where valgrind finds them inlined. */
static const char NAMES[] =
    "malloc calloc realloc reallocarray memalign posix_memalign aligned_alloc valloc pvalloc "
    "mallocx rallocx xallocx strdup strndup xmalloc xcalloc xrealloc xstrdup "
    "g_malloc g_malloc0 g_realloc mmap mmap64 sbrk brk "
    "allocate construct basic_string vector emplace emplace_back push_back reserve resize "
    "make_unique make_shared allocate_shared";
static const char PREFIXES[] =
    "std:: __ _M_ _S_ _Auto_node _Rb_tree _Hashtable je_ _rjem_ tc_ mi_ alloc:: <alloc:: core:: "
    "hashbrown:: runtime.malloc runtime.new runtime.make runtime.growslice";

static bool only_passes_on(const struct frame *frame) {
    struct span name = frame->bare;
    if (!span_eat(&name, SPAN("void ")))
        span_eat(&name, SPAN("void* "));
    struct span arguments = name, plain = span_cut(&arguments, '<');
    for (struct span rest = span_of(NAMES), word; (word = span_cut_word(&rest)).size;)
        if (span_equal(plain, word))
            return true;
    for (struct span rest = span_of(PREFIXES), word; (word = span_cut_word(&rest)).size;)
        if (span_starts(name, word))
            return true;
    return span_starts(name, SPAN("operator new"));
}

/* By frame: the first one of the same function, or NO_ID if it only passes a request on. */
static uint32_t *find_functions(const struct profile *profile) {
    uint32_t count = frame_count(&profile->frames), *functions = xcalloc(count, sizeof *functions);
    struct names names = {0};
    uint32_t *firsts = xcalloc(count, sizeof *firsts), known = 0;
    for (uint32_t id = 0; id < count; id++) {
        const struct frame *frame = profile_frame(profile, id);
        uint32_t name = names_intern(&names, frame->function);
        if (name == known)
            firsts[known++] = id;
        functions[id] = only_passes_on(frame) ? NO_ID : firsts[name];
    }
    names_deinit(&names);
    free(firsts);
    return functions;
}

uint32_t *allocators_find(const struct profile *profile, bool is_reversed) {
    uint32_t *functions = find_functions(profile);
    uint32_t *allocators = xcalloc(profile->stacks.count, sizeof *allocators);
    FOR_EACH_STACK (stack, &profile->stacks) {
        uint32_t found = NO_ID, last = stack.depth - 1;
        for (uint32_t at = 0; at <= last && found == NO_ID; at++)
            found = functions[stack.frames[is_reversed ? at : last - at]];
        allocators[stack.id] = found != NO_ID ? found : stack.frames[is_reversed ? last : 0];
    }
    free(functions);
    return allocators;
}
