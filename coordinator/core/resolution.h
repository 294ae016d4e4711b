/* From what nodes reported to what is so: a node that is lost overrides what it had not vouched for, and a
 * doubt is resolved where the missing neighbors have no vote anyway. */
#pragma once

#include "coordinator/core/state.h"

/* After a change from `first` on, to the subject's reported timeline or to the reach of its node. */
void resolve_subject(Coordinator *coordinator, uint32_t subject, Epoch first);

/* Nothing more will be reported about the subject before `end`, so what stands there becomes final. */
void seal_subject(Coordinator *coordinator, uint32_t subject, Epoch end);

/* Calls `visit` for every subject that the node writes. */
void for_each_subject(Coordinator *coordinator, uint32_t node, Epoch epoch,
                      void (*visit)(Coordinator *coordinator, uint32_t subject, Epoch epoch));
