// A library with inlined calls of many kinds. It is compiled twice, as PART 1 and as PART 2.
extern volatile int sink;
#define INLINE inline __attribute__((always_inline))

namespace shapes {
struct Square {
    int side;
    INLINE int area() const {
        sink = side;
        return side * sink;
    }
};

template <typename Visit> INLINE void repeat(int count, Visit visit) {
    for (int i = 0; i < count; i++) {
        if (__builtin_expect(sink == 7, 0))
            sink = Square{i}.area();
        visit(i);
    }
}

static INLINE int local_helper(int value) {
    sink = value + 3;
    return Square{sink}.area();
}
} // namespace shapes

int across_units(int value);

#if PART == 1
static INLINE void only_in_discarded(int value) {
    sink = sink * value + sink;
}

// Nothing calls this. It is long enough to reach from address 0 over the code that is kept.
#define EIGHT(code) code code code code code code code code
__attribute__((visibility("hidden"))) void discarded(int value) {
    shapes::repeat(
        value, [](int i) __attribute__((always_inline)) {
            EIGHT(EIGHT(only_in_discarded(i); only_in_discarded(i + 1); only_in_discarded(i + 2);))
        });
}

int first(int count) {
    int sum = 0;
    shapes::repeat(
        count, [&](int i) __attribute__((always_inline)) { sum += shapes::local_helper(i); });
    return sum + across_units(count);
}
#else
volatile int sink;

__attribute__((visibility("hidden"))) int across_units(int value) {
    return shapes::Square{value}.area() + 1;
}

int second(int count) {
    auto kept_apart = [](int i) __attribute__((noinline)) {
        sink = shapes::local_helper(i);
    };
    shapes::repeat(count, kept_apart);
    return sink;
}
#endif
