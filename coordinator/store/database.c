#include "coordinator/store/database.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "common/base/memory.h"

#define APPLICATION_ID 1868850287 /* "oddo" */
#define SCHEMA_VERSION 1
#define QUOTED(number) #number
#define TEXT_OF(number) QUOTED(number)

/* Rows are keyed by names and by time, so that they outlive changes to the fleet file and to the epoch.
 * docs/coordinator.md describes the tables. */
static const char schema[] =
    "BEGIN;"
    "CREATE TABLE identity (id TEXT NOT NULL);"
    "INSERT INTO identity VALUES (lower(hex(randomblob(4))));"
    "CREATE TABLE subjects (id INTEGER PRIMARY KEY, monitor TEXT NOT NULL, sensor TEXT NOT NULL,"
    "  peer TEXT NOT NULL, evidence TEXT, UNIQUE (monitor, sensor, peer));"
    "CREATE TABLE runs (subject INTEGER NOT NULL, first_ms INTEGER NOT NULL, state INTEGER NOT NULL,"
    "  reason INTEGER NOT NULL, confirmed INTEGER NOT NULL, PRIMARY KEY (subject, first_ms)) WITHOUT ROWID;"
    "CREATE INDEX provisional_runs ON runs (subject, first_ms) WHERE NOT confirmed;"
    "CREATE VIEW verdicts AS SELECT monitor, sensor, peer, first_ms, confirmed, CASE state"
    "  WHEN 1 THEN iif(peer = '', 'agrees', 'similar') WHEN 2 THEN iif(peer = '', 'disagrees', 'dissimilar')"
    "  WHEN 3 THEN 'unjudged' WHEN 4 THEN 'invalid' WHEN 5 THEN 'stale' WHEN 6 THEN 'unreachable'"
    "  ELSE 'unknown' END AS state FROM runs JOIN subjects ON subjects.id = subject;"
    "CREATE TABLE incidents (id INTEGER PRIMARY KEY AUTOINCREMENT, subject INTEGER NOT NULL,"
    "  kind INTEGER NOT NULL, sensor TEXT, peer TEXT, node TEXT NOT NULL,"
    "  since_ms INTEGER NOT NULL, until_ms INTEGER, closed_ms INTEGER, alerted INTEGER NOT NULL,"
    "  body TEXT NOT NULL);"
    "CREATE INDEX incidents_by_end ON incidents (closed_ms);"
    "CREATE TABLE alerts (number INTEGER PRIMARY KEY AUTOINCREMENT, time_ms INTEGER NOT NULL,"
    "  body TEXT NOT NULL);"
    "CREATE TABLE mutes (name TEXT PRIMARY KEY, until_ms INTEGER NOT NULL);"
    "CREATE TABLE pictures (time_ms INTEGER PRIMARY KEY, body TEXT NOT NULL);"
    "CREATE TABLE hours (first_ms INTEGER PRIMARY KEY);"
    "PRAGMA application_id = " TEXT_OF(APPLICATION_ID) ";"
                                                       "PRAGMA user_version = " TEXT_OF(
                                                           SCHEMA_VERSION) ";"
                                                                           "COMMIT";

typedef struct {
    const char *sql;
    sqlite3_stmt *statement;
} Prepared;

struct Database {
    char *path;
    sqlite3 *handle;
    int lock; /* a descriptor of the file, or -1 */
    Prepared *prepared;
    size_t prepared_count;
    Error failure;
};

