/* Noticing silence: which nodes are overdue, which are lost, and when that becomes final. */
#pragma once

#include "coordinator/core/state.h"

/* Tells the shell, and revises the node's timelines. */
void attendance_set(Coordinator *coordinator, uint32_t node, Reach reach);

/* Stops waiting for the node. */
void attendance_give_up(Coordinator *coordinator, uint32_t node);

/* Does what is due, and sets `sweep_ms`. */
void attendance_sweep(Coordinator *coordinator, int64_t now_ms);
