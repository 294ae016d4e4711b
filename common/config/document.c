/* Builds the tree from libyaml's events. Its own loader accepts duplicate keys and cyclic aliases. */
#include "common/config/document.h"

#include <errno.h>
#include <sodium.h>
#include <string.h>
#include <yaml.h>

#include "common/base/memory.h"

enum {
    MAX_ANCHORS = 1000,
};

typedef struct {
    char *name;
    const Value *value;
    uint32_t weight; /* the number of values under it */
} Anchor;

typedef struct {
    Document *document;
    const char *text;
    yaml_parser_t parser;
    Value *open[MAX_DOCUMENT_DEPTH]; /* the lists and mappings that have not ended */
    Anchor pending[MAX_DOCUMENT_DEPTH];
    uint32_t depth;
    const Value *key; /* waits for its value */
    Anchor *anchors;
    uint32_t anchor_count, weight;
} Builder;

static Value *value_new(Document *document, ValueKind kind, yaml_mark_t mark, const char *text)
{
    size_t size = strlen(text) + 1;
    Value *value = memory_new(1, sizeof *value + size);
    *value = (Value){
        .document = document,
        .text = memcpy(value + 1, text, size),
        .line = (uint32_t)mark.line + 1,
        .column = (uint32_t)mark.column + 1,
        .kind = kind,
    };
    *APPEND(document->values, document->value_count) = value;
    return value;
}

static bool attach(Builder *builder, Value *value, uint32_t weight)
{
    builder->weight += weight;
    if (builder->weight > MAX_DOCUMENT_VALUES)
        return value_fail(value, "the file has more than %d values", MAX_DOCUMENT_VALUES);
    if (builder->depth == 0) {
        if (builder->document->root)
            return value_fail(value, "a second document starts here; the file must have only one");
        builder->document->root = value;
        return true;
    }
    Value *parent = builder->open[builder->depth - 1];
    if (parent->kind == VALUE_MAPPING && !builder->key) {
        builder->key = value;
        return value->kind == VALUE_SCALAR || value_fail(value, "a key must be plain text");
    }
    value->key = builder->key;
    builder->key = NULL;
    *APPEND(parent->items, parent->count) = value;
    return true;
}

/* Takes over the name. An anchor counts only once its value has ended, which rules out cycles. */
static bool remember(Builder *builder, Anchor anchor)
{
    if (!anchor.name)
        return true;
    *APPEND(builder->anchors, builder->anchor_count) = anchor;
    return builder->anchor_count <= MAX_ANCHORS ||
           value_fail(anchor.value, "the file has more than %d anchors", MAX_ANCHORS);
}

static bool take_scalar(Builder *builder, const yaml_event_t *event)
{
    const char *text = (const char *)event->data.scalar.value;
    bool empty = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
                 (!text[0] || strcmp(text, "~") == 0 || strcmp(text, "null") == 0);
    Value *value = value_new(builder->document, empty ? VALUE_EMPTY : VALUE_SCALAR, event->start_mark,
                             empty ? "" : text);
    if (strlen(text) != event->data.scalar.length)
        return value_fail(value, "text cannot hold a zero byte");
    if (event->data.scalar.tag)
        return value_fail(value, "tags are not supported; quote text that starts with '!'");
    return attach(builder, value, 1) &&
           remember(builder, (Anchor){memory_copy_text((const char *)event->data.scalar.anchor), value, 1});
}

static bool take_alias(Builder *builder, const yaml_event_t *event)
{
    const char *name = (const char *)event->data.alias.anchor;
    Value *value = value_new(builder->document, VALUE_EMPTY, event->start_mark, "");
    for (uint32_t i = builder->anchor_count; i-- > 0;) {
        const Anchor *anchor = &builder->anchors[i];
        if (strcmp(anchor->name, name) != 0)
            continue;
        value->kind = anchor->value->kind;
        value->text = anchor->value->text;
        for (uint32_t item = 0; item < anchor->value->count; item++)
            *APPEND(value->items, value->count) = anchor->value->items[item];
        return attach(builder, value, anchor->weight);
    }
    return value_fail(value, "no anchor '%s' ends before this; quote text that starts with '*'", name);
}

