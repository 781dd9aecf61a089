/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef VH_BASE_WINDOWS_POLL_H
#define VH_BASE_WINDOWS_POLL_H

enum { POLLIN = 1, POLLOUT = 4 };

struct pollfd {
    int fd;
    short events, revents;
};

/* Of one descriptor. Only reading from a pipe ever has to wait. */
int poll(struct pollfd *descriptor, int count, int milliseconds);

#endif
