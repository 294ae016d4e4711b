# Two quantities from each ESPHome sensor, and neighborhoods from positions.
defaults:
  mqtt:
    broker: broker.example:8883  # this port turns TLS on
    username: oddout
    password_file: mqtt.password  # one line; only the nodes that connect need it
    topic: "{sensor}/sensor/{quantity}/state"
  quantities:
    temperature: {unit: C, valid: [-20, 70]}
    humidity: {unit: "%", valid: [0, 100], stuck_after: 12h}  # a wet sensor holds 99.9

nodes:
  house:
    sensors:  # positions in meters
      bench1: {position: [0, 0]}
      bench2: {position: [4, 0]}
      bench3: {position: [8, 0], quantities: {temperature: {offset: 0.4}}}
      bench4: {position: [0, 5]}
      bench5: {position: [4, 5]}
      bench6: {position: [8, 5], quantities: {humidity: off}}

# A monitor that is named after a quantity compares that one.
monitors:
  temperature:
    threshold: 2.5
    neighbors: {nearest: 3}
  humidity:
    threshold: 10
    neighbors: {radius: 7}
