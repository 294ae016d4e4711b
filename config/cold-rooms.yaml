# Two cold rooms with DS18B20 probes, on two gateways. The coordinator is a third host.
coordinator:
  address: 192.0.2.10:7400

defaults:
  unit: C
  valid: [-40, 30]  # anything else is a broken probe, and has no vote
  stuck_after: 6h

nodes:
  cold1:  # a Raspberry Pi with the probes on its own 1-Wire bus
    address: 192.0.2.11:7410
    file: /sys/bus/w1/devices/{id}/w1_slave
    sensors:
      coldroom1/shelf1: {id: 28-00000a1b2c01}
      coldroom1/shelf2: {id: 28-00000a1b2c02, offset: -0.3}
      coldroom1/shelf3: {id: 28-00000a1b2c03}
      coldroom1/door: {id: 28-00000a1b2c04}

  cold2:  # the probes hang on a Tasmota board
    address: 192.0.2.12:7410
    mqtt: {broker: localhost, topic: tele/cold2/SENSOR}
    # The number in DS18B20-N shifts when a probe drops out, so pick by the Id beside the value.
    field: DS18B20*.Temperature
    match: {Id: "{id}"}
    sensors:
      coldroom2/shelf1: {id: 0A1B2C3D}
      coldroom2/shelf2: {id: 0A1B2C3E}
      coldroom2/shelf3: {id: 0A1B2C3F}

# Sensors of one group are each other's neighbors. A group can carry settings too.
groups:
  coldroom1: ["coldroom1/*"]
  coldroom2:
    sensors: ["coldroom2/*"]
    max_age: 20m  # Tasmota reports every 5 minutes

monitors:
  temperature:
    threshold: 2
    raise_after: 10m  # an open door passes sooner
