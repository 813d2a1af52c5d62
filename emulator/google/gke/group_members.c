/* The instances of a pool's groups, and the templates that they are made from. */
#include "google/compute/paths.h"
#include "google/gke/groups.h"

#include "base/buffer.h"
#include "google/compute/compute.h"
#include "google/gke/names.h"
#include "google/gke/nodes.h"
#include "google/gke/places.h"
#include "google/gke/plan.h"
#include "google/gke/records.h"
#include "google/gke/sizes.h"
#include "pools/life.h"

struct group *gke_groups(struct call *call, const char *zone)
{
    struct group *first = NULL;
    struct group **last = &first;

    POOLS_EACH (view, pools_list(call->emulator, call->tenant, "")) {
        STRINGS_EACH (each, view->zones) {
            if (!text_equal(view->cloud, call->cloud->name) || (zone != NULL && !text_equal(zone, each)))
                continue;
            *last = NEW(struct group);
            **last = (struct group){view, each};
            last = &(*last)->next;
        }
    }
    return first;
}

static cJSON *managed_instance(const struct group *group, const char *name, const char *action)
{
    return json_build("{instance: %s, name: %s, currentAction: %s, version: {instanceTemplate: %s}}",
                      compute_link(gke_instance_path(group->view, group->zone, name)), name, action,
                      compute_link(gke_template_path(group->view, group->zone)));
}

static const char *status_of(const struct instance *instance, const cJSON *look)
{
    return text_or(json_string(look, "status"), instance->joined != 0 ? "RUNNING" : "STAGING");
}

void gke_add_managed_instances(struct call *call, const struct group *group, cJSON *items)
{
    struct instances instances = instances_list(group->view);

    for (const struct instance *each = instances.items; each < instances.items + instances.count; each++) {
        if (!text_equal(each->zone, group->zone))
            continue;

        const char *name = gke_instance_name(group->view, each);
        const cJSON *look = life_look(group->view, each->run, "instance");
        cJSON *item = json_append(
            items, managed_instance(group, name,
                                    text_or(json_string(look, "action"), each->joined != 0 ? "NONE" : "CREATING")));
        json_set_string(item, "id", gke_numeric_id(group->view, gke_instance_path(group->view, group->zone, name)));
        json_set_string(item, "instanceStatus", status_of(each, look));
    }
    JSON_EACH (name, gke_waiting(group->view, group->zone)) {
        const struct problem *failure = gke_instance_failure(call, group->view, group->zone, name->valuestring);
        cJSON *item = json_append(items, managed_instance(group, name->valuestring, "CREATING"));

        if (failure != NULL) {
            json_set(item, "lastAttempt.errors.errors",
                     json_build("[{code: %s, message: %s}]", failure->code, failure->message));
        }
    }
}

/* The YAML from which the cluster autoscaler builds the nodes of a group that has none. */
static const char *kube_env(const struct pool *view)
{
    struct buffer variables = {0};
    struct node node = {0};
    cJSON *labels = json_new_object();

    gke_size_node(view, &node);
    gke_add_pool_labels(view, labels);
    buffer_printf(&variables, "kube_reserved=cpu=%dm,memory=%lldMi,ephemeral-storage=%lldGi;node_labels=%s",
                  node.cpu_reserved_milli, node.memory_reserved_ki >> 10, node.storage_reserved_bytes >> 30,
                  gke_label_list(view, labels));
    if (json_first(view->taints) != NULL)
        buffer_printf(&variables, ";node_taints=%s", gke_taint_list(view));
    if (json_int(view->details, "node.local_ssds", 0) > 0)
        buffer_printf(&variables, ";ephemeral_storage_local_ssd_count=%d",
                      json_int(view->details, "node.local_ssds", 0));
    buffer_printf(&variables,
                  ";arch=%s;os=%s;os_distribution=%s;evictionHard=memory.available=100Mi,nodefs.available=10%%,"
                  "nodefs.inodesFree=5%%,pid.available=10%%",
                  view->arch, os_names.items[view->os], gke_distribution(view));

    /* A JSON string is also a YAML string, whatever a label holds. */
    return text_printf("AUTOSCALER_ENV_VARS: %s\nCLUSTER_NAME: %s\n",
                       json_print(json_new_string(buffer_text(&variables))),
                       json_print(json_new_string(view->cluster)));
}

