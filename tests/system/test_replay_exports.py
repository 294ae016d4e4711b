"""One set of readings, saved in the ways that programs and people save them."""
import gzip
import random
import re
from datetime import datetime, timedelta, timezone

import pytest

from harness import oddout
from harness_replay import refusal, replay, saved

START = datetime(2024, 3, 12, 23, 40, tzinfo=timezone.utc)
TIMES = [START + timedelta(minutes=minute) for minute in range(40)]
READINGS = {
    "attic": [4.5 - 0.25 * i for i in range(40)],
    "cellar": [4.75 - 0.25 * i for i in range(40)],
    "hall": [4.0 - 0.25 * i + 1200.5 * (15 <= i < 30) for i in range(40)],
    "küche": [5.0 - 0.25 * i for i in range(40)],
}
VERDICTS = [["0", name, "", "agrees"] for name in READINGS] + [["15", "hall", "", "disagrees"],
                                                               ["30", "hall", "", "agrees"]]


def spell(pattern):
    return pattern if callable(pattern) else lambda time: time.strftime(pattern)


def comma(value):
    return str(value).replace(".", ",")


def wide(time="%F %T", header="time", joint=",", number=str, label="{}"):
    rows = [[header, *map(label.format, READINGS)]]
    rows += [[spell(time)(at), *(number(values[i]) for values in READINGS.values())]
             for i, at in enumerate(TIMES)]
    return "".join(joint.join(row) + "\n" for row in rows)


def long(header="time,sensor,value", row="{time},{name},{value}", time="%F %T", grouped=False, jitter_s=0):
    cells = [(i, n) for i in range(len(TIMES)) for n in range(len(READINGS))]
    names = list(READINGS)
    lines = [row.format(time=spell(time)(TIMES[i] + timedelta(seconds=n * jitter_s)), name=names[n],
                        value=READINGS[names[n]][i], other=50 + (i * 7 + n) % 9)
             for i, n in (sorted(cells, key=lambda cell: cell[1]) if grouped else cells)]
    return "".join(line + "\n" for line in [header, *lines] if line)


def reordered(text, order):
    header, *rows = text.splitlines(keepends=True)
    return header + "".join(order(rows))


def shuffled(rows):
    return random.Random(1).sample(rows, len(rows))


def with_line(text, number, line):
    lines = text.splitlines(keepends=True)
    return "".join([*lines[:number - 1], line + "\n", *lines[number - 1:]])


