#include <stdio.h>

int main(void)
{
    fputs("oddout-node: not implemented\n", stderr);
    return 1;
}
