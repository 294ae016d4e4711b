/* From the colors of a sensor's links to provisional verdicts, and the evidence for them. */
#pragma once

#include "daemon/monitor/link.h"

/* The reason is REASON_WAITING while open links could change the state. */
Verdict judge_outlier(const Sensor *sensor, Epoch epoch, const LinkView *views);
Verdict judge_pair(const Sensor *sensor, Epoch epoch, uint32_t position, const LinkView *view);

/* Leaves a confirmed epoch as it is. */
void subject_record(Engine *engine, Subject *subject, Epoch epoch, const Verdict *verdict);

/* For the latest epoch. */
void subject_evidence(const Engine *engine, const Subject *subject, Evidence *evidence);
