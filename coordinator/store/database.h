/* The SQLite file: opening it safely, and running statements. */
#pragma once

#include <jansson.h>
#include <sqlite3.h>

#include "common/base/error.h"

typedef struct Database Database;

/* A writer creates the file if need be, and keeps other writers out. A NULL path is a database in memory.
 * A file of another program or a newer version is refused untouched. */
Database *database_open(const char *path, bool writer, Error *error);
void database_close(Database *database);

/* `sql` is a literal: it is prepared once. `values` is a list for its parameters, or NULL; it is taken over.
 * Walk the rows with database_next, to their end. After a failure, statements do nothing. */
sqlite3_stmt *database_query(Database *database, const char *sql, json_t *values);
bool database_next(Database *database, sqlite3_stmt *rows);

void database_run(Database *database, const char *sql, json_t *values);
/* The first column of the last row; `otherwise` if there is none or it is NULL. */
int64_t database_number(Database *database, const char *sql, json_t *values, int64_t otherwise);
/* A list of the first column of each row, which holds JSON. */
json_t *database_documents(Database *database, const char *sql, json_t *values);

/* Ends a series of statements. If one failed, it rolls back any transaction and says why. */
bool database_check(Database *database, Error *error);
/* The same for a series that made an answer: it is passed on, or dropped for NULL. */
json_t *database_checked(Database *database, json_t *answer, Error *error);
