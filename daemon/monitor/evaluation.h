/* A sensor's duties in each epoch: meet its obligations, keep a proof, and write down the verdict. */
#pragma once

#include "daemon/monitor/engine.h"

/* From the epoch at which it is dirty to the present. */
void sensor_evaluate(Engine *engine, Sensor *sensor);
