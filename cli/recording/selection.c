#include "cli/recording/selection.h"

#include "cli/recording/names.h"
#include "cli/recording/tidy.h"
#include "cli/recording/vocabulary.h"
#include "common/base/limits.h"
#include "common/base/memory.h"

static void replace_text(char **text, char *with)
{
    free(*text);
    *text = with;
}

/* "hall_temp" becomes the quantity "temp" of the sensor "hall". */
static bool split_name(Series *series, const char *quantity)
{
    const char *name = series->sensor, *at = NULL;
    for (const char *found = name; *quantity && (found = strcasestr(found, quantity)); found++)
        at = found;
    if (!at)
        return false;
    const char *after = at + strlen(quantity);
    while (is_letter(*after))
        after++;
    while (at > name && strchr(" _-./:", at[-1]))
        at--;
    after += at == name ? strspn(after, " _-./:") : 0;
    char *sensor = memory_format("%.*s%s", (int)(at - name), name, after);
    replace_text(&series->sensor, *sensor ? memory_copy_text(sensor) : memory_copy_text(name));
    free(sensor);
    return true;
}

static bool refuse_quantity(const Recording *recording, const char *quantity, Error *error)
{
    Dictionary seen = {0};
    char *known = NULL;
    for (Series *series = recording->series; series < recording_end(recording); series++) {
        const char *name = strcmp(series->quantity, "value") == 0 ? series->sensor : series->quantity;
        uint32_t count = seen.count;
        if (dictionary_add(&seen, cell_of(name)) == count)
            listing_add(&known, name);
    }
    error_set(error, ERROR_INPUT, "--quantity: '%s' is no column, and is not in any of the names %s",
              quantity, known);
    dictionary_free(&seen);
    free(known);
    return false;
}

static bool claim(Recording *recording, const char *quantity, bool by_sensor, bool *claimed)
{
    bool found = false;
    for (uint32_t i = 0; i < recording->series_count; i++) {
        Series *series = &recording->series[i];
        if (claimed[i] ||
            !(by_sensor ? split_name(series, quantity) : strcasecmp(series->quantity, quantity) == 0))
            continue;
        replace_text(&series->quantity, memory_copy_text(quantity));
        found = claimed[i] = true;
    }
    return found;
}

static bool keep_asked_quantities(Recording *recording, const ReadOptions *options, Error *error)
{
    bool *claimed = memory_new(recording->series_count, sizeof *claimed), found = true;
    for (const char *list = options->quantities; found && *list;) {
        char *quantity = cell_printable(list_take(&list, ','));
        *APPEND(recording->quantities, recording->quantity_count) = quantity;
        found = claim(recording, quantity, false, claimed) ||
                (!(options->quantity_is_hint && !strchr(options->quantities, ',')) &&
                 claim(recording, quantity, true, claimed)) ||
                refuse_quantity(recording, quantity, error);
    }
    for (uint32_t i = 0; found && i < recording->series_count; i++)
        recording->series[i].count *= claimed[i];
    free(claimed);
    if (!found && options->quantity_is_hint && recording->quantity_count == 1 &&
        !strchr(options->quantities, ',')) {
        free(recording->quantities[--recording->quantity_count]);
        return true;
    }
    return found;
}

static const char *quantity_of(const Series *series)
{
    return series->quantity;
}

static const char *unit_of(const Series *series)
{
    return series->unit ? series->unit : "";
}

static const char *kind_of(const Series *series)
{
    return series->kind ? series->kind : "";
}

/* Keeps the largest group, if it and some other have a label. Returns a listing of what it dropped. */
static char *keep_largest_group(Recording *recording, const char *(*label_of)(const Series *),
                                bool list_labels)
{
    Dictionary labels = {0};
    uint32_t *sizes = memory_new(recording->series_count, sizeof *sizes), largest = 0;
    for (Series *series = recording->series; series < recording_end(recording); series++) {
        sizes[dictionary_add(&labels, cell_of(label_of(series)))]++;
    }
    char *dropped = NULL;
    for (uint32_t i = 0; i < labels.count; i++)
        if (sizes[i] > sizes[largest] ||
            (sizes[i] == sizes[largest] && cell_equal(labels.keys[i], cell_of("temperature"))))
            largest = i;
    bool mixed = labels.count > 1 && labels.keys[largest].length &&
                 labels.count - (dictionary_find(&labels, cell_of("")) != NOT_FOUND) > 1;
    for (Series *series = recording->series; series < recording_end(recording); series++) {
        uint32_t group = dictionary_find(&labels, cell_of(label_of(series)));
        if (!mixed || group == largest)
            continue;
        if (sizes[group])
            listing_add(&dropped, list_labels ? label_of(series) : series->sensor);
        sizes[group] *= !list_labels;
        series->count = 0;
    }
    dictionary_free(&labels);
    free(sizes);
    tidy_drop_empty(recording);
    return dropped;
}

