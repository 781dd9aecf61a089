/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which backend and which GPU an engine gets. */
#ifndef VH_ENGINE_CHOICE_H
#define VH_ENGINE_CHOICE_H

#include "engine/engine.h"

int vh_engine_open(VhEngine **engine, const VhEngineConfig *config);

#endif
