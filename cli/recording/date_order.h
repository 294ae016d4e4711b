/* Whether 01/02/2024 is in January or in February. */
#pragma once

#include "cli/recording/layout.h"

/* Settles the order of the first layout, and with it that of all later ones from the same program: a file
 * for the 13th says how to read the file for the 12th. Fails if their dates leave it open. */
bool date_order_settle(Layout *layouts, uint32_t count, Error *error);
