// Inlined functions that have one name, but are different functions.
#define ALWAYS __attribute__((always_inline))

static volatile long sum;

namespace {
struct A {
    static ALWAYS void run() {
        sum = 0xAAAA;
    }
};
struct B {
    static ALWAYS void run() {
        sum = 0xBBBB;
    }
};
} // namespace

int main() {
    auto first = []() ALWAYS { sum = 0xCCCC; };
    auto second = []() ALWAYS { sum = 0xDDDD; };
    A::run();
    B::run();
    first();
    second();
    A::run();
}
