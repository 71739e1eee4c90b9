/*
 * Counts primes, and meanwhile echoes UDP datagrams within microseconds, on the same thread.
 *
 *     ferry cc --interrupts -O2 echo.c -o echo
 *     ./echo 100000000        # prints its port
 */
#include <ferry/async.h>

#include <err.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>

static int server;
static char bytes[65536];
static struct sockaddr_in peer;
static socklen_t peer_size = sizeof peer;
static volatile int is_ending; /* the callbacks read it at any time */

static void post(int number, long size, long address_size, void (*then)(long, void *)) {
    struct ferry_entry *entry;
    if (is_ending || ferry_async_take(&entry))
        return;
    *entry = (struct ferry_entry){
        .number = number, .args = {server, (long)bytes, size, 0, (long)&peer, address_size}};
    ferry_async_submit_then(entry, then, NULL);
}

static void receive(long sent, void *unused);

static void reply(long received, void *unused) {
    (void)unused;
    post(SYS_sendto, received < 0 ? 0 : received, peer_size, receive);
}

static void receive(long sent, void *unused) {
    (void)sent, (void)unused;
    post(SYS_recvfrom, sizeof bytes, (long)&peer_size, reply);
}

int main(int argc, char **argv) {
    long limit = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
    if (limit < 2)
        errx(2, "usage: echo LIMIT");
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    server = socket(AF_INET, SOCK_DGRAM, 0);
    if (server < 0 || bind(server, (struct sockaddr *)&address, size) ||
        getsockname(server, (struct sockaddr *)&address, &size) || ferry_async_use_interrupts(0))
        err(1, "cannot start");
    dprintf(1, "port %d\n", ntohs(address.sin_port));
    receive(0, NULL);

    long primes = 0;
    for (long number = 2; number < limit; number++) {
        long divisor = 2;
        while (divisor <= number / divisor && number % divisor)
            divisor++;
        primes += divisor > number / divisor;
    }
    printf("%ld primes\n", primes);

    is_ending = 1;
    shutdown(server, SHUT_RD); /* ends the receive that is out */
    return ferry_async_wait_all(-1) != 0;
}
