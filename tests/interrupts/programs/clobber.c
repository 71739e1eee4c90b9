/* Runs generated loops under a handler that changes all that a function may. It fails if that never
 * fires, unless there is an argument. */
#include <errno.h>
#include <ferry/interrupt.h>

void run_loops(void);

static volatile long firings;

#define EACH(numbers, text) ".irp n," numbers "\n" text "\n.endr\n"
#define LOW "0,1,2,3,4,5,6,7"
#define SIXTEEN LOW ",8,9,10,11,12,13,14,15"
#define HIGH "16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31"

static void clobber(void *unused) {
    (void)unused;
    firings++;
    errno = EDOM;
    __asm__ volatile(EACH(SIXTEEN, "pcmpeqd %xmm\\n, %xmm\\n"));
    if (__builtin_cpu_supports("avx2"))
        __asm__ volatile(EACH(SIXTEEN, "vpcmpeqd %ymm\\n, %ymm\\n, %ymm\\n"));
    if (__builtin_cpu_supports("avx512bw")) {
        __asm__ volatile(EACH(SIXTEEN "," HIGH, "vpternlogd $255, %zmm\\n, %zmm\\n, %zmm\\n"));
        __asm__ volatile(EACH(LOW, "knotq %k\\n, %k\\n"));
    }
    __asm__ volatile(EACH(LOW, "fldpi") EACH(LOW, "fstp %st"));
    __asm__ volatile(EACH("rax,rcx,rdx,rsi,rdi,r8,r9,r10,r11", "movq $-3, %\\n"));
}

int main(int argc, char **argv) {
    (void)argv;
    ferry_interrupt_register(FERRY_INTERRUPT_SHORTEST, clobber, 0);
    *(volatile int *)&errno = 0;
    run_loops();
    return *(volatile int *)&errno || (argc == 1 && !firings);
}
