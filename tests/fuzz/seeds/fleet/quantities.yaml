coordinator: {address: 127.0.0.1:7400}
defaults:
  quantities:
    t: {file: "/s/*/{id}"}
    h: {command: [c, "{sensor}"]}
    p: {csv: f.csv, field: "{sensor}"}
    s: {stdin: true, match: {id: "{id}"}}
nodes: {n: {sensors: {a: {id: 1}, b: {id: 2}}}}
monitors: {m: {threshold: 1, quantities: [t, h], neighbors: all}}
