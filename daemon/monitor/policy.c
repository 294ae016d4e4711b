#include "daemon/monitor/policy.h"

static const Policy policies[MODE_COUNT] = {
    [MODE_WITNESS] = {ZONE_WIDE, REPLY_IF_HELPFUL, .predict = true, .witnesses = true},
    [MODE_SIMPLE] = {ZONE_BALL, REPLY_ALWAYS},
    [MODE_CONVEX] = {ZONE_CONVEX_BALL, REPLY_ALWAYS},
    [MODE_AUTOBALANCE] = {ZONE_BALL, REPLY_NEVER},
    [MODE_CONVEX_AUTOBALANCE] = {ZONE_CONVEX_BALL, REPLY_NEVER},
    [MODE_BROADCAST] = {ZONE_CONVEX_BALL, REPLY_NEVER}, /* Convex Autobalance, by multicast */
};

Policy policy_of(const FleetMonitor *monitor)
{
    Policy policy = policies[monitor->mode];
    policy.witnesses &= !monitor->pairs;
    return policy;
}
