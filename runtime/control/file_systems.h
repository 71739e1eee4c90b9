/* Kinds of file system, by the type that statfs gives. */
#pragma once

#include <linux/magic.h>
#include <stdbool.h>

#define ZFS_MAGIC 0x2fc12fc1

/* Whether its files store their bytes, and nothing but this kernel can change them. */
static inline bool file_system_is_local(long type) {
    return type == EXT4_SUPER_MAGIC || type == XFS_SUPER_MAGIC || type == BTRFS_SUPER_MAGIC ||
           type == TMPFS_MAGIC || type == F2FS_SUPER_MAGIC || type == ZFS_MAGIC ||
           type == SQUASHFS_MAGIC || type == EROFS_SUPER_MAGIC_V1 || type == OVERLAYFS_SUPER_MAGIC;
}
