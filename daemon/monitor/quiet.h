/* The short way through an epoch in which nothing has happened. It only ever finds that a full evaluation
 * would change nothing, and touches far less memory in doing so. */
#pragma once

#include "daemon/monitor/engine.h"

/* Once the sensor has its links. */
void quiet_init(Sensor *sensor);

/* For a sensor that is not dirty, in the epoch just sampled. True if every obligation is met and every
 * color is as in the epoch before. */
bool sensor_is_quiet(Sensor *sensor, Epoch epoch);
