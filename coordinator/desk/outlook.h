/* How each sensor stands now, in each of its monitors. Status and MQTT are both made from this. */
#pragma once

#include "coordinator/desk/desk.h"

typedef struct {
    State state;
    const char *reason;
    bool confirmed_any;
    Epoch confirmed; /* through this epoch, if any */
} Judgment;

typedef struct {
    uint32_t monitor, member;
    uint32_t subject; /* where its values are; FLEET_NONE if it writes none */
    Judgment judgment;
    uint32_t similar, usable; /* of its pairs, under the pair query */
    uint32_t next;            /* the sensor's next row, or FLEET_NONE */
} OutlookRow;

typedef struct {
    OutlookRow *rows;
    uint32_t
        *worst; /* for each sensor, the row that needs attention most, which starts its list; or FLEET_NONE */
} Outlook;

/* What was restored for a node that has not reported since is unknown: it may have died meanwhile. */
Judgment subject_judgment(const Desk *desk, uint32_t subject);

Outlook outlook_take(const Desk *desk);
void outlook_free(Outlook *outlook);

Judgment outlook_judgment(const Outlook *outlook, uint32_t sensor);
/* The sensor's entry in the status. */
json_t *outlook_sensor_json(const Outlook *outlook, const Desk *desk, uint32_t sensor);

/* 0 for agreement, and more for states that need more attention. */
int state_urgency(State state);
