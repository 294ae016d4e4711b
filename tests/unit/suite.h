#pragma once

#include <check.h>

/* Each test file defines this, and adds its tests with tcase_add_test. */
void add_tests(TCase *tests);
