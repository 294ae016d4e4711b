# Eight gateways in two cold rooms, with generated readings. compose.yaml runs each in a container.
epoch: 1s
raise_after: 5s
clear_after: 5s

coordinator:
  address: coordinator:7400

defaults:
  unit: C
  max_age: 10s
  ds18b20: true
  generator: {swing: 1, period: 10m, noise: 0.1}

groups:
  fridge: {sensors: ["fridge*"], generator: {base: 4}}
  freezer: {sensors: ["freezer*"], generator: {base: -18}}

nodes:
  gw1: {address: "gw1:7410", sensors: [fridge1]}
  gw2: {address: "gw2:7410", sensors: [fridge2]}
  gw3: {address: "gw3:7410", sensors: [fridge3]}
  gw4:
    address: gw4:7410
    sensors:
      fridge4: {generator: {faults: [{step: 6, for: 1m, every: 3m}]}}
  gw5: {address: "gw5:7410", sensors: [freezer1]}
  gw6: {address: "gw6:7410", sensors: [freezer2]}
  gw7: {address: "gw7:7410", sensors: [freezer3]}
  gw8:
    address: gw8:7410
    sensors:
      freezer4: {generator: {faults: [{value: -127, for: 30s, every: 5m}]}}

monitors:
  temperature: {threshold: 2}
