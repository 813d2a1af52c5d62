/* A stub has, in place of spec.devices, the member STUB: {seed, driver_version, accelerators, faults, first}. */
#include "kube/nvidia/slices.h"

#include "gpu/devices_json.h"
#include "kube/members.h"
#include "kube/nodes.h"
#include "kube/nvidia/labels.h"
#include "kube/nvidia/mig_config.h"
#include "kube/roster.h"

#define STUB "drypool_devices"

enum {
    DEVICES_IN_A_SLICE = 128,
    BUSES_IN_A_DOMAIN = 15,
};

static int devices_of_each(const struct gpu_bank *bank)
{
    return bank->mig ? bank->layout.count : 1;
}

/* How many GPUs come before the `last` ones. */
static long long gpus_before(struct gpu_devices devices, int last)
{
    long long gpus = 0;

    GPU_BANKS_EACH (bank, devices)
        gpus += bank->accelerator.count;
    return least(most(gpus - last, 0), MIG_MOST_GPUS);
}

static int count_devices(struct gpu_devices devices, int lost)
{
    long long found = gpus_before(devices, lost);
    int gpus = 0;
    int count = 0;

    GPU_BANKS_EACH (bank, devices) {
        int more = (int)least(bank->accelerator.count, found - gpus);

        gpus += more;
        count += more * devices_of_each(bank);
    }
    return count;
}

static void add_stubs(cJSON *stubs, const cJSON *node, const char *driver, const cJSON *content, int count)
{
    const char *name = json_string(node, "metadata.name");
    const char *uid = json_string(node, "metadata.uid");
    const char *prefix = text_printf("%s-%s-", name, driver);
    struct random *random = random_from(text_printf("%s%s", uid, driver));

    for (int i = 0; i < count; i++) {
        const char *own_name = text_printf("%s%s", prefix, random_text(random, NAME_SUFFIX_ALPHABET, 5));
        cJSON *stub = json_add(
            stubs, own_name,
            json_build(
                "{metadata: {name: %s, generateName: %s, ownerReferences: [{apiVersion: 'v1', kind: 'Node', name: %s, "
                "uid: %s, controller: true}]}, spec: {driver: %s, nodeName: %s, pool: {name: %s, generation: 1, "
                "resourceSliceCount: %d}}}",
                own_name, prefix, name, uid, driver, name, name, count));

        json_assign(json_add(stub, STUB, json_copy(content)),
                    json_build("{seed: %s, first: %d}", uid, i * DEVICES_IN_A_SLICE));
    }
}

static bool may_publish(const struct cohort *cohort)
{
    WORKLOADS_EACH (workload, cohort->software) {
        if (workload->part == PART_DRA_GPUS || workload->part == PART_DRA_DOMAINS)
            return accelerator_is_nvidia(pool_accelerator(cohort->pool));
    }
    return false;
}

static cJSON *stubs_of(const struct site *site, const struct entry *entry)
{
    const struct equipment *equipment = nodes_equipment(site, entry);
    const cJSON *node = nodes_object(site, entry);
    cJSON *content = json_build("{driver_version: %s, faults: %p}", equipment->driver_version,
                                (const void *)equipment->published_faults);
    cJSON *stubs = json_new_object();
    int devices = count_devices(equipment->devices, json_int(content, "faults.lost", 0));
    int slices = (int)most((devices + DEVICES_IN_A_SLICE - 1) / DEVICES_IN_A_SLICE, 1);

    gpu_devices_write(equipment->devices, content);
    add_stubs(stubs, node, GPU_DRA_DRIVER, content, equipment->publishes_gpus ? slices : 0);
    add_stubs(stubs, node, DOMAIN_DRA_DRIVER, json_new_object(), equipment->publishes_domains);
    return stubs;
}

cJSON *slices_wanted(struct site *site)
{
    struct cohorts cohorts = roster_cohorts(site);
    cJSON *wanted = json_new_object();
    bool any = false;

    for (size_t i = 0; i < cohorts.count; i++)
        any |= may_publish(&cohorts.items[i]);

    struct entries entries = any ? nodes_entries(site) : (struct entries){0};
    for (size_t i = 0; i < entries.count; i++) {
        struct arena scratch = {0};
        struct arena *outer = arena_enter(&scratch);
        const cJSON *stubs = may_publish(entries.items[i].cohort) ? stubs_of(site, &entries.items[i]) : NULL;

        arena_enter(outer);
        JSON_EACH (stub, stubs)
            json_add(wanted, text_copy(stub->string), json_parse_own(json_print(stub)));
        arena_release(&scratch);
    }
    return wanted;
}

bool slices_is_stub(const cJSON *slice)
{
    return json_has(slice, STUB);
}

bool slices_is_first(const cJSON *slice)
{
    return json_int(slice, STUB ".first", 0) == 0;
}

bool slices_are_alike(const cJSON *a, const cJSON *b)
{
    return json_equal(json_get(a, STUB), json_get(b, STUB));
}

/* As a semantic version, which has three parts and no leading zeros. */
static cJSON *version_attribute(const char *text)
{
    struct strings parts = strings_split(text, '.');
    long long numbers[3] = {0};

    for (size_t i = 0; i < COUNT(numbers); i++)
        text_to_int(strings_at(parts, i), &numbers[i]);
    return text != NULL ? json_build("{version: %s}", text_printf("%lld.%lld.%lld", numbers[0], numbers[1], numbers[2]))
                        : NULL;
}

