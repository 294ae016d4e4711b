#pragma once

/* Unmaps the code and constants that have been paged in so far. Most served only the start: the dynamic
 * linker, the YAML parser, the libraries' set-up. What the node goes on using comes back on first touch. */
void startup_pages_release(void);
