/*
 * SQLite gives the kernel each page of a commit in two system calls, and a create has some twenty pages. This
 * layer over its usual file access gives the kernel the same bytes in the same order, a commit at a time.
 */
#pragma once

/* Returns the layer's name, for sqlite3_open_v2(). */
const char *whole_commits_register(void);
