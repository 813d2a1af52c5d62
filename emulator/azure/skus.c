/* The catalog's sizes, as Microsoft.Compute lists them. */
#include "azure/arm.h"
#include "base/regex.h"
#include "pools/pool.h"
#include "wire/fixture.h"

static void add_capability(cJSON *list, const char *name, const char *value, bool known)
{
    if (known)
        json_append(list, json_build("{name: %s, value: %s}", name, value));
}

static enum result list_skus(struct call *call)
{
    const char *location =
        text_or(text_lower(regex_capture(call_query(call, "$filter"), "(?i)location eq '(\\w+)'")), "eastus");
    struct strings names = catalog_machine_names(call);
    cJSON *list = json_new_array();

    STRINGS_EACH (name, names) {
        const struct machine *machine = catalog_machine(call, name);
        cJSON *capabilities = json_new_array();

        add_capability(capabilities, "vCPUs", text_int(machine->vcpus), machine->vcpus > 0);
        add_capability(capabilities, "MemoryGB", text_printf("%g", machine->memory_mib / 1024.0),
                       machine->memory_mib > 0);
        add_capability(capabilities, "GPUs", text_int(machine->accelerator.count), machine->accelerator.count > 0);
        add_capability(capabilities, "CpuArchitectureType", text_equal(machine->arch, "arm64") ? "Arm64" : "x64", true);
        json_append(
            list,
            json_build(
                "{resourceType: 'virtualMachines', name: %s, tier: 'Standard', size: %s, family: %s, locations: [%s], "
                "locationInfo: [{location: %s, zones: %p}], capabilities: %p, restrictions: []}",
                name, text_after(name, "Standard_"), machine->family, location, location,
                fixture("azure/regions/regions/%s", location), capabilities));
    }
    return arm_reply_list(call, list);
}

const struct route arm_sku_routes[] = {
    {"ResourceSkus_List", "GET", ARM_SUBSCRIPTION "/providers/Microsoft.Compute/skus", list_skus},
    {0},
};
