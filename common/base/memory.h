/* Allocation that cannot fail: memory is bounded by the configuration, so running out ends the process. */
#pragma once

#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Zeroed. */
void *memory_new(size_t count, size_t size) __attribute__((returns_nonnull));
void *memory_resize(void *items, size_t count, size_t size) __attribute__((returns_nonnull));

/* NULL stays NULL. */
char *memory_copy_text(const char *text);
char *memory_format(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

/* Makes room for item number `count` and zeroes it. The capacity is implied: the next power of two. */
void *memory_grow(void *items, size_t count, size_t size) __attribute__((returns_nonnull));

/* Appends a zeroed item to an array that only this macro has grown, and gives a pointer to it. */
#define APPEND(items, count) ((items) = memory_grow((items), (count), sizeof *(items)), &(items)[(count)++])