static void fail(Database *database)
{
    int code = sqlite3_errcode(database->handle), cause = sqlite3_system_errno(database->handle);
    bool has_cause = (code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && cause != 0;
    error_set(&database->failure, code == SQLITE_NOTADB ? ERROR_INPUT : ERROR_SYSTEM, "%s: %s",
              database->path, has_cause ? strerror(cause) : sqlite3_errmsg(database->handle));
}

static sqlite3_stmt *prepare(Database *database, const char *sql)
{
    for (size_t i = 0; i < database->prepared_count; i++)
        if (database->prepared[i].sql == sql)
            return database->prepared[i].statement;
    sqlite3_stmt *statement = NULL;
    if (sqlite3_prepare_v3(database->handle, sql, -1, SQLITE_PREPARE_PERSISTENT, &statement, NULL) ==
        SQLITE_OK)
        *APPEND(database->prepared, database->prepared_count) = (Prepared){sql, statement};
    else
        fail(database);
    return statement;
}

static void bind_value(sqlite3_stmt *statement, int position, const json_t *value)
{
    if (json_is_integer(value))
        sqlite3_bind_int64(statement, position, json_integer_value(value));
    else if (json_is_boolean(value))
        sqlite3_bind_int(statement, position, json_is_true(value));
    else if (json_is_string(value))
        sqlite3_bind_text(statement, position, memory_copy_text(json_string_value(value)), -1, free);
    else if (json_is_null(value))
        sqlite3_bind_null(statement, position);
    else
        sqlite3_bind_text(statement, position, json_dumps(value, JSON_COMPACT | JSON_REAL_PRECISION(15)), -1,
                          free);
}

sqlite3_stmt *database_query(Database *database, const char *sql, json_t *values)
{
    sqlite3_stmt *statement = database->failure.kind == ERROR_NONE ? prepare(database, sql) : NULL;
    for (size_t i = 0; statement && i < json_array_size(values); i++)
        bind_value(statement, (int)i + 1, json_array_get(values, i));
    json_decref(values);
    return statement;
}

bool database_next(Database *database, sqlite3_stmt *rows)
{
    int result = rows ? sqlite3_step(rows) : SQLITE_DONE;
    if (result == SQLITE_ROW)
        return true;
    if (result != SQLITE_DONE)
        fail(database);
    sqlite3_reset(rows);
    return false;
}

int64_t database_number(Database *database, const char *sql, json_t *values, int64_t otherwise)
{
    int64_t number = otherwise;
    for (sqlite3_stmt *rows = database_query(database, sql, values); database_next(database, rows);)
        number = sqlite3_column_type(rows, 0) == SQLITE_NULL ? otherwise : sqlite3_column_int64(rows, 0);
    return number;
}

void database_run(Database *database, const char *sql, json_t *values)
{
    database_number(database, sql, values, 0);
}

json_t *database_documents(Database *database, const char *sql, json_t *values)
{
    json_t *documents = json_array();
    for (sqlite3_stmt *rows = database_query(database, sql, values); database_next(database, rows);)
        json_array_append_new(documents,
                              json_loads((const char *)sqlite3_column_text(rows, 0), JSON_DECODE_ANY, NULL));
    return documents;
}

bool database_check(Database *database, Error *error)
{
    if (database->failure.kind == ERROR_NONE)
        return true;
    if (!sqlite3_get_autocommit(database->handle))
        sqlite3_exec(database->handle, "ROLLBACK", NULL, NULL, NULL);
    *error = database->failure;
    database->failure.kind = ERROR_NONE;
    return false;
}

json_t *database_checked(Database *database, json_t *answer, Error *error)
{
    if (database_check(database, error))
        return answer;
    json_decref(answer);
    return NULL;
}

static bool execute(Database *database, const char *script, Error *error)
{
    if (sqlite3_exec(database->handle, script, NULL, NULL, NULL) != SQLITE_OK)
        fail(database);
    return database_check(database, error);
}

static bool take_lock(Database *database, Error *error)
{
    database->lock = open(database->path, O_RDWR | O_CREAT | O_CLOEXEC, 0640);
    if (database->lock < 0)
        return error_set(error, ERROR_SYSTEM, "cannot write the store %s: %s", database->path,
                         strerror(errno));
    if (flock(database->lock, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK)
        return error_set(error, ERROR_SYSTEM, "%s: another coordinator is using this store", database->path);
    return true;
}

static bool check_schema(Database *database, bool writer, Error *error)
{
    /* Closing would otherwise fold the write-ahead log into a file that may yet be refused. */
    sqlite3_db_config(database->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    int64_t tables = database_number(database, "SELECT count(*) FROM sqlite_schema", NULL, 0);
    int64_t application = database_number(database, "PRAGMA application_id", NULL, 0);
    int64_t version = database_number(database, "PRAGMA user_version", NULL, 0);
    if (!database_check(database, error))
        return false;
    if (version > SCHEMA_VERSION && (application == APPLICATION_ID || tables == 0))
        return error_set(error, ERROR_INPUT,
                         "%s: a newer oddout wrote this store (schema version %lld; this one knows %d)",
                         database->path, (long long)version, SCHEMA_VERSION);
    if (application != APPLICATION_ID && (tables > 0 || !writer))
        return error_set(error, ERROR_INPUT, "%s: this is not an oddout store", database->path);
    if (!writer)
        return true;
    sqlite3_db_config(database->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
    /* A receipt promises that the report survives a power cut, so every commit is synced. */
    return execute(database,
                   "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
                   "PRAGMA journal_size_limit = 8388608",
                   error) &&
           (tables > 0 || execute(database, schema, error));
}

static bool open_handle(Database *database, bool writer, Error *error)
{
    if (sqlite3_open_v2(database->path, &database->handle,
                        writer ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY, NULL) != SQLITE_OK)
        fail(database);
    if (!database_check(database, error))
        return false;
    sqlite3_busy_timeout(database->handle, 2000);
    if (!check_schema(database, writer, error))
        return false;
    /* From here on a writer would rather try again later than stall the protocol. */
    sqlite3_busy_timeout(database->handle, writer ? 0 : 2000);
    return true;
}

Database *database_open(const char *path, bool writer, Error *error)
{
    Database *database = memory_new(1, sizeof *database);
    *database = (Database){.path = memory_copy_text(path ? path : ":memory:"), .lock = -1};
    if ((!path || !writer || take_lock(database, error)) && open_handle(database, writer, error))
        return database;
    database_close(database);
    return NULL;
}

void database_close(Database *database)
{
    if (!database)
        return;
    for (size_t i = 0; i < database->prepared_count; i++)
        sqlite3_finalize(database->prepared[i].statement);
    sqlite3_close(database->handle);
    /* Only now: closing any descriptor of a file drops SQLite's own locks on it. */
    if (database->lock >= 0)
        close(database->lock);
    free(database->prepared);
    free(database->path);
    free(database);
}