static bool begin_collection(Builder *builder, ValueKind kind, yaml_mark_t mark, const yaml_char_t *anchor)
{
    Value *value = value_new(builder->document, kind, mark, "");
    if (builder->depth == MAX_DOCUMENT_DEPTH)
        return value_fail(value, "this is nested more than %d deep", MAX_DOCUMENT_DEPTH);
    uint32_t weight_before = builder->weight;
    if (!attach(builder, value, 1))
        return false;
    builder->pending[builder->depth] = (Anchor){memory_copy_text((const char *)anchor), value, weight_before};
    builder->open[builder->depth++] = value;
    return true;
}

static int compare_keys(const void *a, const void *b)
{
    const Value *one = (*(Value *const *)a)->key, *other = (*(Value *const *)b)->key;
    int order = strcmp(one->text, other->text);
    if (order != 0)
        return order;
    return one->line != other->line ? (int)one->line - (int)other->line
                                    : (int)one->column - (int)other->column;
}

static bool check_duplicates(const Value *mapping)
{
    if (mapping->count < 2)
        return true;
    Value **sorted = memory_new(mapping->count, sizeof *sorted);
    memcpy(sorted, mapping->items, mapping->count * sizeof *sorted);
    qsort(sorted, mapping->count, sizeof *sorted, compare_keys);
    bool unique = true;
    for (uint32_t i = 1; unique && i < mapping->count; i++)
        if (strcmp(sorted[i]->key->text, sorted[i - 1]->key->text) == 0)
            unique = value_fail(sorted[i]->key, "duplicate key '%s'; the first is on line %u",
                                sorted[i]->key->text, sorted[i - 1]->key->line);
    free(sorted);
    return unique;
}

static bool end_collection(Builder *builder)
{
    Anchor anchor = builder->pending[--builder->depth];
    anchor.weight = builder->weight - anchor.weight;
    return remember(builder, anchor) && (anchor.value->kind == VALUE_LIST || check_duplicates(anchor.value));
}

static bool take_event(Builder *builder, const yaml_event_t *event)
{
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        return take_scalar(builder, event);
    case YAML_ALIAS_EVENT:
        return take_alias(builder, event);
    case YAML_SEQUENCE_START_EVENT:
        return begin_collection(builder, VALUE_LIST, event->start_mark, event->data.sequence_start.anchor);
    case YAML_MAPPING_START_EVENT:
        return begin_collection(builder, VALUE_MAPPING, event->start_mark, event->data.mapping_start.anchor);
    case YAML_SEQUENCE_END_EVENT:
    case YAML_MAPPING_END_EVENT:
        return end_collection(builder);
    default:
        return true;
    }
}

/* libyaml gives only an offset for bytes that it cannot decode. */
static yaml_mark_t mark_at(const char *text, size_t offset)
{
    yaml_mark_t mark = {0};
    for (size_t i = 0; i < offset; i++) {
        mark.line += text[i] == '\n';
        mark.column = text[i] == '\n' ? 0 : mark.column + 1;
    }
    return mark;
}

static const char *syntax_hint(const yaml_parser_t *parser)
{
    if (parser->error == YAML_READER_ERROR)
        return "; save the file as UTF-8";
    if (strstr(parser->problem, "cannot start any token"))
        return "; indent with spaces, not tabs, and quote text that starts with a sign";
    if (strstr(parser->problem, "expected ','") || strstr(parser->problem, "alphabetic or numeric"))
        return "; close every bracket, and quote text that has { } [ ] or * in it";
    return "; check the indentation and the quotes";
}

