#include "strace/kinds.h"

#include "strace/constants.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>

namespace ferry::strace {
namespace {

bool is_socket(int kind) {
    return kind == FILE_KIND_connection || kind == FILE_KIND_tcp || kind == FILE_KIND_udp ||
           kind == FILE_KIND_local || kind == FILE_KIND_socket;
}

bool has_path(int kind) {
    return kind == FILE_KIND_file || kind == FILE_KIND_directory || kind == FILE_KIND_pipe ||
           kind == FILE_KIND_device;
}

file_kind kind_by_path(Text path) {
    const bool is_device = path.starts_with("/dev/") && !path.starts_with("/dev/shm/");
    return is_device ? FILE_KIND_device : FILE_KIND_file;
}

// An annotation overrules what is known, since a filtered log hides closes, unless that is finer.
int kind_by_annotation(Text annotation, int known) {
    if (!skip(annotation, "<"))
        return known;
    std::string unescaped;
    if (annotation.starts_with("\\x"))
        annotation = unescaped = take_escaped(annotation, '>');
    if (annotation.starts_with('/'))
        return has_path(known) ? known : kind_by_path(annotation);
    if (annotation.starts_with("TCP"))
        return known == FILE_KIND_connection ? known : FILE_KIND_tcp;
    if (annotation.starts_with("UDP"))
        return FILE_KIND_udp;
    if (annotation.starts_with("UNIX"))
        return FILE_KIND_local;
    if (annotation.starts_with("pipe:"))
        return FILE_KIND_pipe;
    if (annotation.starts_with("anon_inode:") || annotation.starts_with("pid:") ||
        annotation.starts_with("signalfd:") || annotation.starts_with('{'))
        return FILE_KIND_event;
    const bool names_protocol = !annotation.empty() && is_in_constant(annotation[0]);
    if (names_protocol || annotation.starts_with("socket:"))
        return is_socket(known) ? known : FILE_KIND_socket;
    return known;
}

int kind_by_status(Text status, int known) {
    const Text mode = after(status, "_mode=");
    const file_kind kind = mode.empty() ? FILE_KIND_unknown : kind_of_mode(value_of(mode));
    const bool tells_more = kind != FILE_KIND_unknown && kind != FILE_KIND_event &&
                            (kind != FILE_KIND_socket || !is_socket(known));
    return tells_more ? kind : known;
}

// For a listener that was made before the log began.
int kind_by_peer(Text address, int known) {
    if (known != FILE_KIND_unknown && known != FILE_KIND_socket)
        return known;
    const long family = value_of(after(address, "sa_family="));
    if (family == AF_INET || family == AF_INET6)
        return FILE_KIND_tcp;
    return family == AF_UNIX ? FILE_KIND_local : known;
}

void learn_pair(forecast &process, Text pair, file_kind kind) {
    if (!skip(pair, "["))
        return;
    const Arguments ends = split_arguments(pair);
    for (const Text end : {ends[0], ends[1]}) {
        if (seen_file *file = process.find(&process, static_cast<int>(value_of(end)))) {
            *file = {};
            file->kind = kind;
        }
    }
}

void learn_opened(forecast &process, const observation &seen, const Arguments &arguments) {
    seen_file *file = process.find(&process, static_cast<int>(seen.result));
    if (!file || file->kind != FILE_KIND_unknown)
        return;
    const bool at = seen.number == SYS_openat || seen.number == SYS_openat2;
    const long flags = seen.number == SYS_creat     ? 0
                       : seen.number == SYS_openat2 ? value_of(after(arguments[2], "flags="))
                                                    : seen.arg[at + 1];
    file->kind = flags & O_DIRECTORY ? FILE_KIND_directory : kind_by_path(string_in(arguments[at]));
}

} // namespace

void learn_subject_kind(seen_file &subject, int argument, long number, const Arguments &arguments) {
    Text annotation = arguments.at(argument);
    take_while(annotation, is_digit);
    subject.kind = kind_by_annotation(annotation, subject.kind);
    if (number == SYS_fstat)
        subject.kind = kind_by_status(arguments[1], subject.kind);
    else if (number == SYS_newfstatat)
        subject.kind = kind_by_status(arguments[2], subject.kind);
    else if (number == SYS_statx)
        subject.kind = kind_by_status(arguments[4], subject.kind);
    else if (number == SYS_accept || number == SYS_accept4)
        subject.kind = kind_by_peer(arguments[1], subject.kind);
}

void learn_new_kinds(forecast &process, const observation &seen, const Arguments &arguments,
                     const Result &result) {
    if (seen.result < 0)
        return;
    switch (seen.number) {
    case SYS_pipe:
    case SYS_pipe2:
        learn_pair(process, arguments[0], FILE_KIND_pipe);
        break;
    case SYS_socketpair:
        learn_pair(process, arguments[3], FILE_KIND_local);
        break;
    case SYS_creat:
    case SYS_open:
    case SYS_openat:
    case SYS_openat2:
        learn_opened(process, seen, arguments);
        break;
    default:
        break;
    }
    // With -Y a pid has an annotation too, but it has no colon.
    if (contains(result.annotation, ":["))
        if (seen_file *file = process.find(&process, static_cast<int>(seen.result)))
            file->kind = kind_by_annotation(result.annotation, file->kind);
}

} // namespace ferry::strace
