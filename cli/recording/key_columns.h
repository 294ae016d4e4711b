/* Finds the columns of a long table that say which sensor and which quantity a row is about. */
#pragma once

#include "cli/recording/layout.h"

/* Sets the layout's sensor, quantity and unit columns; none for a wide table. */
bool key_columns_find(Layout *layout, const ReadOptions *options, Error *error);

bool layout_is_key(const Layout *layout, uint32_t column);
