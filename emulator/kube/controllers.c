#include "kube/controllers.h"

#include "base/cidr.h"
#include "base/codec.h"
#include "kube/members.h"
#include "kube/nvidia/controllers.h"
#include "kube/objects.h"
#include "kube/outlook.h"
#include "kube/placement.h"
#include "kube/pods.h"
#include "kube/provisioning.h"
#include "kube/roster.h"
#include "wire/fixture.h"

#define SERVICE_RANGE "10.96.0.0/12"
#define BALANCER_RANGE "203.0.113.0/24" /* Reserved for documentation. */
#define REPLICA_SETS "replicasets.apps"

enum {
    FIRST_NODE_PORT = 30000,
    NODE_PORTS = 2768,
};

static const char *made_up_address(const struct site *site, const char *block)
{
    struct cidr range = {0};

    cidr_parse(block, &range);
    return cidr_host(range, 2 + (uint32_t)random_below(call_random(site->call), (int)cidr_size(range) - 3));
}

static void add_condition(const struct site *site, cJSON *object, const cJSON *old, const char *type,
                          const char *reason)
{
    const cJSON *before = json_find(json_get(old, "status.conditions"), "type", type);

    json_append(json_array_at(object, "status.conditions"),
                json_build("{type: %s, status: 'True', reason: %s, lastTransitionTime: %s}", type, reason,
                           text_or(json_string(before, "lastTransitionTime"), site_time(site))));
}

static void report_replicas(cJSON *object)
{
    int count = json_int(object, "spec.replicas", 1);

    json_set(object, "status",
             json_build("{observedGeneration: %lld, replicas: %d, readyReplicas: %d, availableReplicas: %d}",
                        json_long(object, "metadata.generation", 1), count, count, count));
}

static void complete_replica_set(UNUSED struct site *site, cJSON *object, UNUSED const cJSON *old)
{
    report_replicas(object);
}

static void complete_deployment(struct site *site, cJSON *object, const cJSON *old)
{
    report_replicas(object);
    json_set(object, "status.updatedReplicas", json_get(object, "status.replicas"));
    add_condition(site, object, old, "Available", "MinimumReplicasAvailable");
    add_condition(site, object, old, "Progressing", "NewReplicaSetAvailable");
}

static void complete_stateful_set(UNUSED struct site *site, cJSON *object, UNUSED const cJSON *old)
{
    const char *revision =
        text_printf("%s-%lld", json_string(object, "metadata.name"), json_long(object, "metadata.generation", 1));
    const cJSON *count = json_get(object, "spec.replicas");

    report_replicas(object);
    json_assign(json_get(object, "status"),
                json_build("{currentReplicas: %p, updatedReplicas: %p, currentRevision: %s, updateRevision: %s}", count,
                           count, revision, revision));
}

static void complete_daemon_set(struct site *site, cJSON *object, UNUSED const cJSON *old)
{
    struct cohorts cohorts = roster_cohorts(site);
    long long count = 0;

    for (size_t i = 0; i < cohorts.count; i++) {
        if (placement_admits(placement_of(cohorts.items[i].sample), json_get(object, "spec.template.spec")))
            count += cohorts.items[i].run->count;
    }
    json_set(
        object, "status",
        json_build("{observedGeneration: %lld, desiredNumberScheduled: %lld, currentNumberScheduled: %lld, "
                   "updatedNumberScheduled: %lld, numberReady: %lld, numberAvailable: %lld, numberMisscheduled: 0}",
                   json_long(object, "metadata.generation", 1), count, count, count, count, count));
}

static void complete_job(struct site *site, cJSON *object, const cJSON *old)
{
    const char *made = json_string(object, "metadata.creationTimestamp");
    const char *name = json_string(object, "metadata.name");
    const char *uid = json_string(object, "metadata.uid");

    if (!json_bool(object, "spec.manualSelector")) {
        json_fill(object,
                  json_build("{spec: {selector: {matchLabels: {'batch.kubernetes.io/controller-uid': %s}}}}", uid));
        json_fill(json_object_at(object, "spec.template.metadata.labels"),
                  json_build("{'batch.kubernetes.io/controller-uid': %s, 'batch.kubernetes.io/job-name': %s, "
                             "'controller-uid': %s, 'job-name': %s}",
                             uid, name, uid, name));
    }
    if (json_bool(object, "spec.suspend") && !json_has(old, "status.completionTime")) {
        json_set(object, "status", json_new_object());
        add_condition(site, object, old, "Suspended", "JobSuspended");
        return;
    }
    json_set(object, "status",
             json_build("{succeeded: %d, startTime: %s, completionTime: %s}", json_int(object, "spec.completions", 1),
                        made, made));
    add_condition(site, object, old, "Complete", "CompletionsReached");
}

