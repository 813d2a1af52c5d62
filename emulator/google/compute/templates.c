/* Instance templates: those that users make, which are only stored, beside those of node pools. */
#include "google/compute/collections.h"
#include "wire/fixture.h"

static enum result complete_template(UNUSED struct call *call, UNUSED const char *path, cJSON *template,
                                     UNUSED const cJSON *old)
{
    int index = 0;

    JSON_EACH (disk, json_get(template, "properties.disks")) {
        json_fill(disk,
                  json_build("{index: %d, deviceName: %s}", index, text_printf("persistent-disk-%d", index)));
        json_fill(disk, fixture("google/compute/disk_defaults"));
        index++;
    }
    index = 0;
    JSON_EACH (interface, json_get(template, "properties.networkInterfaces"))
        json_fill(interface,
                  json_build("{kind: 'compute#networkInterface', name: %s}", text_printf("nic%d", index++)));
    return OK;
}

const struct collection compute_instance_templates = {"instanceTemplates", .check = complete_template};
