#include "coordinator/shell/office.h"

int main(int argc, char **argv)
{
    return service_main(&office_hooks, argc, argv);
}