static void complete_ports(struct site *site, cJSON *ports, const cJSON *old_ports, bool on_nodes)
{
    const cJSON *old = json_first(old_ports);

    JSON_EACH (port, ports) {
        if (json_string(port, "targetPort") == NULL && json_int(port, "targetPort", 0) == 0)
            json_set(port, "targetPort", json_get(port, "port"));
        if (on_nodes && json_int(port, "nodePort", 0) == 0)
            json_set_int(
                port, "nodePort",
                json_int(old, "nodePort", FIRST_NODE_PORT + random_below(call_random(site->call), NODE_PORTS)));
        old = old != NULL ? old->next : NULL;
    }
}

static void add_balancer(const struct site *site, cJSON *object)
{
    const char *pattern =
        json_string(fixture("kubernetes/api/balancer_hostnames"), text_or(site->cluster->cloud, "none"));
    const cJSON *names = json_build("{id: %s, region: %s}", text_replace(json_string(object, "metadata.uid"), "-", ""),
                                    site->cluster->region);

    if (!json_has(object, "status.loadBalancer.ingress"))
        json_set(object, "status.loadBalancer.ingress",
                 pattern != NULL ? json_build("[{hostname: %s}]", json_expand_text(pattern, names))
                                 : json_build("[{ip: %s}]", made_up_address(site, BALANCER_RANGE)));
}

static void complete_ingress(struct site *site, cJSON *object, UNUSED const cJSON *old)
{
    add_balancer(site, object);
}

static void complete_service(struct site *site, cJSON *object, const cJSON *old)
{
    cJSON *spec = json_get(object, "spec");
    bool on_nodes = text_among(json_string(spec, "type"), "NodePort|LoadBalancer");
    const char *address = text_or(json_string(spec, "clusterIP"), json_string(old, "spec.clusterIP"));

    if (json_is(spec, "type", "ExternalName"))
        return;
    address = text_or(address, made_up_address(site, SERVICE_RANGE));
    json_fill(spec, json_build("{clusterIP: %s, clusterIPs: [%s], ipFamilies: ['IPv4'], ipFamilyPolicy: 'SingleStack', "
                               "internalTrafficPolicy: 'Cluster', externalTrafficPolicy: %s}",
                               address, address, on_nodes ? "Cluster" : NULL));
    complete_ports(site, json_get(spec, "ports"), json_get(old, "spec.ports"), on_nodes);
    if (json_is(spec, "type", "LoadBalancer")) {
        json_fill(spec, json_build("{allocateLoadBalancerNodePorts: true}"));
        add_balancer(site, object);
    }
}

static void complete_secret(UNUSED struct site *site, cJSON *object, UNUSED const cJSON *old)
{
    cJSON *encoded = json_new_object();

    JSON_EACH (text, json_get(object, "stringData"))
        json_add(encoded, text->string, json_new_string(base64_encode(text_or(cJSON_GetStringValue(text), ""))));
    json_remove(object, "stringData");
    if (json_first(encoded) != NULL)
        json_assign(json_object_at(object, "data"), encoded);
    if (json_is(object, "type", "kubernetes.io/service-account-token"))
        json_fill(json_object_at(object, "data"), json_build("{token: %s}", base64_encode("drypool")));
}

static void complete_namespace(UNUSED struct site *site, cJSON *object, UNUSED const cJSON *old)
{
    json_put(json_object_at(object, "metadata.labels"), "kubernetes.io/metadata.name",
             json_get(object, "metadata.name"));
}

static void complete_quota(UNUSED struct site *site, cJSON *object, UNUSED const cJSON *old)
{
    json_set(object, "status", json_build("{hard: %p}", json_get(object, "spec.hard")));
}

