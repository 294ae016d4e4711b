# A source of each kind that the units could lock out. Only `hot` disagrees.
epoch: 1s
raise_after: 3s
heartbeat: 5s
coordinator:
  address: localhost:7400
  alert: {command: [sh, -c, "cat >>/var/lib/oddout/alerts"]}
nodes:
  gw-1:
    address: 127.0.0.1:7410
    sensors:
      loopback: {file: /sys/class/net/lo/ifindex, offset: 19}
      script: {command: [echo, "20"]}
  gw-2:
    address: 127.0.0.1:7411
    mqtt: {broker: localhost, topic: "t/{sensor}"}
    sensors: [cool, hot]
monitors:
  heat: {threshold: 2}
