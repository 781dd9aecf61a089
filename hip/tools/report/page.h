/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Puts the page together from the files in page/, which are embedded. */
#ifndef VH_TOOLS_REPORT_PAGE_H
#define VH_TOOLS_REPORT_PAGE_H

#include "base/file.h"

/* `logs` has report_add_data's objects, with commas between. Fails with a negative errno. */
int report_page_write(VhOutputFile *file, const char *title, const VhText *logs);

#endif