static void complete_claim(UNUSED struct site *site, cJSON *object, UNUSED const cJSON *old)
{
    json_set(object, "status",
             json_build("{phase: 'Bound', accessModes: %p, capacity: %p}", json_get(object, "spec.accessModes"),
                        json_get(object, "spec.resources.requests")));
}

static void complete_definition(struct site *site, cJSON *object, const cJSON *old)
{
    json_set(object, "status", json_build("{acceptedNames: %p}", json_get(object, "spec.names")));
    add_condition(site, object, old, "NamesAccepted", "NoConflicts");
    add_condition(site, object, old, "Established", "InitialNamesAccepted");
}

static const struct {
    const char *resource;
    void (*complete)(struct site *site, cJSON *object, const cJSON *old);
} controllers[] = {
    {"daemonsets.apps", complete_daemon_set},
    {"deployments.apps", complete_deployment},
    {"ingresses.networking.k8s.io", complete_ingress},
    {"jobs.batch", complete_job},
    {"namespaces", complete_namespace},
    {"persistentvolumeclaims", complete_claim},
    {"pods", pods_complete},
    {PROVISIONING_REQUESTS, provisioning_complete},
    {"resourcequotas", complete_quota},
    {"secrets", complete_secret},
    {"services", complete_service},
    {"statefulsets.apps", complete_stateful_set},
    {DEFINITIONS, complete_definition},
    {REPLICA_SETS, complete_replica_set},
};

void controllers_complete(struct site *site, const struct kind *kind, cJSON *object, const cJSON *old)
{
    for (size_t i = 0; i < COUNT(controllers); i++) {
        if (kind_is(kind, controllers[i].resource))
            controllers[i].complete(site, object, old);
    }
    nvidia_refresh(site, kind, object);
}

void controllers_refresh(struct site *site, const struct kind *kind, cJSON *object)
{
    if (kind_is(kind, "daemonsets.apps"))
        complete_daemon_set(site, object, NULL);
    nvidia_refresh(site, kind, object);
}

/* Helm waits for a Deployment by way of its ReplicaSet. It has one, for its whole life. */
static cJSON *replica_set_of(const cJSON *deployment)
{
    const char *name = json_string(deployment, "metadata.name");
    const char *uid = json_string(deployment, "metadata.uid");
    const cJSON *spec = json_get(deployment, "spec");

    return json_build(
        "{metadata: {name: %s, namespace: %s, labels: %p, ownerReferences: [{apiVersion: 'apps/v1', "
        "kind: 'Deployment', name: %s, uid: %s, controller: true}]}, spec: {replicas: %p, selector: %p, template: %p}}",
        text_printf("%s-%.8s", text_cut(name, 244), uid), json_string(deployment, "metadata.namespace"),
        json_get(spec, "template.metadata.labels"), name, uid, json_get(spec, "replicas"), json_get(spec, "selector"),
        json_get(spec, "template"));
}

static struct entry *find_replica_set(struct site *site, const cJSON *set)
{
    return objects_find(site, kind_built_in(REPLICA_SETS), json_string(set, "metadata.namespace"), object_name(set));
}

void controllers_follow(struct site *site, const struct kind *kind, const cJSON *object)
{
    nvidia_follow(site, kind, object);
    if (kind_is(kind, "deployments.apps")) {
        cJSON *set = replica_set_of(object);

        objects_write(site, kind_built_in(REPLICA_SETS), find_replica_set(site, set), set, NULL);
    } else if (kind_is(kind, "namespaces")) {
        objects_ensure(site, "serviceaccounts",
                       json_build("{metadata: {name: 'default', namespace: %s}}", object_name(object)));
    }
}

void controllers_give_back(struct site *site, const char *resource, const cJSON *object)
{
    if (text_equal(resource, "pods"))
        pods_release(site, object);
    else if (text_equal(resource, PROVISIONING_REQUESTS))
        provisioning_release(site, object);
}

void controllers_release(struct site *site, const struct kind *kind, const cJSON *object)
{
    const struct entry *set = kind_is(kind, "deployments.apps") ? find_replica_set(site, replica_set_of(object)) : NULL;

    outlook_report_uninstall(site, kind, object);
    nvidia_release(site, kind, object);
    controllers_give_back(site, kind->resource, object);
    if (set != NULL)
        objects_remove(site, kind_built_in(REPLICA_SETS), set);
}
