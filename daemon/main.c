#include "daemon/shell/station.h"

int main(int argc, char **argv)
{
    return service_main(&station_hooks, argc, argv);
}