SAME = {
    "wide": wide(),
    "long": long(),
    "long shuffled": reordered(long(), shuffled),
    "wide shuffled": reordered(wide(), shuffled),
    "newest first": reordered(wide(), reversed),
    "semicolons and decimal commas": wide(joint=";", number=comma),
    "quoted decimal commas": wide(number=lambda value: f'"{comma(value)}"'),
    "tabs": wide(joint="\t"),
    "bars": wide(joint=" | "),
    "aligned with spaces": wide(joint="  ", number="{:9.2f}".format),
    "plotting comment": "# " + wide("%FT%T", joint=" "),
    "byte-order mark and CRLF": "\ufeff" + wide().replace("\n", "\r\n"),
    "CR": wide().replace("\n", "\r"),
    "all quoted": re.sub(r"[^,\n]+", r'"\g<0>"', long()),
    "title and details": "Export, March\nSerial,1234\nSaved,2024-03-14\n\n" + wide(),
    "padded title": "Cold rooms;;;;\n;;;;\n" + wide(joint=";", number=comma) + ";;;;\n",
    "empty rows": long().replace("\n", "\n\n"),
    "row of units": with_line(wide(), 2, ",°C,°C,°C,°C"),
    "upper case": long("TIME,Sensor,VALUE"),
    "one name in upper case": long().replace("küche", "KÜCHE", 1),
    "thousands": wide(joint=";", number=lambda value: f"{value:,.2f}".translate({44: 46, 46: 44})),
    "units in cells": wide(number="{} °C".format),
    "day first": wide("%d/%m/%Y %H:%M"),
    "month first, 12 hours": wide("%-m/%-d/%y %I:%M:%S %p"),
    "short year last": wide("%d.%m.%y %H:%M"),
    "month by name": wide('"%b %d, %Y %H:%M"'),
    "date and time apart": wide("%d.%m.%Y;%T", header="Datum;Zeit", joint=";"),
    "time with dots": wide("%d/%m/%Y;%H.%M.%S", header="Date;Time", joint=";"),
    "one site and a status": wide(lambda at: f"{at:%F %T},north,{'ok' if at.minute % 7 else 'check'}",
                                  header="time,site,status"),
    "calendar columns": wide("%Y,%-m,%-d,%-H,%-M", header="year,month,day,hour,minute"),
    "zones in cells": wide(lambda at: at.astimezone(timezone(timedelta(hours=at.minute % 3))).isoformat()),
    "zone in the header": wide(lambda at: f"{at - timedelta(hours=5):%F %T}", header='"Time, GMT-05:00"'),
    "unix": wide(lambda at: f"{at.timestamp():.0f}", header="epoch"),
    "unix milliseconds": long(time=lambda at: f"{at.timestamp() * 1000:.0f}"),
    "spreadsheet days": wide(lambda at: f"{at.timestamp() / 86400 + 25569:.6f}"),
    "index of a data frame": wide(lambda at: f"{TIMES.index(at)},{at:%F %T}", header=",time"),
    "long without a header": long(""),
    "long under unknown names": long("kdy,co,kolik", jitter_s=7),
    "long in another order": long("v,note,place,when", "{value},ok,{name},{time}", grouped=True, jitter_s=7),
    "long with more readings": long("ts,device,rssi,temperature", "{time},{name},-{other},{value}"),
    "long with a battery first": long("ts,device,battery,pm", "{time},{name},{other},{value}"),
    "Home Assistant": long("entity_id,state,last_changed", "{name},{value},{time}", "%FT%T.000Z", True, 7),
    "InfluxDB": "#group,false,false,true,false,false,true,true\n#default,_result,,,,,,\n" + long(
        ",result,table,_start,_time,_value,_field,room",
        ",,0,2024-03-01T00:00:00Z,{time},{value},temp,{name}", "%FT%TZ", True),
    "TOA5": '"TOA5","shed","CR300","1","Std","CPU:a.CR3","2","t"\n' + with_line(with_line(
        wide(lambda at: f'"{at:%F %T}",{TIMES.index(at)},12.{at.minute}', '"TIMESTAMP","RECORD","BattV"'),
        2, '"TS","RN","Volts","Deg C","Deg C","Deg C","Deg C"'), 3, '"","","Min","Smp","Smp","Smp","Smp"'),
}


@pytest.mark.parametrize("form", SAME)
def test_any_form_gives_the_same_result(tmp_path, form):
    got = replay(tmp_path, saved(tmp_path / "a.csv", SAME[form]), "--threshold", 2)
    assert got.readings == READINGS
    assert got.verdicts == VERDICTS
    assert got.summary["start"].rstrip("Z") == "2024-03-12T23:40:00"
    assert not any(got.summary["skipped"].values())


@pytest.mark.parametrize("text", [
    wide(lambda at: str(TIMES.index(at)), header="epoch"),
    wide(lambda at: str(TIMES.index(at) * 0.5), header="time (s)"),
    wide("%H:%M:%S"),
    wide(lambda at: "", header="").replace("\n,", "\n")[1:],
], ids=["epochs", "seconds", "times of day", "no time"])
def test_readings_without_dates(tmp_path, text):
    got = replay(tmp_path, "-", "--threshold", 2, input=text)
    assert (got.readings, got.verdicts) == (READINGS, VERDICTS)


