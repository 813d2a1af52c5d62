/* What a Resource Manager path names, for any resource type. */
#pragma once

#include "azure/arm.h"

struct resource_path {
    const char *id; /* As the client spelt it. */
    const char *key;
    const char *type;   /* "Microsoft.Network/virtualNetworks/subnets" */
    const char *name;   /* NULL for a collection. */
    const char *scope;  /* The id of what it hangs from: a subscription, a group or another resource. */
    const cJSON *facts; /* The type's row in fixtures/azure/arm.json, or NULL. */
};

/* False if the segments are not SCOPE/providers/NAMESPACE/TYPE[/NAME[/TYPE...]]. */
bool resource_path_parse(struct strings segments, struct resource_path *path);
bool resource_path_of_id(const char *id, struct resource_path *path);

/* The group, cluster or stored resource with that id; NULL if there is none. */
cJSON *resource_find(struct call *call, const char *id);
