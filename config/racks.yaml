# A node on each server, reading its own intake temperature. The nodes share a switch, so they use multicast.
key: [fleet.key, old.key]  # two only while the key is being changed; the first is preferred
epoch: 10s
heartbeat: 5m
multicast: 239.255.74.2:7402
interface: eth0

coordinator:
  address: monitor.example:7400

defaults:
  # hwmon's numbers change between boots. Its thousandths are scaled without being asked.
  file: /sys/bus/i2c/devices/1-0048/hwmon/hwmon*/temp1_input
  unit: C
  max_age: 1m

# A node without a list of sensors has one, of its own name.
nodes:
  top: {address: top.example}
  middle: {address: middle.example}
  bottom: {address: bottom.example}
  annex:  # on another network
    address: annex.example
    multicast: off
    command: ipmitool -c sdr get "Inlet Temp" | cut -d, -f2

monitors:
  intake:
    measure: l1  # the sum of the differences over the last six epochs
    window: 6
    threshold: 24
    neighbors:
      lists:  # being neighbors is mutual, so each pair is named once
        top: [middle, bottom]
        middle: [bottom, annex]
        bottom: [annex]
