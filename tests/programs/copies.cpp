// Functions that are local to the file, and are run both inlined and out of line.
#include <vector>

#define ALWAYS __attribute__((always_inline))

static volatile long sum;

template <class T> static inline ALWAYS void spin(T *) {
    for (int i = 0; i < 30000000; i++)
        sum += i;
}

int main() {
    auto lambda = []() ALWAYS {
        for (int i = 0; i < 30000000; i++)
            sum -= i;
    };
    void (*volatile function)(std::vector<unsigned long> *) = spin;
    auto volatile method = &decltype(lambda)::operator();
    spin<std::vector<unsigned long>>(nullptr);
    function(nullptr);
    lambda();
    (lambda.*method)();
}