/* What a template's properties and an instance share. */
static cJSON *properties(struct call *call, const struct pool *view)
{
    const cJSON *cluster = document_get(call, GKE_CLUSTER_KIND, view->cluster_id);
    const cJSON *pool = document_get(call, GKE_POOL_KIND, view->id);
    const cJSON *config = json_get(pool, "config");
    const char *provisioning = json_string(view->details, "node.provisioning");
    bool interruptible = text_among(provisioning, "spot|preemptible");
    cJSON *shown = json_build(
        "{machineType: %s, labels: %p, metadata: {kind: 'compute#metadata', items: [{key: 'kube-env', value: %s}, "
        "{key: 'cluster-name', value: %s}]}, networkInterfaces: [{name: 'nic0', network: %s, subnetwork: %s}], "
        "scheduling: {preemptible: %i, provisioningModel: %s}, serviceAccounts: [{email: %s, scopes: %p}], "
        "tags: {items: %p}}",
        view->machine, json_get(config, "resourceLabels"), kube_env(view), view->cluster,
        compute_link(json_string(cluster, "networkConfig.network")), compute_link(gke_subnetwork(cluster, pool)),
        interruptible, interruptible ? "SPOT" : text_upper(text_replace(provisioning, "-", "_")),
        json_string(config, "serviceAccount"), json_get(config, "oauthScopes"), json_get(config, "tags"));

    json_set_string(shown, "labels.goog-k8s-cluster-name", view->cluster);
    json_set_string(shown, "labels.goog-k8s-node-pool-name", view->name);
    GPU_BANKS_EACH (bank, view->devices) {
        if (bank->accelerator.kind == ACCELERATOR_GPU)
            json_append(json_array_at(shown, "guestAccelerators"),
                        json_build("{acceleratorType: %s, acceleratorCount: %d}", bank->accelerator.model,
                                   bank->accelerator.count));
    }
    return shown;
}

cJSON *gke_group_templates(struct call *call)
{
    cJSON *templates = json_new_array();

    for (const struct group *group = gke_groups(call, NULL); group != NULL; group = group->next) {
        const struct pool *view = group->view;
        const char *path = gke_template_path(view, group->zone);
        cJSON *shown = properties(call, view);

        json_set(shown, "disks",
                 json_build("[{boot: true, autoDelete: true, type: 'PERSISTENT', mode: 'READ_WRITE', "
                            "initializeParams: {diskSizeGb: %s, diskType: %s}}]",
                            text_int(view->disk_gb), json_string(view->details, "node.disk_type")));
        cJSON *template =
            json_append(templates, json_build("{kind: 'compute#instanceTemplate', id: %s, name: %s, "
                                              "creationTimestamp: %s, selfLink: %s, properties: %p}",
                                              gke_numeric_id(view, path), text_tail(path, '/'),
                                              moment_format(view->created, 3), compute_link(path), shown));
        compute_set_location(call, template, path);
    }
    return templates;
}

void gke_add_instances(struct call *call, const struct group *group, cJSON *items)
{
    const struct pool *view = group->view;
    const char *zone = compute_link(text_printf("projects/%s/zones/%s", view->tenant, group->zone));
    struct instances instances = instances_list(view);
    cJSON *common = properties(call, view);

    json_set_string(common, "machineType", text_printf("%s/machineTypes/%s", zone, view->machine));
    JSON_EACH (gpu, json_get(common, "guestAccelerators"))
        json_set_string(gpu, "acceleratorType",
                        text_printf("%s/acceleratorTypes/%s", zone, json_string(gpu, "acceleratorType")));
    for (const struct instance *each = instances.items; each < instances.items + instances.count; each++) {
        if (!text_equal(each->zone, group->zone))
            continue;

        const char *path = gke_instance_path(view, group->zone, gke_instance_name(view, each));
        const cJSON *look = life_look(view, each->run, "instance");
        cJSON *item =
            json_append(items, json_build("{kind: 'compute#instance', id: %s, name: %s, status: %s, zone: %s, "
                                          "creationTimestamp: %s, selfLink: %s}",
                                          gke_numeric_id(view, path), text_tail(path, '/'), status_of(each, look), zone,
                                          moment_format(each->launched, 3), compute_link(path)));
        json_assign(item, common);
        if (json_has(look, "upcomingMaintenance"))
            json_set(item, "resourceStatus.upcomingMaintenance", json_get(look, "upcomingMaintenance"));
        json_set(item, "networkInterfaces.0.networkIP", json_get(gke_addresses(view, each), "0.address"));

        const cJSON *topology = gke_host_topology(view, each);
        if (topology != NULL)
            json_set(item, "resourceStatus.physicalHostTopology", topology);
    }
}
