/* A library that is small enough to fuzz, and has inlined calls, a local function and PLT slots. */
int imported_first(int number);
int imported_second(int number);
int imported_by_address(int number);
int exported(int number);
int (*address_of_import(void))(int);

static inline __attribute__((always_inline)) int innermost(int number) {
    return imported_first(number) * 3;
}

static inline __attribute__((always_inline)) int inner(int number) {
    return number > 9 ? innermost(number) + 1 : imported_second(number) - 1;
}

static __attribute__((noinline)) int local(int number) {
    return inner(number) + inner(number / 2);
}

int exported(int number) {
    return local(number) + imported_by_address(number);
}

/* A function that is both called and pointed to gets its slot in .plt.got. */
int (*address_of_import(void))(int) {
    return imported_by_address;
}
