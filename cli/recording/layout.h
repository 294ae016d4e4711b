/* What each column of an export holds. */
#pragma once

#include "cli/recording/times.h"

enum {
    MAX_SENSOR_COLUMNS = 4,
};

typedef struct {
    Table *table;
    Times times;
    Shape shape;
    uint32_t sensor_columns[MAX_SENSOR_COLUMNS], sensor_column_count; /* of SHAPE_LONG */
    uint32_t quantity_column, unit_column;                            /* may be NOT_FOUND */
    uint32_t *values, value_count;                                    /* the columns to read */
    char *unused;            /* a listing of the columns that were passed over */
    char *sensor;            /* of SHAPE_FILES */
    bool picked_by_quantity; /* the value columns are the quantities that were asked for, in order */
} Layout;

/* For tables whose times are settled. They are looked at together to tell a file for each sensor from a file
 * for each month. */
bool layouts_find(Layout *layouts, uint32_t count, const ReadOptions *options, Error *error);

/* Tells the operator. */
void layout_describe(const Layout *layout, Recording *recording);

/* The table too. */
void layout_free(Layout *layout);
