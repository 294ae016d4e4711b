#include "tests/fuzz/tamper.h"

#include <float.h>
#include <math.h>

#include "common/base/memory.h"

size_t tamper_bytes(Choices *choices, uint8_t *bytes, size_t size, size_t capacity)
{
    size_t at = choose_below(choices, size + 1);
    switch (choose_below(choices, 4)) {
    case 0:
        return at;
    case 1:
        if (at < size)
            bytes[at] ^= (uint8_t)choose_number(choices, 1);
        return size;
    case 2:
        return at + choose_bytes(choices, bytes + at, choose_below(choices, capacity - at + 1));
    default:
        return size + choose_bytes(choices, bytes + size, choose_below(choices, capacity - size + 1) % 16);
    }
}

static uint64_t tamper_integer(Choices *choices, uint64_t was)
{
    uint64_t nearby = choose_number(choices, 1) % 16 - 8;
    switch (choose_below(choices, 5)) {
    case 0:
        return was + nearby;
    case 1:
        return nearby;
    case 2:
        return was ^ (uint64_t)1 << choose_below(choices, 64);
    case 3:
        return ((uint64_t)1 << choose_below(choices, 64)) + nearby;
    default:
        return choose_number(choices, 8);
    }
}

static double tamper_real(Choices *choices, double was)
{
    static const double factors[] = {0, -1, 2, 1e-40, 1e30, 1e99, DBL_MIN, DBL_MAX, INFINITY, NAN};
    return (choose_below(choices, 2) ? was : 1) * factors[choose_below(choices, COUNT_OF(factors))];
}

static size_t value_size(ProtobufCType type)
{
    switch (type) {
    case PROTOBUF_C_TYPE_INT64:
    case PROTOBUF_C_TYPE_SINT64:
    case PROTOBUF_C_TYPE_SFIXED64:
    case PROTOBUF_C_TYPE_UINT64:
    case PROTOBUF_C_TYPE_FIXED64:
    case PROTOBUF_C_TYPE_DOUBLE:
        return sizeof(uint64_t);
    case PROTOBUF_C_TYPE_BYTES:
        return sizeof(ProtobufCBinaryData);
    case PROTOBUF_C_TYPE_STRING:
    case PROTOBUF_C_TYPE_MESSAGE:
        return sizeof(void *);
    default:
        return sizeof(uint32_t);
    }
}

static void tamper_binary(Choices *choices, ProtobufCBinaryData *binary)
{
    size_t capacity = binary->len + 64;
    binary->data = memory_resize(binary->data, capacity, 1);
    binary->len = tamper_bytes(choices, binary->data, binary->len, capacity);
}

/* Returns the message that the value is, if it is one. A missing one is made. */
static ProtobufCMessage *tamper_value(Choices *choices, const ProtobufCFieldDescriptor *field, void *value)
{
    size_t size = value_size(field->type);
    ProtobufCMessage **inner = value;
    switch (field->type) {
    case PROTOBUF_C_TYPE_MESSAGE:
        if (!*inner)
            *inner = protobuf_c_message_unpack(field->descriptor, NULL, 0, choices->bytes);
        return *inner;
    case PROTOBUF_C_TYPE_STRING:
        break;
    case PROTOBUF_C_TYPE_BYTES:
        tamper_binary(choices, value);
        break;
    case PROTOBUF_C_TYPE_DOUBLE:
        *(double *)value = tamper_real(choices, *(double *)value);
        break;
    case PROTOBUF_C_TYPE_FLOAT:
        *(float *)value = (float)tamper_real(choices, *(float *)value);
        break;
    default:
        bytes_put(value, size, tamper_integer(choices, bytes_get(value, size)));
    }
    return NULL;
}

/* One of a repeated field's items, which may be a new one; NULL if the last was dropped instead. */
static void *choose_item(Choices *choices, const ProtobufCFieldDescriptor *field, uint8_t **items,
                         size_t *count)
{
    size_t size = value_size(field->type), choice = choose_below(choices, *count + 2);
    if (choice < *count)
        return *items + choice * size;
    if (choice == *count || *count == 0) {
        *items = memory_resize(*items, *count + 1, size);
        return memset(*items + (*count)++ * size, 0, size);
    }
    void *last = *items + --*count * size;
    if (field->type == PROTOBUF_C_TYPE_MESSAGE)
        protobuf_c_message_free_unpacked(*(ProtobufCMessage **)last, NULL);
    else if (field->type == PROTOBUF_C_TYPE_BYTES)
        free(((ProtobufCBinaryData *)last)->data);
    return NULL;
}

void tamper_field(Choices *choices, ProtobufCMessage *message)
{
    while (message && message->descriptor->n_fields > 0) {
        const ProtobufCFieldDescriptor *field =
            &message->descriptor->fields[choose_below(choices, message->descriptor->n_fields)];
        void *value = (uint8_t *)message + field->offset;
        void *quantifier = (uint8_t *)message + field->quantifier_offset;
        if (field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF && *(uint32_t *)quantifier != field->id)
            return;
        if (field->label == PROTOBUF_C_LABEL_REPEATED)
            value = choose_item(choices, field, value, quantifier);
        message = value ? tamper_value(choices, field, value) : NULL;
    }
}
