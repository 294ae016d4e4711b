key: [a.key, b.key]
epoch: 2s
heartbeat: 1m
history: 500
max_clock_skew: 5s
raise_after: 4s
multicast: 239.1.2.3:7402
interface: lo
coordinator:
  address: "[::1]:7400"
  listen: 0.0.0.0:7400
  retention: 30d
  http: off
  alert: {command: [a, b], timeout: 5s}
  mqtt: {broker: h, topic: t}
gossip: {monitor: m, position: true, partners: neighbors, clusters: 4, rounds: 9, sigmas: 4, every: 1h}
defaults: {unit: C, max_age: 1m, valid: [-9, 9], error_codes: [7], stuck_after: 1h, scale: 2}
groups: {g: [a, "b*"], h: {sensors: [c, d], offset: 1}}
nodes:
  n:
    address: n:1
    mqtt: {broker: h, topic: "x/{sensor}"}
    sensors:
      a: &a {position: [0, 1], field: t.u, match: {id: 7}, time_field: at}
      b: *a
  o:
    address: 10.0.0.1:2
    sensors:
      c: {position: [1, 1], generator: {base: 1, faults: [{drift: 1, after: 2s, for: 2s, every: 1m}]}}
      d: {position: [2, 1], trace: {file: t.csv, start: 2027-01-01T00:00:00Z}}
monitors:
  m: {threshold: 2, measure: l3, window: 2, min_support: 1, neighbors: {nearest: 2}}
  p: {threshold: 0.9, measure: cosine, window: 3, query: pairs, mode: convex, neighbors: {radius: 5}}
  q: {threshold: 1, tolerance: 30%, sensors: [a, c], neighbors: {lists: {a: [c]}}}
