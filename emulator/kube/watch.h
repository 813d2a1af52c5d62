/*
 * Watches. There is no log of events: a watcher remembers what its client was told, and is told the difference when the
 * client has read all before. So a slow client gets fewer events, not a longer queue.
 */
#pragma once

#include "kube/query.h"

MUST_CHECK enum result watch_reply(struct site *site, const struct query *query);
