/* Takes the rows of tables into series, and counts what it cannot use. */
#pragma once

#include "cli/recording/dictionary.h"
#include "cli/recording/layout.h"

typedef struct {
    Recording *recording;
    const ReadOptions *options;
    Dictionary names; /* "sensor\nquantity" for each of the recording's series */
} Collector;

/* The series are left in the order of the rows, and may be empty. */
bool collect_rows(Collector *collector, const Layout *layout, Error *error);
