# A cold room with six probes, each on a node of its own. The readings are generated, and three go wrong.
epoch: 250ms
raise_after: 1s
clear_after: 1s

coordinator:
  address: 127.0.0.1:17400
  http: off
  store: off

defaults:
  unit: C
  max_age: 2s
  ds18b20: true
  generator: {base: -18, swing: 0.5, period: 1m, noise: 0.03}

nodes:
  gw1: {address: "127.0.0.1:17401", sensors: [shelf1]}
  gw2: {address: "127.0.0.1:17402", sensors: [shelf2]}
  gw3:
    address: 127.0.0.1:17403
    sensors:
      shelf3: {generator: {faults: [{drift: 0.2, after: 2s}]}}
  gw4: {address: "127.0.0.1:17404", sensors: [shelf4]}
  gw5:
    address: 127.0.0.1:17405
    sensors:
      shelf5: {generator: {faults: [{silence: true, after: 6s}]}}
  gw6:
    address: 127.0.0.1:17406
    sensors:
      shelf6: {generator: {faults: [{value: -127, after: 11s}]}}

monitors:
  # Which probe is the odd one out?
  coldroom: {threshold: 2}
  # Are these two still alike?
  twins: {query: pairs, threshold: 1, sensors: [shelf2, shelf3]}
