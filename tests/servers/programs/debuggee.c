/* Makes a few calls for a debugger to stop at. */
#include <unistd.h>

static int greet(int answer) {
    return getppid() > 0 && write(STDOUT_FILENO, "greeting\n", 9) == 9 ? answer : 1;
}

int main(void) {
    return greet(7);
}
