// Keeps memory on each of 2^DEPTH call paths under jemalloc. With a second argument it dumps the
// heap there, allocates more, and leaves the final dump to jemalloc. usage: paths DEPTH
// [FIRST_DUMP]
#include <cstdlib>
#include <dlfcn.h>
#include <string>
#include <vector>

#define FRAME __attribute__((noinline))

static void *volatile kept;

static inline void grow_table(size_t size) {
    kept = new std::vector<long>(size);
}

FRAME void keep_table() {
    grow_table(300);
    kept = nullptr;
}

FRAME void keep_text() {
    kept = new std::string(1000, 'x');
}

FRAME void keep_block() {
    kept = malloc(1 << 20);
}

void branch(int depth);

FRAME void go_left(int depth) {
    depth ? branch(depth) : keep_table();
    kept = nullptr;
}

FRAME void go_right(int depth) {
    depth ? branch(depth) : keep_text();
    kept = nullptr;
}

FRAME void branch(int depth) {
    go_left(depth - 1);
    go_right(depth - 1);
    kept = nullptr;
}

int main(int count, char **arguments) {
    branch(atoi(arguments[1]));
    if (count > 2) {
        auto control =
            (int (*)(const char *, void *, size_t *, void *, size_t))dlsym(RTLD_DEFAULT, "mallctl");
        control("prof.dump", nullptr, nullptr, &arguments[2], sizeof(char *));
        keep_block();
    }
    return 0;
}