@pytest.mark.parametrize("clock", ["epoch", "time"])
def test_sensors_may_have_any_name(tmp_path, clock):
    names = ["room", "probe", "node", "t", "n", "value", "7"]
    rows = [f"{i if clock == 'epoch' else at},20,{20 + i % 2},20,20,21,20.5,20\n"
            for i, at in enumerate(TIMES)]
    got = replay(tmp_path, "-", input=",".join([clock, *names]) + "\n" + "".join(rows))
    assert list(got.readings) == names


def test_whole_numbers_from_a_data_frame(tmp_path):
    text = "epoch,mote_id,value\n" + "".join(f"{i}.0,{n}.0,{n}.5\n" for i in range(9) for n in (7, 8))
    assert replay(tmp_path, "-", input=text).readings == {"7.0": [7.5] * 9, "8.0": [8.5] * 9}


def test_gzip(tmp_path):
    packed = gzip.compress(long().encode())
    (tmp_path / "a.gz").write_bytes(packed)
    assert replay(tmp_path, tmp_path / "a.gz").readings == READINGS
    (tmp_path / "a.gz").write_bytes(packed[:-40])
    assert "cut short" in refusal(tmp_path / "a.gz")


@pytest.mark.sanitized
def test_a_file_for_each_sensor_and_day(tmp_path):
    """The files of the 13th settle the dates of the 12th, and one logger was set to Fahrenheit."""
    for name, values in READINGS.items():
        unit, convert = ("°F", lambda value: value * 1.8 + 32) if name == "hall" else ("°C", float)
        for day in (12, 13):
            rows = [f"{i},{at:%m/%d/%y %r},{50 + i % 3},{convert(values[i]):.3f}\n"
                    for i, at in enumerate(TIMES) if at.day == day]
            saved(tmp_path / "logs" / f"{name}_2024-03-{day}.csv",
                  f'"Plot Title: {name}"\n"#","Date Time, GMT+00:00","RH, %","Temp, {unit} (S/N: {name})"\n'
                  + "".join(rows))
    got = replay(tmp_path, *sorted((tmp_path / "logs").iterdir()), "--threshold", 2)
    assert got.readings == {name: pytest.approx(values) for name, values in READINGS.items()}
    assert got.verdicts == VERDICTS


def test_loggers_that_put_their_name_over_the_row_numbers(tmp_path):
    paths = [saved(tmp_path / f"{name}.txt",
                   f"{name},Time,Humidity(%rh),Celsius(°C),High Alarm,Serial Number\n"
                   + "".join(f"{i + 1},{at:%F %T},{50 + i % 3},{values[i]},8.0{'' if i else ',0100277'}\n"
                             for i, at in enumerate(TIMES))) for name, values in READINGS.items()]
    got = replay(tmp_path, *paths, "--threshold", 2)
    assert got.readings == READINGS and got.verdicts == VERDICTS


def test_dates_with_dots_that_follow_each_other_have_the_day_first(tmp_path):
    path = saved(tmp_path / "a.csv", "Zeit;a;b\n01.12.2026 23:59;1;2\n02.12.2026 00:00;1;2\n")
    assert replay(tmp_path, path).summary["start"].startswith("2026-12-01")
    path = saved(tmp_path / "b.csv", "Zeit;a;b\n12.01.2026 23:59;1;2\n12.02.2026 00:00;1;2\n")
    assert "--date-format" in refusal(path)


def test_a_wide_file_for_each_day(tmp_path):
    header, *rows = wide().splitlines(keepends=True)
    paths = [saved(tmp_path / f"{i}.csv", header + "".join(rows[i:i + 20])) for i in (20, 0)]
    assert replay(tmp_path, *paths).readings == READINGS


@pytest.mark.parametrize("text", [
    long("time,sensor,temp,hum", "{time},{name},{value},{other}"),
    long("time,sensor,what,value", "{time},{name},temp,{value}\n{time},{name},hum,{other}"),
    wide(number="{},50".format, label="{0}_temp,{0}_hum"),
], ids=["columns", "rows", "names"])
def test_several_quantities(tmp_path, text):
    path = saved(tmp_path / "a.csv", text)
    assert replay(tmp_path, path, "--quantity", "temp").readings == READINGS
    both = replay(tmp_path, path, "--quantity", "temp,hum", "--threshold", 10)
    assert both.readings["hall/temp"] == READINGS["hall"] and min(both.readings["hall/hum"]) >= 50
    assert both.verdicts == VERDICTS
    assert replay(tmp_path, path).summary["sensors"] == 4


