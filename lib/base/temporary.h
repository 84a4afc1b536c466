/* The temporary files that a program must remove if it dies. For the main thread only. */
#pragma once

#include <stddef.h>

/*
 * Creates a hidden file in FOLDER, which is empty or ends in a slash, and returns its descriptor
 * or -1. *PATH is valid until temporary_forget. Two such files may exist at a time.
 */
int temporary_create(const char *folder, size_t folder_size, char **path);

/* Call this once the file is renamed or removed. */
void temporary_forget(char *path);

/* Has temporary_remove_all call UNDO too, which must be safe in a signal handler, or NULL. */
void temporary_on_death(void (*undo)(void));

/* For a program that is about to die. This one is safe on any thread and in a signal handler. */
void temporary_remove_all(void);

const char *temporary_folder(void);

/* Opens a file there that goes away when it is closed, or returns -1. Any thread may call it. */
int temporary_create_unnamed(void);
