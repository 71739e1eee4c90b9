#include "support/mailbox.h"

#include "support/board.h"
#include "support/check.h"

#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

static const struct sockaddr_un address = {AF_UNIX, "mailbox"};

struct envelope {
    struct msghdr message;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
};

static struct cmsghdr *prepare_envelope(struct envelope *envelope) {
    *envelope = (struct envelope){
        .message = {.msg_control = envelope->control, .msg_controllen = sizeof envelope->control}};
    return CMSG_FIRSTHDR(&envelope->message);
}

int mailbox_open(void) {
    int mailbox = MUST(socket(AF_UNIX, SOCK_DGRAM, 0));
    MUST(bind(mailbox, (const struct sockaddr *)&address, sizeof address));
    announce();
    return mailbox;
}

int mailbox_connect(void) {
    int mailbox = MUST(socket(AF_UNIX, SOCK_DGRAM, 0));
    await_announcement();
    MUST(connect(mailbox, (const struct sockaddr *)&address, sizeof address));
    return mailbox;
}

void send_descriptor(int mailbox, int descriptor) {
    struct envelope envelope;
    struct cmsghdr *header = prepare_envelope(&envelope);
    header->cmsg_len = CMSG_LEN(sizeof descriptor);
    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(header), &descriptor, sizeof descriptor);
    MUST(sendmsg(mailbox, &envelope.message, 0));
}

int receive_descriptor(int mailbox) {
    struct envelope envelope;
    struct cmsghdr *header = prepare_envelope(&envelope);
    MUST(recvmsg(mailbox, &envelope.message, 0));
    CHECK(!(envelope.message.msg_flags & MSG_CTRUNC));
    CHECK_EQUAL(header->cmsg_type, SCM_RIGHTS);
    int descriptor = -1;
    memcpy(&descriptor, CMSG_DATA(header), sizeof descriptor);
    return descriptor;
}
