#include "aws/eks/view.h"

#include "aws/ec2/ec2.h"
#include "aws/eks/cluster.h"
#include "aws/versions.h"
#include "base/map.h"
#include "base/regex.h"
#include "pools/capacity.h"
#include "pools/kubernetes.h"

enum {
    LARGE_MACHINE_VCPUS = 30,
    MOST_PODS_SMALL = 110,
    MOST_PODS_LARGE = 250,
};

bool view_is_self_managed(const struct pool *pool)
{
    return json_bool(pool->details, "group.self_managed");
}

void view_set_sizes(struct pool *pool, int min, int max, int desired)
{
    pool->count = desired;
    pool->min_count = min;
    pool->max_count = max;
    pool->autoscaling = min < max;
}

void view_set_settings(struct pool *pool, const cJSON *document)
{
    view_set_sizes(pool, json_int(document, "scalingConfig.minSize", 0), json_int(document, "scalingConfig.maxSize", 0),
                   json_int(document, "scalingConfig.desiredSize", 0));
    pool->labels = json_new_object();
    json_assign(pool->labels, json_get(document, "labels"));
    pool->taints = json_new_array();
    JSON_EACH (taint, json_get(document, "taints")) {
        json_append(pool->taints, json_build("{key: %s, value: %s, effect: %s}", text_or(json_string(taint, "key"), ""),
                                             text_or(json_string(taint, "value"), ""),
                                             kubernetes_effect(json_string(taint, "effect"))));
    }
}

/* The row of the group's OS. The user's own image is taken to be built on the default one. */
static const cJSON *system_of(const struct group *group)
{
    const char *ami_type = group->image != NULL ? group->image->ami_type : json_string(group->document, "amiType");

    return ami_type_system(
        ami_type_find(ami_type_find(ami_type) != NULL ? ami_type : json_string(eks_fact("default_ami_type"), "")));
}

static int disk_gb(const struct group *group)
{
    const cJSON *system = system_of(group);
    int volume = launch_volume_gb(group->launch, json_string(system, "data_device"));

    return json_int(group->document, "diskSize", volume > 0 ? volume : json_int(system, "disk_gb", 0));
}

static const char *kubelet_version(const struct group *group)
{
    const char *patch = regex_capture(json_string(group->document, "releaseVersion"), "^(1\\.\\d+\\.\\d+)-\\d{8}$");
    const char *minor = group->image != NULL ? group->image->kubernetes : json_string(group->document, "version");

    return eks_build_of(text_starts(patch, text_printf("%s.", minor)) ? patch : eks_patch_version(minor));
}

/* A reservation is in one zone, and its instances follow it there. */
static struct strings launch_zones(struct call *call, const struct group *group)
{
    struct strings zones = subnet_zones(group->subnets);
    const char *reserved =
        json_string(ec2_capacity_reservation(call, launch_reservation(group->launch)), "AvailabilityZone");

    if (reserved != NULL && strings_has(zones, reserved))
        return strings_split(reserved, ',');
    if (zones.count == 0)
        strings_add(&zones, json_first(ec2_zones(call))->string);
    return zones;
}

static cJSON *security_groups(const struct group *group)
{
    struct strings ids = launch_security_groups(group->launch);
    cJSON *unique = json_new_array();
    struct map seen = {0};

    /* EKS adds the cluster's only if the template has none. */
    if (ids.count == 0)
        strings_add(&ids, json_string(group->cluster, "resourcesVpcConfig.clusterSecurityGroupId"));
    STRINGS_EACH (id, ids) {
        if (map_add(&seen, id))
            json_append(unique, json_new_string(id));
    }
    return unique;
}

/* Behind an internet gateway, an instance without a public address reaches nothing but the VPC's endpoints. */
static struct problem *network_failure(struct call *call, const struct group *group)
{
    struct strings subnets = json_strings(group->document, "subnets");
    const char *vpc = json_string(group->subnets, "0.VpcId");

    if (vpc == NULL || !cJSON_IsFalse(json_get(group->launch, "NetworkInterfaces.0.AssociatePublicIpAddress")) ||
        ec2_public_subnets(call, vpc, subnets).count < subnets.count || ec2_has_interface_endpoints(call, vpc) ||
        json_is(group->cluster, "kubernetesNetworkConfig.ipFamily", "ipv6"))
        return NULL;
    return late_failure(call, "eks.join.no-route");
}

cJSON *view_of_launch(struct call *call, const struct group *group, struct user_data user_data)
{
    const cJSON *document = group->document;
    const char *image = group->image != NULL ? group->image->id : json_string(group->launch, "ImageId");
    bool checks_join = !json_is(document, "capacityType", "CAPACITY_BLOCK");
    cJSON *launch =
        json_build("{types: %p, zones: %p, subnets: %p, security_groups: %p, key: %s, template: %p, capacity_type: %s, "
                   "reservation: %s, efa: %d, disk_gb: %d}",
                   json_new_strings(group->types), json_new_strings(launch_zones(call, group)),
                   json_get(document, "subnets"), security_groups(group),
                   text_or(json_string(document, "remoteAccess.ec2SshKey"), json_string(group->launch, "KeyName")),
                   json_get(document, "launchTemplate"), json_string(document, "capacityType"),
                   launch_reservation(group->launch), launch_efa_count(group->launch), disk_gb(group));

    json_assign(
        launch,
        json_build("{image: %s, ami_type: %s, custom: %i, system: %s, kubelet: %s, max_pods: %d, "
                   "nvidia: %p, no_join: %p, checks_join: %i}",
                   image, group->image != NULL ? group->image->ami_type : json_string(document, "amiType"),
                   group_is_custom(group), system_of(group)->string, kubelet_version(group), user_data.max_pods,
                   (const void *)user_data.nvidia,
                   problem_to_json(user_data.no_join != NULL ? user_data.no_join : network_failure(call, group)),
                   checks_join));
    json_assign(launch, json_build("{labels: %p, taints: %p}", user_data.labels, user_data.taints));
    if (group->placement != NULL) {
        json_set(launch, "placement",
                 json_build("{id: %s, name: %s, strategy: %s}", json_string(group->placement, "GroupId"),
                            json_string(group->placement, "GroupName"), json_string(group->placement, "Strategy")));
    }
    return launch;
}

