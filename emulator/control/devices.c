/* A cluster's devices as Dynamic Resource Allocation publishes them. */
#include "control/query.h"
#include "control/routes.h"
#include "control/selection.h"
#include "kube/nvidia/controllers.h"
#include "kube/nvidia/slices.h"
#include "kube/objects.h"
#include "serve/rules.h"

static void add_objects(cJSON *list, struct site *site, const char *resource)
{
    const struct kind *kind = kind_built_in(resource);
    struct entries entries = objects_entries(site, kind, NULL);

    for (size_t i = 0; i < entries.count; i++) {
        struct arena scratch = {0};
        struct arena *outer = arena_enter(&scratch);
        const char *text = json_print(objects_read(site, kind, &entries.items[i]));

        arena_enter(outer);
        json_append(list, cJSON_CreateRaw(text));
        arena_release(&scratch);
    }
}

static enum result list_devices(struct call *call)
{
    cJSON *classes = json_new_array();
    cJSON *slices = json_new_array();
    struct cluster *clusters;

    TRY(control_query_check(call, "tenant|cluster"));
    if (call_query(call, "cluster") == NULL)
        return reject(call, "control.invalid", "Name the 'cluster'.");
    TRY(control_find_clusters(call, &clusters));
    for (const struct cluster *each = clusters; each != NULL; each = each->next) {
        struct site *site = site_open(call_new(call->emulator, NULL, each->tenant), each);

        nvidia_furnish(site);
        add_objects(classes, site, DEVICE_CLASSES);
        add_objects(slices, site, RESOURCE_SLICES);
    }
    return call_reply(call, 200, json_build("{classes: %p, slices: %p}", classes, slices));
}

const struct route control_device_routes[] = {
    {"ListDevices", "GET", "/_drypool/devices", list_devices},
    {0},
};
