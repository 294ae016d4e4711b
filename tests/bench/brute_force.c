/* The yardstick for `oddout replay`: reads `epoch,NAME,...` and compares every pair in every epoch.
 * Usage: brute_force FILE THRESHOLD MIN_SUPPORT. Prints how many sensor-epochs disagree. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_SENSORS = 64,
};

int main(int argc, char **argv)
{
    FILE *file = argc == 4 ? fopen(argv[1], "r") : NULL;
    char line[4096];
    if (!file || !fgets(line, sizeof line, file))
        return 2;
    double threshold = strtod(argv[2], NULL) * (1 + 1e-9);
    long needed = strtol(argv[3], NULL, 10), disagreeing = 0;
    while (fgets(line, sizeof line, file)) {
        double values[MAX_SENSORS];
        int count = 0;
        char *rest;
        strtol(line, &rest, 10);
        while (*rest == ',' && count < MAX_SENSORS)
            values[count++] = strtod(rest + 1, &rest);
        for (int a = 0; a < count; a++) {
            long support = -1; /* it is similar to itself */
            for (int b = 0; b < count; b++)
                support += fabs(values[a] - values[b]) <= threshold;
            disagreeing += support < needed;
        }
    }
    printf("%ld\n", disagreeing);
    return fclose(file) != 0;
}