static void keep_alike(Recording *recording, const char *(*label_of)(const Series *), const char *what)
{
    char *dropped = keep_largest_group(recording, label_of, false);
    if (dropped)
        recording_note(recording, "left out for another %s (--sensors picks any): %s", what, dropped);
    free(dropped);
}

static void keep_commonest_quantity(Recording *recording)
{
    char *dropped = keep_largest_group(recording, quantity_of, true);
    if (dropped)
        recording_note(recording, "the quantity is '%s'; --quantity picks another: %s",
                       recording->series[0].quantity, dropped);
    free(dropped);
}

static void list_quantities(Recording *recording)
{
    Dictionary seen = {0};
    for (Series *series = recording->series; series < recording_end(recording); series++) {
        if (dictionary_add(&seen, cell_of(series->quantity)) == recording->quantity_count)
            *APPEND(recording->quantities, recording->quantity_count) = memory_copy_text(series->quantity);
    }
    dictionary_free(&seen);
}

static void unify_degrees(Recording *recording)
{
    char *celsius = NULL;
    for (Series *series = recording->series; series < recording_end(recording); series++) {
        celsius = !celsius && vocabulary_is_celsius(series->unit) ? memory_copy_text(series->unit) : celsius;
    }
    for (Series *series = recording->series; series < recording_end(recording); series++) {
        bool converts = celsius && vocabulary_is_fahrenheit(series->unit);
        for (size_t i = 0; converts && i < series->count; i++)
            series->samples[i].value = (series->samples[i].value - 32) / 1.8;
        if (converts)
            recording_note(recording, "converted from %s to %s: %s", series->unit, celsius, series->sensor);
        if (converts || vocabulary_is_celsius(series->unit))
            replace_text(&series->unit, memory_copy_text(celsius));
    }
    free(celsius);
}

/* "a, b" may be one name, and "Temp" is short for "Temp, °C". A name as it is written comes first. */
static bool sensor_matches(const char *pattern, const char *name, bool exactly)
{
    if (exactly)
        return strcmp(pattern, name) == 0;
    char *wanted = name_folded(pattern), *folded = name_folded(name);
    bool matches =
        name_matches(wanted, folded) || cell_equal(vocabulary_stem(cell_of(name)), cell_of(pattern));
    free(wanted);
    free(folded);
    return matches;
}

/* Moves the series that match to `*kept` and on. Those before it were matched earlier. */
static bool move_matches(Recording *recording, const char *pattern, bool exactly, uint32_t *kept)
{
    bool found = false;
    for (uint32_t i = 0; i < recording->series_count; i++) {
        Series series = recording->series[i];
        if (!sensor_matches(pattern, series.sensor, exactly))
            continue;
        found = true;
        if (i >= *kept) {
            memmove(&recording->series[*kept + 1], &recording->series[*kept], (i - *kept) * sizeof series);
            recording->series[(*kept)++] = series;
        }
    }
    return found;
}

static bool refuse_sensor(const Recording *recording, const char *pattern, Error *error)
{
    char *known = NULL;
    for (Series *series = recording->series; series < recording_end(recording); series++) {
        listing_add(&known, series->sensor);
    }
    error_set(error, ERROR_INPUT, "--sensors: there are no readings of '%s'; the sensors are %s", pattern,
              known);
    free(known);
    return false;
}

/* They end up in the order of the list. */
static bool keep_asked_sensors(Recording *recording, const char *list, Error *error)
{
    uint32_t kept = 0;
    bool found = move_matches(recording, list, true, &kept);
    for (bool more = !found; more; more = found && *list) {
        char *pattern = cell_printable(list_take(&list, ','));
        found = move_matches(recording, pattern, true, &kept) ||
                move_matches(recording, pattern, false, &kept) || refuse_sensor(recording, pattern, error);
        free(pattern);
    }
    for (uint32_t i = kept; i < recording->series_count; i++)
        recording->series[i].count = 0;
    tidy_drop_empty(recording);
    return found;
}

bool selection_apply(Recording *recording, const ReadOptions *options, Error *error)
{
    if (options->quantities && !keep_asked_quantities(recording, options, error))
        return false;
    tidy_drop_empty(recording);
    if (options->sensors && !keep_asked_sensors(recording, options->sensors, error))
        return false;
    bool quantities_chosen =
        recording->quantity_count || (options->value_columns && !options->quantity_column);
    if (!quantities_chosen)
        keep_commonest_quantity(recording);
    unify_degrees(recording);
    if (!options->sensors && !options->quantities && !options->value_columns &&
        recording->clock != CLOCK_EPOCHS) {
        keep_alike(recording, unit_of, "unit");
        keep_alike(recording, kind_of, "kind of reading");
    }
    if (recording->quantity_count == 0)
        list_quantities(recording);
    return recording->quantity_count <= MAX_QUANTITIES ||
           error_set(error, ERROR_INPUT, "more quantities than the limit of %d", MAX_QUANTITIES);
}