def test_numbered_sensors_without_a_header_keep_their_empty_cells(tmp_path):
    rows = [f"{at:%F %T}.5 {900 + i} {n + 1} {'' if n == 2 else 40 + i % 4} {values[i]}\n"
            for n, values in enumerate(READINGS.values()) for i, at in enumerate(TIMES)]
    path = saved(tmp_path / "a.txt", "".join(rows))
    assert list(replay(tmp_path, path).readings) == ["1", "2", "4"]
    named = replay(tmp_path, path, "--columns", "date,time,n,mote,rh,t", "--quantity", "t")
    assert list(named.readings.values()) == list(READINGS.values())


@pytest.mark.parametrize("line, kind", [
    ("2024-03-12 23:41:30,hall", "cell_count"),
    ("2024-03-12 23:41:30,hall,21,5", "cell_count"),
    ('2024-03-12 23:41:30,"hall,99', "quote"),
    ("time,sensor,value", "header"),
    ("2024-02-30 23:41:30,hall,99", "time"),
    ("2024-03-12 23:41:30,,99", "sensor"),
    ("2024-03-12 23:41:30,hall,", "missing"),
    ("2024-03-12 23:41:30,hall,NaN", "missing"),
    ('2024-03-12 23:41:30,hall,"21,5"', "not_a_number"),
    ("2024-03-12 23:41:30,hall,1e999", "not_a_number"),
    ("2024-03-12 23:41:30,hall,99 kW", "not_a_number"),
    ("2024-03-12 23:41:30,hall," + "x" * 200_000, "not_a_number"),
    ("2024-03-12 23:59:00,hall,99", "same_time"),
    ("1970-01-01 00:00:09,hall,99", "stray_time"),
], ids=lambda value: value[:34])
def test_a_bad_line_costs_only_itself(tmp_path, line, kind):
    path = saved(tmp_path / "a.csv", with_line(long(), 9, line))
    got = replay(tmp_path, path, "--threshold", 2)
    assert got.readings == READINGS
    assert {name: count for name, count in got.summary["skipped"].items() if count} == {kind: 1}
    assert kind.endswith("_time") or "a.csv:9" in oddout("replay", path).stdout


def test_a_bad_first_line_is_counted_too(tmp_path):
    assert replay(tmp_path, "-", input=with_line(long(), 2, "no,such,row")).summary["skipped"]["time"] == 1


def test_a_reading_is_held_until_it_is_too_old_or_unavailable(tmp_path):
    text = re.sub(r"(?m)^2024-03-13 00:.*,attic,.*\n", "", long())
    text += "2024-03-12 23:50:30,cellar,unavailable\n"
    got = replay(tmp_path, saved(tmp_path / "a.csv", text), "--threshold", 2)
    assert got.readings["attic"][19:] == [READINGS["attic"][19]] * 16 + [None] * 5
    assert [row for row in got.verdicts if row[3] == "stale"] == [["10", "cellar", "", "stale"],
                                                                  ["35", "attic", "", "stale"]]


