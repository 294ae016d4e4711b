/* Finds a table's delimiter, its header and where its rows begin. */
#pragma once

#include "cli/recording/table.h"

/* Sets the table's dialect, columns with their names and units, and body. */
bool header_find(Table *table, Cell text, const TableOptions *options, Error *error);
