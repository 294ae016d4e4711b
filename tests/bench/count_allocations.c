/* Preloaded by footprint.py. Counts calls that allocate in the file named by ALLOCATION_COUNTER. */
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

/* glibc's own allocator, under the names that it exports for this purpose. */
void *real_malloc(size_t size) __asm__("__libc_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *real_realloc(void *memory, size_t size) __asm__("__libc_realloc");

static _Atomic uint64_t early, *counter = &early;

__attribute__((constructor)) static void map_counter(void)
{
    const char *path = getenv("ALLOCATION_COUNTER");
    int descriptor = path ? open(path, O_RDWR) : -1;
    counter = mmap(NULL, sizeof *counter, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
}

void *malloc(size_t size)
{
    ++*counter;
    return real_malloc(size);
}

void *calloc(size_t nmemb, size_t size)
{
    ++*counter;
    return real_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
    ++*counter;
    return real_realloc(ptr, size);
}
