#include "stack.h"

#include "link.h"

#include <err.h>
#include <lwip/etharp.h>
#include <lwip/init.h>
#include <lwip/timeouts.h>
#include <netif/ethernet.h>
#include <string.h>
#include <time.h>

static struct netif card;

static err_t transmit(struct netif *, struct pbuf *frame) {
    if (frame->tot_len > SIZEOF_ETH_HDR + LINK_MTU)
        return ERR_BUF;
    pbuf_copy_partial(frame, link_append(frame->tot_len), frame->tot_len, 0);
    return ERR_OK;
}

static void deliver(const void *bytes, size_t length) {
    struct pbuf *frame = pbuf_alloc(PBUF_RAW, length, PBUF_RAM);
    if (!frame)
        return;
    memcpy(frame->payload, bytes, length);
    ethernet_input(frame, &card);
}

static err_t describe_card(struct netif *netif) {
    /* Not the interface's own address, so the kernel's stack ignores our frames. */
    static const uint8_t hardware_address[ETH_HWADDR_LEN] = {2, 0, 0, 0, 0, 2};
    memcpy(netif->hwaddr, hardware_address, ETH_HWADDR_LEN);
    netif->hwaddr_len = ETH_HWADDR_LEN;
    netif->mtu = LINK_MTU;
    netif->flags = NETIF_FLAG_BROADCAST | NETIF_FLAG_ETHARP | NETIF_FLAG_LINK_UP;
    netif->output = etharp_output;
    netif->linkoutput = transmit;
    return ERR_OK;
}

int stack_start(const char *interface, const char *address) {
    ip4_addr_t own, mask = {PP_HTONL(IP_CLASSC_NET)};
    if (!ip4addr_aton(address, &own))
        errx(2, "%s is not an IPv4 address", address);
    int descriptor = link_open(interface);
    lwip_init(); /* tcpip_init would start a thread */
    netif_add(&card, &own, &mask, NULL, NULL, describe_card, ethernet_input);
    netif_set_up(&card);
    return descriptor;
}

/* lwIP reads the exact clock, which costs more than the rest of an empty poll. */
static void run_timers_each_tick(void) {
    static long last_ns;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    if (now.tv_nsec != last_ns)
        sys_check_timeouts();
    last_ns = now.tv_nsec;
}

void stack_receive(void) {
    link_receive(deliver);
    run_timers_each_tick();
}