@pytest.mark.parametrize("text, flag, value, start, first", [
    ("time,a,b\n01/02/2024 10:00,1,2\n01/02/2024 10:01,1,2\n", "--date-format", "dmy", "2024-02-01", 1),
    ("time,a,b\n01/02/2024 23:59,1,2\n01/03/2024 00:00,1,2\n", "--date-format", "mdy", "2024-01-02", 1),
    ("time,a,b\n21.04.08 10:00,1,2\n21.04.08 10:01,1,2\n", "--date-format", "ymd", "2021-04-08", 1),
    ("time,a,b\n2024#032 10h,1,2\n2024#032 11h,1,2\n", "--date-format", "%Y#%j %Hh", "2024-02-01", 1),
    ('time,a,b\n2024-02-01,"1,234",2\n2024-02-02,"1,235",2\n', "--decimal", "point", "2024-02-01", 1234),
    ("time;a;b\n2024-02-01;1.234;987\n2024-02-02;1.235;990\n", "--decimal", "comma", "2024-02-01", 1234),
])
def test_ambiguity_is_refused_with_the_flag_that_settles_it(tmp_path, text, flag, value, start, first):
    path = saved(tmp_path / "a.csv", text)
    message = refusal(path)
    assert "a.csv:2:" in message and flag in message
    got = replay(tmp_path, path, flag, value)
    assert (got.summary["start"][:10], got.readings["a"][0]) == (start, first)


def test_files_of_another_make_do_not_settle_dates(tmp_path):
    day_first = saved(tmp_path / "a.csv", "Zeit;a\n13.03.2024 10:00;1\n13.03.2024 10:01;1\n")
    unclear = saved(tmp_path / "b.csv", "time,b\n03/12/2024 10:00,1\n03/12/2024 10:01,1\n")
    assert "b.csv:2:" in refusal(day_first, unclear)


REFUSED = {
    "empty": "",
    "no rows of numbers": "time,a,b\n",
    "UTF-8": wide().encode("utf-16").decode("utf-8", "surrogateescape"),
    "JSON": '{"time": 1, "a": 2}\n',
    "a.csv:3: the line is longer": with_line(wide(), 3, "1," * 600_000),
    "more columns than the limit": "epoch" + ",a" * 20_001 + "\n0" + ",1" * 20_001 + "\n",
    "more sensors than the limit": "time,sensor,value\n" + "".join(f"1,s{i},2\n" for i in range(20_001)),
    "--most-alike": "epoch" + "".join(f",s{i}" for i in range(300)) + "\n0" + ",1" * 300 + "\n",
    "a.csv:2: this row and many others": wide(number=comma),
    "two columns are named 'hall'": wide().replace("attic", "hall"),
    "a.csv:42: a second header": wide() + wide().replace("attic,cellar", "cellar,attic"),
}


@pytest.mark.parametrize("message", REFUSED)
def test_refusals_name_the_cause(tmp_path, message):
    assert message in refusal(saved(tmp_path / "a.csv", REFUSED[message]))


@pytest.mark.sanitized
def test_names_stay_text(tmp_path):
    text = (long().replace("attic", "=SUM(A1)").replace("cellar", '"say ""a,b"""')
            .replace("hall", "\x1b[2Jhall").replace("küche", "k\udcfcche%s"))
    path = saved(tmp_path / "a.csv", text)
    got = replay(tmp_path, path, "--threshold", 2)
    assert set(got.summary["names"]) == {"=SUM(A1)", 'say "a,b"', "\\x1b[2Jhall", "k\\xfcche%s"}
    written = {"'=SUM(A1)", 'say "a,b"', "\\x1b[2Jhall", "k\\xfcche%s"}
    assert {row[1] for row in got.verdicts} == set(got.readings) == written
    report = oddout("replay", path, "--threshold", 2).stdout
    assert "\x1b" not in report and "\\x1b[2Jhall disagrees since 2024-03-12 23:55 (15m)" in report


def test_a_name_from_an_old_spreadsheet_says_why_it_looks_odd(tmp_path):
    (tmp_path / "old.csv").write_bytes("epoch,Kühl,b,c\n0,30,20,20\n".encode("cp1252"))
    got = replay(tmp_path, tmp_path / "old.csv", "--threshold", 2)
    assert got.verdicts[0] == ["0", r"K\xfchl", "", "disagrees"]
    assert any("CSV UTF-8" in note for note in got.summary["notes"])


def test_from_and_to(tmp_path):
    got = replay(tmp_path, "-", "--from", "2024-03-12 23:45", "--to", "2024-03-12", input=long())
    assert got.readings == {name: values[5:20] for name, values in READINGS.items()}
