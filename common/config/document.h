/* A YAML file as a tree whose values know where they were written.
 *
 * Every getter returns false after putting "file:line:column: cause" in the document's Error, so calls chain
 * with &&. A getter that is given NULL, as for an absent key, succeeds and leaves its result alone:
 *
 *     value_keys(section, WORDS("store", "keep")) &&
 *     value_path(value_get(section, "store"), &settings->store) &&
 *     value_duration(value_get(section, "keep"), 0, MAX_DURATION_MS, &settings->keep_ms)
 */
#pragma once

#include <stddef.h>

#include "common/base/error.h"
#include "common/config/scalar.h"

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

enum {
    MAX_DOCUMENT_BYTES = 16 << 20,
    MAX_DOCUMENT_DEPTH = 24,
    MAX_DOCUMENT_VALUES = 2000000, /* with aliases written out */
    MAX_NAME = 128,                /* bytes */
};

typedef enum {
    VALUE_EMPTY, /* nothing after the colon; it passes for a mapping or a list without items */
    VALUE_SCALAR,
    VALUE_LIST,
    VALUE_MAPPING,
} ValueKind;

typedef struct Document Document;
typedef struct Value Value;

struct Value {
    Document *document;
    const Value *key; /* if it stands in a mapping */
    const char *text; /* of a scalar; otherwise "" */
    Value **items;    /* of a list or a mapping, in the file's order */
    uint32_t count;
    uint32_t line, column;
    ValueKind kind;
};

struct Document {
    char *path;
    char *folder; /* absolute */
    uint64_t text_hash;
    uint32_t no_break_line; /* of the first no-break space, which nobody sees in a pasted file; or 0 */
    Error *error;
    const Value *root;
    Value **values; /* owns them all */
    uint32_t value_count;
};

/* NULL on failure. `error` must outlive the document. `path` only names the text that is parsed. */
Document *document_read(const char *path, Error *error);
Document *document_parse(const char *path, const char *text, size_t size, Error *error);
void document_free(Document *document);

/* Always false. */
bool value_fail(const Value *value, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* "unknown WHAT 'TEXT'", with the nearest of `known` if one is close, or all of them if they are few. */
bool value_fail_unknown(const Value *value, const char *what, const char *const *known);

/* NULL if `mapping` is NULL, is no mapping or lacks the key. */
const Value *value_get(const Value *mapping, const char *key);
/* Fails if the key is absent. `mapping` is not NULL. */
bool value_require(const Value *mapping, const char *key);

bool value_mapping(const Value *value);
/* A mapping with no keys but these. */
bool value_keys(const Value *value, const char *const *known);

/* A list, or one scalar that stands for a list of one. Walk it with value_count and value_item. */
bool value_list(const Value *value);
uint32_t value_count(const Value *value);
const Value *value_item(const Value *value, uint32_t position);

/* The scalar `word`, such as "off". */
bool value_is(const Value *value, const char *word);

bool value_scalar(const Value *value);
/* A scalar that is fit to print: 1 to MAX_NAME bytes, and no control characters. */
bool value_name(const Value *value);

/* These three free the old result and allocate the new one. A path comes out absolute: a relative one
 * starts at the document's folder. */
bool value_text(const Value *value, char **text);
bool value_path(const Value *value, char **path);
bool value_host_port(const Value *value, uint16_t default_port, HostPort *address);

bool value_bool(const Value *value, bool *flag);
bool value_number(const Value *value, double least, double most, double *number);
bool value_integer(const Value *value, int64_t least, int64_t most, int64_t *integer);
bool value_unsigned(const Value *value, uint32_t least, uint32_t most, uint32_t *integer);
bool value_duration(const Value *value, int64_t least_ms, int64_t most_ms, int64_t *duration_ms);
bool value_time(const Value *value, int64_t *time_ms);
/* The position of the value among `words`. */
bool value_choice(const Value *value, const char *const *words, uint32_t *position);
