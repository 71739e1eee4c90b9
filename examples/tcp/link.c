#include "link.h"

#include <arpa/inet.h>
#include <err.h>
#include <errno.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <net/if.h>
#include <sys/mman.h>
#include <sys/socket.h>

enum { SLOT_SIZE = 2048, SLOTS = 2048, BLOCK_SIZE = 4096, BATCH = 64 };

static int packets;
static char *ring; /* the kernel fills it, on the sender's core */
static unsigned next_slot;

static char frames[BATCH][ETH_HLEN + LINK_MTU];
static struct iovec pieces[BATCH];
static struct mmsghdr messages[BATCH];
static unsigned appended;

static void set_option(int name, const void *value, socklen_t size) {
    if (setsockopt(packets, SOL_PACKET, name, value, size))
        err(1, "cannot set up the packet socket");
}

int link_open(const char *interface) {
    packets = socket(AF_PACKET, SOCK_RAW, 0);
    if (packets < 0 && errno == EPERM)
        errx(1, "a packet socket needs CAP_NET_RAW; examples/tcp/on-veth gives it without root");
    if (packets < 0)
        err(1, "cannot open a packet socket");
    struct sockaddr_ll address = {.sll_family = AF_PACKET,
                                  .sll_protocol = htons(ETH_P_ALL),
                                  .sll_ifindex = if_nametoindex(interface)};
    if (!address.sll_ifindex)
        err(1, "%s", interface);

    /* Version 3 would hold frames back until a block of them is full. */
    set_option(PACKET_VERSION, &(int){TPACKET_V2}, sizeof(int));
    set_option(PACKET_QDISC_BYPASS, &(int){1}, sizeof(int));
    struct tpacket_req shape = {.tp_block_size = BLOCK_SIZE,
                                .tp_block_nr = SLOTS * SLOT_SIZE / BLOCK_SIZE,
                                .tp_frame_size = SLOT_SIZE,
                                .tp_frame_nr = SLOTS};
    set_option(PACKET_RX_RING, &shape, sizeof shape);
    ring = mmap(NULL, SLOTS * SLOT_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, packets, 0);
    if (ring == MAP_FAILED || bind(packets, (struct sockaddr *)&address, sizeof address))
        err(1, "cannot receive from %s", interface);
    return packets;
}

void link_receive(void (*deliver)(const void *frame, size_t length)) {
    for (int i = 0; i < BATCH; i++) {
        struct tpacket2_hdr *slot = (void *)(ring + next_slot * SLOT_SIZE);
        if (!(__atomic_load_n(&slot->tp_status, __ATOMIC_ACQUIRE) & TP_STATUS_USER))
            return;
        deliver((char *)slot + slot->tp_mac, slot->tp_snaplen);
        __atomic_store_n(&slot->tp_status, TP_STATUS_KERNEL, __ATOMIC_RELEASE);
        next_slot = (next_slot + 1) % SLOTS;
    }
}

void *link_append(size_t length) {
    if (appended == BATCH)
        link_flush();
    pieces[appended] = (struct iovec){frames[appended], length};
    messages[appended].msg_hdr = (struct msghdr){.msg_iov = &pieces[appended], .msg_iovlen = 1};
    return frames[appended++];
}

void link_flush(void) {
    /* What the kernel refuses is lost as on a wire, and TCP sends it again. */
    if (appended)
        sendmmsg(packets, messages, appended, MSG_DONTWAIT);
    appended = 0;
}
