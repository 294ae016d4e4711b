# Inverters whose logger appends a row to a CSV file every five minutes:
#   time,inverter1,inverter2,inverter3,inverter4
epoch: 5m

nodes:
  plant:
    csv: /var/log/plant/power.csv  # each sensor reads the column of its name
    unit: kW
    valid: [0, 120]
    stuck_after: 2h  # 0 is exempt, so the night is no fault
    sensors: [inverter1, inverter2, inverter3, inverter4]

monitors:
  # Within 2 kW or about 15%, whichever is more.
  power: {threshold: 2, tolerance: 15%, raise_after: 1h, clear_after: 1h}
