/* Changes to a valid message. Random bytes seldom get past the first checks of a protocol with state. */
#pragma once

#include <protobuf-c/protobuf-c.h>

#include "tests/fuzz/choices.h"

/* Gives one field, at any depth, another value or length. The message must be from malloc, as unpacked. */
void tamper_field(Choices *choices, ProtobufCMessage *message);

/* Cuts the bytes short, flips some or adds some. Returns their new size. */
size_t tamper_bytes(Choices *choices, uint8_t *bytes, size_t size, size_t capacity);
