# The smallest useful fleet: one daemon beside an MQTT broker, comparing sensors that zigbee2mqtt publishes.
# Make the key with `oddout keygen` in this file's folder, then run `oddout up mqtt-gateway.yaml`.
nodes:
  gateway:
    mqtt: {broker: localhost, subscribe: "zigbee2mqtt/#", topic: "zigbee2mqtt/house1/{sensor}"}
    field: temperature
    unit: C
    max_age: 1h  # battery sensors are silent for long while nothing changes
    sensors: [Bench North, Bench South, Door, Roof]
monitors:
  temperature: {threshold: 2}
