#pragma once

/* A copy that is safe to show: control characters become \xNN, and so does every byte above ASCII if the
 * text is not UTF-8. The caller frees it. */
char *printable_copy(const char *text) __attribute__((returns_nonnull));
