#include "google/gke/gpus.h"

#include "google/gke/plan.h"
#include "google/gke/view.h"
#include "google/offers.h"
#include "gpu/devices_json.h"

enum {
    MOST_SHARED_CLIENTS = 48,
};

bool gke_comes_with(const struct machine *machine, const char *type)
{
    return machine != NULL && machine->accelerator.kind == ACCELERATOR_GPU &&
           text_equal(machine->accelerator.model, gke_plain_gpu_type(type));
}

struct accelerator gke_gpus_of_type(const char *type, int count)
{
    const char *device = json_string(google_accelerator(gke_plain_gpu_type(type)), "device");

    return (struct accelerator){ACCELERATOR_GPU, "nvidia", type, gpu_model_find(device), (int)most(count, 0)};
}

/* maxTimeSharedClientsPerGpu is v1beta1's older form. */
static struct gpu_sharing sharing_of(const cJSON *gpu)
{
    const char *strategy = gke_translate("sharing", json_string(gpu, "gpuSharingConfig.gpuSharingStrategy"));
    long long older = json_long(gpu, "maxTimeSharedClientsPerGpu", 0);
    long long clients = json_long(gpu, "gpuSharingConfig.maxSharedClientsPerGpu", older);

    if (strategy != NULL)
        return (struct gpu_sharing){sharing_strategy_named(strategy), clients};
    return older != 0 ? (struct gpu_sharing){SHARING_TIME, older} : (struct gpu_sharing){0};
}

static void add_ask(struct gpu_request *request, const cJSON *gpu, const struct machine *machine)
{
    const char *type = text_or(json_string(gpu, "acceleratorType"), "");
    const char *size = json_string(gpu, "gpuPartitionSize");
    struct gpu_ask *ask = gpu_request_add(request, gke_gpus_of_type(type, json_int(gpu, "acceleratorCount", 0)));

    if (gke_comes_with(machine, type))
        ask->accelerator.device = machine->accelerator.device;
    ask->offered_profiles = json_get(google_accelerator(gke_plain_gpu_type(type)), "mig_partition_sizes");
    ask->sharing = sharing_of(gpu);
    ask->most_clients = MOST_SHARED_CLIENTS;
    if (size != NULL)
        gpu_ask_mig(ask, size, MIG_AS_MANY_AS_FIT);
}

struct gpu_request gke_gpu_request(const cJSON *pool, const struct machine *machine)
{
    const char *driver = json_string(pool, "config.accelerators.0.gpuDriverInstallationConfig.gpuDriverVersion");
    struct gpu_request request = {.driver = gpu_driver_named(gke_translate("drivers", driver))};

    JSON_EACH (gpu, json_get(pool, "config.accelerators"))
        add_ask(&request, gpu, machine);
    if (request.count == 0 && machine != NULL)
        gpu_request_add(&request, machine->accelerator);
    return request;
}
