/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A process may exit while the driver is still starting in the background. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "mock/mock.h"
#include "support/check.h"
#include "vmafhip.h"

static atomic_bool released;

static void *release_the_driver(void *unused)
{
    nanosleep(&(struct timespec){.tv_nsec = 200000000}, NULL);
    released = true;
    mock_configure(mock_defaults());
    return unused;
}

static void tear_the_driver_down(void)
{
    _exit(released ? 0 : 1);
}

static void exit_during_the_start(void)
{
    MockSettings settings = mock_defaults();
    settings.fault_at = 1;
    settings.hang = true;
    mock_configure(settings);
    vmafhip_preload(VMAFHIP_BACKEND_HIP);

    pthread_t thread;
    if (!atexit(tear_the_driver_down) && !pthread_create(&thread, NULL, release_the_driver, NULL))
        pthread_detach(thread);
    exit(2);
}

static void the_driver_has_started_before_it_is_torn_down(void)
{
    const pid_t child = fork();
    if (!child)
        exit_during_the_start();
    int status = -1;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

int main(void)
{
    RUN(the_driver_has_started_before_it_is_torn_down);
    return check_exit_status();
}
