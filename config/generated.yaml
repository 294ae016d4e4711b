# Needs no hardware: generated readings with a fault of each kind, and both queries.
epoch: 500ms
heartbeat: 5s
raise_after: 2s
clear_after: 2s

defaults:
  unit: C
  max_age: 2s
  generator: {base: 20, swing: 1, period: 5m, noise: 0.05}

# The coordinator is on loopback by default, and then the nodes need no addresses.
nodes:
  left:
    sensors:
      steady:
      drifting: {generator: {faults: [{drift: 0.2, after: 3s}]}}
      unplugged: {generator: {faults: [{value: -127, after: 10s}]}}
  right:
    sensors:
      calm:
      flat battery: {generator: {faults: [{silence: true, after: 15s}]}}
      by the door: {generator: {faults: [{step: 4, for: 10s, every: 1m}]}}

monitors:
  outliers: {threshold: 2, min_support: 1}
  twins:  # says whenever these two part or meet again
    query: pairs
    sensors: [steady, calm]
    measure: l2
    window: 4
    threshold: 1