static void add_text(cJSON *attributes, const char *name, const char *text)
{
    json_put(attributes, name, text != NULL ? json_build("{string: %s}", text_cut(text, 64)) : NULL);
}

static void add_capacity(cJSON *device, const char *name, const char *quantity)
{
    json_add(json_object_at(device, "capacity"), name, json_build("{value: %s}", quantity));
}

static void add_memory(cJSON *device, int mib)
{
    if (mib > 0)
        add_capacity(device, "memory", mib % 1024 == 0 ? text_printf("%dGi", mib / 1024) : text_printf("%dMi", mib));
}

static const char *uuid_of(const cJSON *stub, const char *kind, const char *device)
{
    return text_printf("%s-%s", kind,
                       random_uuid(random_from(text_printf("%s/%s", text_or(json_string(stub, "seed"), ""), device))));
}

/* Each GPU is under a PCIe root of its own. The addresses are made up. */
static cJSON *describe_gpu(const cJSON *stub, const struct gpu_model *model, int index)
{
    static const struct gpu_model unknown;
    const char *name = text_printf("gpu-%d", index);
    const char *root = text_printf("%04x:%x", index / BUSES_IN_A_DOMAIN, index % BUSES_IN_A_DOMAIN + 1);
    const char *driver = json_string(stub, "driver_version");
    cJSON *device = json_build("{name: %s, attributes: {}}", name);
    cJSON *attributes = json_get(device, "attributes");

    model = model != NULL ? model : &unknown;
    add_text(attributes, "type", "gpu");
    add_text(attributes, "uuid", uuid_of(stub, "GPU", name));
    add_text(attributes, "productName", model->name);
    add_text(attributes, "brand", "Nvidia");
    add_text(attributes, "architecture", model->architecture);
    json_add(attributes, "cudaComputeCapability", version_attribute(json_string(model->facts, "compute")));
    json_add(attributes, "driverVersion", version_attribute(driver));
    json_add(attributes, "cudaDriverVersion", version_attribute(labels_cuda_version(driver)));
    add_text(attributes, "resource.kubernetes.io/pciBusID", text_printf("%s1:00.0", root));
    add_text(attributes, "resource.kubernetes.io/pcieRoot", text_printf("pci%s0", root));
    add_memory(device, model->memory_mib);
    return device;
}

static cJSON *describe_instance(const cJSON *stub, cJSON *device, struct mig_instance instance)
{
    static const char *const engines[] = {"copyEngines", "decoders", "encoders", "jpegEngines", "ofaEngines"};
    const struct mig_profile *profile = instance.profile;
    const cJSON *engine = json_first(json_get(profile->facts, "engines"));
    const char *name =
        text_printf("%s-mig-%s-%d-%d", json_string(device, "name"),
                    text_replace(text_replace(profile->name, ".", ""), "+", "-"), profile->id, instance.start);
    cJSON *attributes = json_get(device, "attributes");

    json_set_string(device, "name", name);
    json_add(attributes, "parentUUID", json_get(attributes, "uuid"));
    add_text(attributes, "type", "mig");
    add_text(attributes, "uuid", uuid_of(stub, "MIG", name));
    add_text(attributes, "profile", profile->name);
    json_remove(device, "capacity");
    add_memory(device, profile->memory_mib);
    if (json_has(profile->facts, "multiprocessors"))
        add_capacity(device, "multiprocessors", text_int(json_int(profile->facts, "multiprocessors", 0)));
    for (size_t i = 0; i < COUNT(engines) && engine != NULL; i++, engine = engine->next)
        add_capacity(device, engines[i], text_int(json_int(engine, "", 0)));
    for (int i = 0; i < profile->memory_slices; i++)
        add_capacity(device, text_printf("memorySlice%d", instance.start + i), "1");
    return device;
}

static cJSON *list_gpus(const cJSON *stub)
{
    struct gpu_devices all = gpu_devices_read(stub);
    cJSON *devices = json_new_array();
    long long at = -(long long)json_int(stub, "first", 0);
    long long found = gpus_before(all, json_int(stub, "faults.lost", 0));
    long long untainted = gpus_before(all, json_int(stub, "faults.tainted", 0));
    int index = 0;

    GPU_BANKS_EACH (bank, all) {
        for (int n = 0; n < bank->accelerator.count && index < found; n++, index++) {
            for (int i = 0; i < devices_of_each(bank); i++, at++) {
                cJSON *gpu =
                    at >= 0 && at < DEVICES_IN_A_SLICE ? describe_gpu(stub, bank->accelerator.device, index) : NULL;

                if (gpu != NULL && index >= untainted)
                    json_set(gpu, "taints",
                             json_build("[{key: %s, value: %s, effect: 'NoSchedule'}]", GPU_DRA_DRIVER "/xid",
                                        text_int(json_int(stub, "faults.xid", 0))));
                json_append(devices,
                            gpu != NULL && bank->mig ? describe_instance(stub, gpu, bank->layout.items[i]) : gpu);
            }
        }
    }
    return devices;
}

static cJSON *domain_device(const char *type)
{
    return json_build("{name: %s, attributes: {type: {string: %s}, id: {int: 0}}}", text_printf("%s-0", type), type);
}

void slices_expand(cJSON *slice)
{
    const cJSON *stub = json_get(slice, STUB);

    if (stub == NULL)
        return;
    json_set(slice, "spec.devices",
             json_is(slice, "spec.driver", GPU_DRA_DRIVER)
                 ? list_gpus(stub)
                 : json_build("[%p, %p]", domain_device("channel"), domain_device("daemon")));
    json_remove(slice, STUB);
}
