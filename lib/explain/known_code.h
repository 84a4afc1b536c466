/* What is known of the functions of libc, the kernel and the runtimes. */
#pragma once

#include <stddef.h>

enum role {
    ROLE_OWN,     /* The program's own code, which is all that the table does not list. In a row, it
                     stands for such code and hides its name. */
    ROLE_START,   /* Starts a thread, so a stack that has it is whole. */
    ROLE_LIBRARY, /* A library's code, which may call back into the program. */
    ROLE_SERVICE, /* Does one job for its caller, and all that it calls is part of that. */
    ROLE_LOCKING, /* Takes or releases a lock, contended or not. */
    ROLE_CONTENTION, /* Spins or sleeps until another thread is done. */
    ROLE_WRAPPER,    /* Stands for a system call, also where the kernel's frames are not seen. */
    ROLE_RUNTIME,    /* Collects garbage or compiles, and all that it calls is part of that. */
    ROLE_IDLE,

    /* These are the kernel's. */
    ROLE_ENTRY, /* Leads to every system call. */
    ROLE_CALL,  /* One system call. */
    ROLE_FAULT,
    ROLE_INTERRUPT,
    ROLE_KERNEL_CONTENTION,
};

struct known_code {
    enum role role;
    const char *topic; /* What the code does, as it follows "is in" or "is waiting in". Or NULL. */
    const char *names;
};

/* The last row has no names. */
extern const struct known_code KNOWN_CODE[];

/* The starts of the file names of libraries in which no code is the program's own. */
extern const char SYSTEM_LIBRARIES[];

/* The functions of libc that only make a system call. The kernel's frames do not always name it. */
extern const char SYSTEM_CALLS[];

/* What is taken off the start of a name before it is looked up, and so are its underscores. */
extern const char NAME_PREFIXES[];
