#include "kube/nvidia/controllers.h"

#include "base/map.h"
#include "base/regex.h"
#include "kube/devices.h"
#include "kube/members.h"
#include "kube/nodes.h"
#include "kube/nvidia/install.h"
#include "kube/nvidia/slices.h"
#include "kube/objects.h"
#include "kube/roster.h"
#include "serve/clock.h"
#include "wire/fixture.h"

#define COMPUTE_DOMAINS "computedomains.resource.nvidia.com"
#define CLAIM_TEMPLATES "resourceclaimtemplates.resource.k8s.io"
#define DOMAIN_LABEL "resource.nvidia.com/computeDomain"
#define SLICES_KEPT "_slices"
#define TEMPLATE_NAME "spec.channel.resourceClaimTemplate.name"

/* All slices of a node's pool have the same generation, which grows whenever they change. */
static void keep_slices(struct site *site, const struct kind *kind)
{
    struct entries entries = objects_stored_entries(site, kind, NULL);
    const cJSON *wanted = slices_wanted(site);
    struct map names = {0};
    long long generation = 1;

    JSON_EACH (stub, wanted) {
        struct entry *entry = entries_find(entries, stub->string);
        const cJSON *old = entry != NULL ? json_get(entry->record, "object") : NULL;

        map_add(&names, stub->string);
        if (slices_is_first(stub))
            generation = json_int(old, "spec.pool.generation", 0) + (slices_are_alike(old, stub) ? 0LL : 1LL);
        json_set_int(stub, "spec.pool.generation", generation);
        if (!slices_are_alike(old, stub))
            objects_write(site, kind, entry, json_copy(stub), NULL);
    }
    for (size_t i = 0; i < entries.count; i++) {
        if (slices_is_stub(json_get(entries.items[i].record, "object")) &&
            map_get(&names, entries.items[i].key) == NULL)
            objects_remove(site, kind, &entries.items[i]);
    }
}

void nvidia_prepare(struct site *site, const struct kind *kind)
{
    if (!kind_is(kind, RESOURCE_SLICES))
        return;

    /* Whatever changes a node takes a new resource version, once it has been looked at. */
    roster_cohorts(site);
    if (nodes_any_edited(site))
        nodes_entries(site);
    if (json_long(site_get(site, SLICES_KEPT, ""), "version", -1) == site_version(site))
        return;
    keep_slices(site, kind);
    site_put(site, SLICES_KEPT, "", json_build("{version: %lld}", site_version(site)));
}

static cJSON *device_class(const cJSON *row)
{
    const char *of_type = "device.driver == '{driver}' && device.attributes['{driver}'].type == '{type}'";
    const char *with_id = json_has(row, "id") ? " && device.attributes['{driver}'].id == {id}" : "";

    return json_build("{metadata: {name: %s}, spec: {extendedResourceName: %s, selectors: [{cel: {expression: %s}}]}}",
                      row->string, json_string(row, "resource"),
                      json_expand_text(text_printf("%s%s", of_type, with_id), row));
}

void nvidia_furnish(struct site *site)
{
    bool is_wanted = false;

    JSON_EACH (entry, conditions_get(site->call->emulator, "nodes")) {
        is_wanted |= json_bool(entry, "dra_driver") && condition_covers(entry, "cloud", site->cluster->cloud) &&
                     condition_covers(entry, "tenant", site->cluster->tenant) &&
                     condition_covers(entry, "cluster", site->cluster->name);
    }
    if (!is_wanted)
        return;
    objects_ensure(site, DEFINITIONS, fixture("kubernetes/nvidia/compute_domain_definition"));
    JSON_EACH (row, fixture("kubernetes/nvidia/device_classes"))
        objects_ensure(site, DEVICE_CLASSES, device_class(row));
}

static void refresh_policy(struct site *site, cJSON *policy)
{
    const char *since = json_string(policy, "metadata.creationTimestamp");
    const struct software *software = software_installed(site->call, site->cluster->id);

    WORKLOADS_EACH (workload, software) {
        if (workload->part == PART_OPERATOR)
            json_set(policy, "status",
                     json_build("{state: 'ready', conditions: [{type: 'Ready', status: 'True', reason: 'Reconciled', "
                                "message: '', lastTransitionTime: %s}]}",
                                since));
    }
}

/* The nodes of the pods that claim the domain's channel. */
static struct strings members_of(const struct site *site, const cJSON *domain)
{
    const char *namespace = text_printf("%s/", text_or(json_string(domain, "metadata.namespace"), ""));
    struct strings names = {0};
    struct map seen = {0};

