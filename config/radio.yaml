# Wireless thermometers that rtl_433 hears. One process serves them all, and is restarted if it ends.
nodes:
  receiver:
    command: [rtl_433, -F, json]
    field: temperature_C
    match: {model: Nexus-TH, channel: "{id}"}
    unit: C
    sensors:
      freezer top: {id: 1}
      freezer middle: {id: 2}
      freezer bottom: {id: 3}

monitors:
  freezer: {threshold: 3}
