#include <stdio.h>

int main(void)
{
    fputs("oddout-coordinator: not implemented\n", stderr);
    return 1;
}