    JSON_EACH (record, json_has(domain, TEMPLATE_NAME) ? site_list(site, "pods", namespace) : NULL) {
        const cJSON *pod = json_get(record, "object.spec");
        const char *node = text_or(json_string(pod, "nodeName"), NULL);

        if (node != NULL &&
            json_find(json_get(pod, "resourceClaims"), "resourceClaimTemplateName",
                      json_string(domain, TEMPLATE_NAME)) &&
            map_add(&seen, node))
            strings_add(&names, node);
    }
    strings_sort(&names);
    return names;
}

static void refresh_domain(struct site *site, cJSON *domain)
{
    struct strings members = members_of(site, domain);
    struct entries entries = members.count > 0 ? nodes_entries(site) : (struct entries){0};
    cJSON *in_clique = json_new_object();
    cJSON *nodes = json_new_array();
    bool all_ready = true;

    STRINGS_EACH (name, members) {
        const struct entry *entry = entries_find(entries, name);

        if (entry == NULL)
            continue;

        const cJSON *node = nodes_object(site, entry);
        const struct equipment *equipment = nodes_equipment(site, entry);
        const char *clique = text_or(equipment->clique, "");
        int index = json_int(json_member(in_clique, clique), "", 0);
        bool is_ready = equipment->publishes_domains && node_is_ready(node);

        all_ready &= is_ready;
        json_put(in_clique, clique, cJSON_CreateNumber(index + 1));
        json_append(nodes,
                    json_build("{name: %s, ipAddress: %s, cliqueID: %s, index: %d, status: %s}", name,
                               node_address(node, "InternalIP"), clique, index, is_ready ? "Ready" : "NotReady"));
    }
    all_ready &= json_count(nodes) >= json_int(domain, "spec.numNodes", 0);
    json_set(domain, "status",
             json_build("{status: %s, nodes: %p}", all_ready ? "Ready" : "NotReady",
                        json_first(nodes) != NULL ? nodes : NULL));
}

void nvidia_refresh(struct site *site, const struct kind *kind, cJSON *object)
{
    if (kind_is(kind, CLUSTER_POLICIES))
        refresh_policy(site, object);
    else if (kind_is(kind, COMPUTE_DOMAINS))
        refresh_domain(site, object);
}

static cJSON *claim_template(const cJSON *domain)
{
    const char *uid = json_string(domain, "metadata.uid");

    return json_build(
        "{metadata: {name: %s, namespace: %s, labels: {%s: %s}}, spec: {spec: {devices: {requests: [{name: 'channel', "
        "exactly: {deviceClassName: 'compute-domain-default-channel.nvidia.com'}}], config: [{requests: ['channel'], "
        "opaque: {driver: %s, parameters: {apiVersion: 'resource.nvidia.com/v1beta1', kind: 'ComputeDomainChannelConfig', "
        "domainID: %s, allocationMode: %s}}}]}}}}",
        json_string(domain, TEMPLATE_NAME), json_string(domain, "metadata.namespace"), DOMAIN_LABEL, uid,
        DOMAIN_DRA_DRIVER, uid, text_or(json_string(domain, "spec.channel.allocationMode"), "Single"));
}

static bool names_template(const struct kind *kind, const cJSON *object)
{
    return kind_is(kind, COMPUTE_DOMAINS) &&
           regex_matches(json_string(object, TEMPLATE_NAME), "^[a-z0-9][a-z0-9.-]{0,252}$");
}

void nvidia_follow(struct site *site, const struct kind *kind, const cJSON *object)
{
    if (kind_is(kind, CLUSTER_POLICIES))
        site_put(site, POLICY_WRITTEN, "", json_build("{at: %lld}", clock_now(site->call)));
    if (names_template(kind, object))
        objects_ensure(site, CLAIM_TEMPLATES, claim_template(object));
}

void nvidia_release(struct site *site, const struct kind *kind, const cJSON *object)
{
    if (!names_template(kind, object))
        return;

    const struct entry *entry =
        objects_find(site, kind_built_in(CLAIM_TEMPLATES), json_string(object, "metadata.namespace"),
                     json_string(object, TEMPLATE_NAME));
    if (entry != NULL && json_is(object, "metadata.uid", object_label(json_get(entry->record, "object"), DOMAIN_LABEL)))
        objects_remove(site, kind_built_in(CLAIM_TEMPLATES), entry);
}
