#include "cli/recording/vocabulary.h"

#include <ctype.h>

#include "common/base/memory.h"

static const char *const role_names[] = {
    [ROLE_TIME] = "time|timestamp|datetime|date|lastchanged|lastupdated|createdat|ts|t|unixtime|unix|utc|"
                  "timeutc|datetimeutc|timestamputc|dateutc|localtime|timems|timestampms|times|timesec|"
                  "elapsed|elapsedtime|seconds|secs|millis|minutes|hours|epochtime|epochms|dt|"
                  "zeit|zeitstempel|datum|fecha|heure|tijd",
    [ROLE_COUNTER] = "epoch|step|tick|round|sample|index|idx|record|row|entryid|no|nr|n|seq|unnamed0",
    [ROLE_CALENDAR] = "year|month|day|hour|minute|second",
    [ROLE_SENSOR] = "entityid|entity|sensorid|sensor|sensorname|moteid|mote|probe|probeid|sourcekey|deviceid|"
                    "device|devicename|deveui|nodeid|node|stationid|station|stationname|inverter|inverterid|"
                    "logger|loggerid|serial|serialnumber|mac|statisticid|topic|host|hostname|instance|tag|"
                    "name|series|channel|room|siteid|site|locationid|location|source|id",
    [ROLE_QUANTITY] = "quantity|field|parameter|metric|variable|measurand|property|datatype|type|measurement",
    [ROLE_VALUE] = "value|reading|val|state|mean|avg|wert|valor|valeur",
    [ROLE_UNIT] = "unit|units|unitofmeasurement|uom",
    [ROLE_DETAIL] = "lat|lon|lng|long|latitude|longitude|altitude|elevation|table|plantid",
};

#define CELSIUS "°C|ºC|℃|degC|deg C"
#define FAHRENHEIT "°F|ºF|℉|degF|deg F"

static const char units[] =
    CELSIUS "|" FAHRENHEIT "|%|%RH|Pa|hPa|kPa|mbar|bar|psi|mV|Volts|mA|kW|MW|Wh|kWh|"
            "ppm|ppb|lx|lux|µg/m³|ug/m3|µg/m3|W/m2|W/m²|m/s|km/h|mm|cm|kg|dB|dBm|Hz|rpm|unit|units";
/* These are also names of sensors, so they need brackets. */
static const char short_units[] = "C|F|K|V|A|W|m|s|h|g|l|ms|min";

static const struct {
    const char *name, *words;
} quantities[] = {
    {"temperature", "temp|temperature|temperatur|temperatura|tempc|tempf|celsius|fahrenheit"},
    {"humidity", "hum|humidity|rh|humid|luftfeuchtigkeit|humedad"},
    {"pressure", "pressure|press|baro"},
    {"dew point", "dewpt|dewpoint|dew"},
    {"battery", "battery|batt|battv|bat"},
    {"voltage", "voltage|volt"},
    {"power", "power"},
    {"energy", "energy|yield"},
    {"light", "light|lux|illuminance"},
    {"signal", "rssi|linkquality|lqi|snr"},
};

Cell vocabulary_stem(Cell name)
{
    size_t length = 0;
    while (length < name.length && !strchr(",([", name.text[length]))
        length++;
    return length ? cell_trim((Cell){name.text, length}) : name;
}

Meaning vocabulary_role(Cell name)
{
    if (cell_equal(name, cell_of("#")))
        return (Meaning){ROLE_COUNTER, 1};
    char letters[32];
    Cell stem = vocabulary_stem(name), word = {letters, 0};
    for (size_t i = 0; i < stem.length && word.length < sizeof letters; i++)
        if (!ispunct((unsigned char)stem.text[i]) && stem.text[i] != ' ')
            letters[word.length++] = stem.text[i];
    for (Role role = ROLE_NONE + 1; word.length && role < COUNT_OF(role_names); role++) {
        int rank = cell_among(word, role_names[role]);
        if (rank >= 0)
            return (Meaning){role, rank};
    }
    return (Meaning){ROLE_NONE, 0};
}

static bool is_any_unit(Cell cell)
{
    return cell_among(cell, units) >= 0 || cell_among(cell, short_units) >= 0;
}

bool vocabulary_is_unit(Cell cell)
{
    bool bracketed = cell.length > 2 && (cell.text[0] == '[' || cell.text[0] == '(');
    return bracketed || cell_among(cell, units) >= 0;
}

Cell vocabulary_unit_in(const char *name)
{
    for (const char *at = strpbrk(name, ",(["); at; at = strpbrk(at + 1, ",([")) {
        Cell unit = cell_trim((Cell){at + 1, strcspn(at + 1, ",()[]")});
        if (is_any_unit(unit))
            return unit;
    }
    const char *last = strrchr(name, ' ');
    return last && vocabulary_is_unit(cell_of(last + 1)) && !strchr("[(", last[1]) ? cell_of(last + 1)
                                                                                   : cell_of("");
}

/* The last such word counts: "sensor.temp_probe_battery" is a battery. */
const char *vocabulary_quantity_in(const char *name)
{
    const char *found = NULL;
    while (*name) {
        Cell word = word_take(&name);
        for (size_t i = 0; word.length && i < COUNT_OF(quantities); i++)
            found = cell_among(word, quantities[i].words) >= 0 ? quantities[i].name : found;
    }
    return found;
}

bool vocabulary_is_celsius(const char *unit)
{
    return unit && cell_among(cell_of(unit), CELSIUS "|C") >= 0;
}

bool vocabulary_is_fahrenheit(const char *unit)
{
    return unit && cell_among(cell_of(unit), FAHRENHEIT "|F") >= 0;
}
