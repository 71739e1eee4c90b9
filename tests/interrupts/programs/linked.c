int spin_in_library(void (*also)(const volatile int *, int));

static void spin(const volatile int *firings, int end) {
    while (*firings < end)
        ;
}

int main(void) {
    return spin_in_library(spin);
}