static enum capacity_type capacity_type(const cJSON *launch)
{
    if (json_is(launch, "capacity_type", "SPOT"))
        return CAPACITY_SPOT;
    return json_has(launch, "reservation") ? CAPACITY_RESERVED : CAPACITY_ON_DEMAND;
}

static void hold_network(struct call *call, const struct pool *pool, const cJSON *launch)
{
    struct strings held = json_strings(launch, "subnets");

    JSON_EACH (id, json_get(launch, "security_groups"))
        strings_add(&held, id->valuestring);
    strings_add(&held, json_string(launch, "placement.id"));
    ec2_hold(call, pool->id, held);
}

static cJSON *instance_tags(const struct pool *pool)
{
    cJSON *tags = json_build("{'aws:autoscaling:groupName': %s}", json_string(pool->details, "group.name"));

    if (!view_is_self_managed(pool))
        json_assign(tags, json_build("{'eks:cluster-name': %s, 'eks:nodegroup-name': %s}", pool->cluster, pool->name));
    JSON_EACH (tag, json_get(pool->details, "group.tags")) {
        if (json_bool(tag, "PropagateAtLaunch"))
            json_put(tags, tag->string, json_get(tag, "Value"));
    }
    return tags;
}

void view_set_launch(struct call *call, struct pool *pool, const cJSON *launch)
{
    json_set(pool->details, "launch", launch);
    json_set(pool->details, "ec2",
             json_build("{SubnetIds: %p, SecurityGroupIds: %p, ImageId: %s, KeyName: %s, Tags: %p}",
                        json_get(launch, "subnets"), json_get(launch, "security_groups"), json_string(launch, "image"),
                        json_string(launch, "key"), instance_tags(pool)));
    pool->image = json_string(launch, "ami_type");
    pool->os = json_is(launch, "system", "windows") ? OS_WINDOWS : OS_LINUX;
    pool->version = json_string(launch, "kubelet");
    pool->disk_gb = json_int(launch, "disk_gb", 0);
    pool->capacity_type = capacity_type(launch);
    pool->reservation = json_string(launch, "reservation");
    pool_set_placement(pool, json_string(launch, "placement.name"), json_is(launch, "placement.strategy", "cluster"));
    view_set_machine(call, pool, json_string(launch, "types.0"));
    hold_network(call, pool, launch);
}

bool view_is_same_launch(const struct pool *pool, const cJSON *launch)
{
    return json_equal(json_get(launch, "template"), json_get(pool->details, "launch.template")) &&
           json_equal(json_get(launch, "types"), json_get(pool->details, "launch.types")) &&
           json_equal(json_get(launch, "subnets"), json_get(pool->details, "launch.subnets"));
}

bool view_can_take_turns(const struct pool *pool, const cJSON *launch)
{
    return json_is(launch, "types.0", pool->machine) &&
           text_equal(json_string(launch, "reservation"), pool->reservation) &&
           json_equal(json_get(launch, "zones"), json_get(pool->details, "launch.zones"));
}

static struct strings usable_zones(struct call *call, const struct pool *pool, const struct machine *machine)
{
    struct strings all = json_strings(pool->details, "launch.zones");
    struct strings zones = {0};

    STRINGS_EACH (zone, all) {
        if (zone_offers(call, machine, zone))
            strings_add(&zones, zone);
    }
    zones = zones.count > 0 ? zones : all;

    /* The first instance ties a cluster placement group to its zone. */
    if (pool->placement != PLACEMENT_ANY && zones.count > 1)
        zones.count = 1;
    return zones;
}

static int max_pods(const struct pool *pool, const struct machine *machine)
{
    int chosen = json_int(pool->details, "launch.max_pods", 0);
    int cap = pool->vcpus < LARGE_MACHINE_VCPUS ? MOST_PODS_SMALL : MOST_PODS_LARGE;

    return chosen > 0 ? chosen : (int)least(json_int(catalog_facts(machine), "max_pods", cap), cap);
}

/* Reserved instances were counted when the reservation was made. */
static void use_quota(struct pool *pool)
{
    pool->quota = json_new_object();
    JSON_EACH (bucket, pool->reservation == NULL ? eks_fact("quota_buckets") : NULL) {
        if (regex_matches(pool->machine, bucket->valuestring)) {
            pool_use_quota(pool,
                           text_printf("%s%s", bucket->string, pool->capacity_type == CAPACITY_SPOT ? " Spot" : ""),
                           pool->vcpus, pool_accelerator(pool)->kind != ACCELERATOR_NONE);
            return;
        }
    }
}

void view_set_machine(struct call *call, struct pool *pool, const char *name)
{
    const struct machine *machine = catalog_machine(call, name);

    pool_set_machine(pool, name, machine);
    pool->zones = usable_zones(call, pool, machine);
    pool->max_pods = max_pods(pool, machine);
    view_set_accelerator(call, pool, machine);
    use_quota(pool);
}

void view_warn(struct call *call, const cJSON *launch)
{
    struct pool trial = {.details = json_build("{launch: %p}", (const void *)launch)};

    JSON_EACH (type, json_get(launch, "types"))
        view_set_accelerator(call, &trial, catalog_machine(call, type->valuestring));
}