static bool fail_syntax(Builder *builder)
{
    const yaml_parser_t *parser = &builder->parser;
    if (!parser->problem)
        return error_set(builder->document->error, ERROR_SYSTEM, "out of memory");
    yaml_mark_t mark = parser->error == YAML_READER_ERROR ? mark_at(builder->text, parser->problem_offset)
                                                          : parser->problem_mark;
    char context[128] = "";
    if (parser->context && parser->context_mark.line != mark.line)
        snprintf(context, sizeof context, " %s from line %zu", parser->context,
                 parser->context_mark.line + 1);
    return value_fail(value_new(builder->document, VALUE_EMPTY, mark, ""), "%s%s%s", parser->problem, context,
                      syntax_hint(parser));
}

static bool build(Builder *builder)
{
    for (;;) {
        yaml_event_t event;
        if (!yaml_parser_parse(&builder->parser, &event))
            return fail_syntax(builder);
        bool ended = event.type == YAML_STREAM_END_EVENT, taken = take_event(builder, &event);
        yaml_event_delete(&event);
        if (ended || !taken)
            return taken;
    }
}

static void builder_free(Builder *builder)
{
    yaml_parser_delete(&builder->parser);
    for (uint32_t i = 0; i < builder->depth; i++)
        free(builder->pending[i].name);
    for (uint32_t i = 0; i < builder->anchor_count; i++)
        free(builder->anchors[i].name);
    free(builder->anchors);
}

static char *folder_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    char *written = slash ? memory_format("%.*s", (int)(slash - path) + 1, path) : memory_copy_text(".");
    char *absolute = realpath(written, NULL);
    if (!absolute)
        return written;
    free(written);
    return absolute;
}

Document *document_parse(const char *path, const char *text, size_t size, Error *error)
{
    if (size > MAX_DOCUMENT_BYTES) {
        error_set(error, ERROR_INPUT, "%s: the file is larger than %d MiB", path, MAX_DOCUMENT_BYTES >> 20);
        return NULL;
    }
    Document *document = memory_new(1, sizeof *document);
    *document = (Document){.path = memory_copy_text(path), .folder = folder_of(path), .error = error};
    Builder builder = {.document = document, .text = size ? text : ""};
    const char *no_break = memmem(builder.text, size, "\u00a0", strlen("\u00a0"));
    if (no_break)
        document->no_break_line = (uint32_t)mark_at(text, (size_t)(no_break - text)).line + 1;
    crypto_shorthash((uint8_t *)&document->text_hash, (const uint8_t *)builder.text, size,
                     (const uint8_t[crypto_shorthash_KEYBYTES]){0});
    yaml_parser_initialize(&builder.parser);
    yaml_parser_set_input_string(&builder.parser, (const unsigned char *)builder.text, size);
    bool built = build(&builder);
    builder_free(&builder);
    if (!built) {
        document_free(document);
        return NULL;
    }
    if (!document->root)
        document->root = value_new(document, VALUE_EMPTY, (yaml_mark_t){0}, "");
    return document;
}

Document *document_read(const char *path, Error *error)
{
    /* Pages that are never touched cost nothing. One byte more shows that the file is too large. */
    char *text = memory_resize(NULL, MAX_DOCUMENT_BYTES + 1, 1);
    FILE *file = fopen(path, "re");
    size_t size = file ? fread(text, 1, MAX_DOCUMENT_BYTES + 1, file) : 0;
    Document *document = NULL;
    if (!file || ferror(file))
        error_set(error, ERROR_INPUT, "%s: %s", path, strerror(errno));
    else
        document = document_parse(path, text, size, error);
    if (file)
        fclose(file);
    free(text);
    return document;
}

void document_free(Document *document)
{
    if (!document)
        return;
    for (uint32_t i = 0; i < document->value_count; i++) {
        free(document->values[i]->items);
        free(document->values[i]);
    }
    free(document->values);
    free(document->path);
    free(document->folder);
    free(document);
}
