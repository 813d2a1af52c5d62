/* Creating, reading and deleting node groups. */
#include "aws/ec2/ec2.h"
#include "aws/eks/cluster.h"
#include "aws/eks/scaling.h"
#include "pools/cluster.h"
#include "pools/kubernetes.h"

const struct eks_kind eks_nodegroups = {"eks.nodegroup",           "nodegroup", "nodegroup",
                                        "eks.nodegroup.not-found", "nodegroup", "nodegroupArn"};

static enum result check_room(struct call *call, const struct group *group, const char *name)
{
    const char *cluster = call_parameter(call, "cluster");

    if (document_text(call, eks_nodegroups.stored_as, eks_child_id(call, name)) != NULL)
        return reject(call, "eks.nodegroup.exists", name, cluster);
    if (!json_is(group->cluster, "status", "ACTIVE"))
        return reject(call, "eks.cluster.not-active", cluster);
    return eks_check_quota(call, &eks_nodegroups, eks_child_id(call, ""), "nodegroups");
}

static enum result check_settings(struct call *call, struct group *group)
{
    const cJSON *request = call->body;
    cJSON *subnets;

    TRY(group_check_constraints(call, group, NULL));
    TRY(eks_take_tags(call, group->document));
    TRY(group_check_labels(call, json_get(request, "labels")));
    TRY(group_check_taints(call, json_get(request, "taints")));
    TRY(eks_check_role(call, json_string(request, "nodeRole"), "ec2.amazonaws.com", "eks.nodegroup.role-trust"));
    TRY(cluster_find_subnets(call, json_strings(request, "subnets"),
                             json_string(group->cluster, "resourcesVpcConfig.vpcId"), &subnets));
    group->subnets = subnets;
    return OK;
}

void group_tidy_taints(cJSON *document)
{
    JSON_EACH (taint, json_get(document, "taints")) {
        if (json_is(taint, "value", ""))
            json_remove(taint, "value");
    }
    if (!json_has(document, "taints.0"))
        json_remove(document, "taints");
}

static const char *default_ami_type(const char *version)
{
    const cJSON *former = eks_fact("former_default_ami_type");

    return json_string(kubernetes_minor(version) <= json_int(former, "last_minor", 0) ? json_get(former, "type")
                                                                                      : eks_fact("default_ami_type"),
                       "");
}

static void fill_defaults(struct group *group)
{
    cJSON *document = group->document;
    const char *version = text_or(json_string(document, "version"), json_string(group->cluster, "version"));
    const char *ami_type = text_or(json_string(document, "amiType"), default_ami_type(version));

    json_set_string(document, "amiType", group_is_custom(group) ? "CUSTOM" : ami_type);
    json_remove(document, "health");
    json_remove(document, "resources");
    json_fill(document, eks_fact("nodegroup_defaults"));
    json_set_string(document, "version", version);
    if (!json_has(document, "updateConfig.maxUnavailablePercentage") &&
        !json_has(document, "updateConfig.maxUnavailable"))
        json_set_int(document, "updateConfig.maxUnavailable", 1);
    group_tidy_taints(document);
    if (group->launch == NULL && !json_has(document, "diskSize"))
        json_set_int(document, "diskSize", json_int(ami_type_system(ami_type_find(ami_type)), "disk_gb", 20));
}

static void choose_types(struct group *group)
{
    const char *in_template = json_string(group->launch, "InstanceType");
    const char *arch = json_string(ami_type_find(json_string(group->document, "amiType")), "arch");

    group->types = json_strings(group->document, "instanceTypes");
    if (group->types.count > 0)
        return;
    strings_add(&group->types,
                text_or(in_template, json_string(eks_fact("default_instance_types"), text_or(arch, "x86_64"))));
    json_set(group->document, "instanceTypes", in_template == NULL ? json_new_strings(group->types) : NULL);
}

static enum result resolve(struct call *call, struct group *group)
{
    const cJSON *template = json_get(call->body, "launchTemplate");

    TRY(check_settings(call, group));
    if (template != NULL)
        TRY(group_find_template(call, group, template));
    fill_defaults(group);
    choose_types(group);
    TRY(group_choose_image(call, group));
    if (template == NULL)
        TRY(group_check_remote_access(call, json_get(call->body, "remoteAccess")));
    TRY(group_check_template(call, group, NULL));
    return group_check_launch(call, group);
}

static struct problem *subnet_failure(struct call *call, const struct group *group, const char *name)
{
    struct strings ids = {0};

    if (json_bool(group->launch, "NetworkInterfaces.0.AssociatePublicIpAddress"))
        return NULL;
    JSON_EACH (subnet, group->subnets) {
        if (!json_bool(subnet, "MapPublicIpOnLaunch"))
            strings_add(&ids, json_string(subnet, "SubnetId"));
    }
    ids = ec2_public_subnets(call, json_string(group->subnets, "0.VpcId"), ids);
    if (ids.count == 0)
        return NULL;
    return late_failure(call, "eks.subnet.no-public-address", strings_join(ids, ", "), name, strings_join(ids, ","));
}

static struct pool *new_view(struct call *call, const struct group *group, const char *name, const char *uuid)
{
    struct pool *pool = pool_open(call, eks_child_id(call, name));

    pool->name = name;
    pool->cluster = call_parameter(call, "cluster");
    pool->cluster_id = eks_cluster_id(call);
    pool->region = call->region;
    json_set(pool->details, "group", json_build("{name: %s, uuid: %s}", text_printf("eks-%s-%s", name, uuid), uuid));
    view_set_settings(pool, group->document);
    return pool;
}

/* Starts the instances. What keeps EKS from even trying is the operation's failure from the start. */
static void start_create(struct call *call, const struct group *group, struct pool *pool)
{
    struct user_data user_data = user_data_read(call, group);
    const cJSON *launch = view_of_launch(call, group, user_data);
    struct operation plan = {.kind = "eks.nodegroup.create", .target = pool->id};

    view_set_launch(call, pool, launch);
    if (group->types.count > 1)
        view_warn(call, launch);
    plan.failure = user_data.unusable != NULL ? user_data.unusable : subnet_failure(call, group, pool->name);
    if (plan.failure == NULL && (scaling_launch(call, pool) != NULL || scaling_join_failure(call, pool) != NULL))
        plan.duration = eks_duration("join-failure");
    ec2_assign_addresses(call, pool);
    pool_save(call, pool);
    pool_hold(&plan, pool->id, POOL_CREATING);
    eks_start(call, plan);
}

static enum result create_nodegroup(struct call *call)
{
    const char *name = json_string(call->body, "nodegroupName");
    const char *cluster = call_parameter(call, "cluster");
    struct group group = {.document = json_copy(call->body), .cluster = eks_load(call, &eks_clusters)};

    if (group.cluster == NULL)
        return FAILED;
    TRY(check_room(call, &group, name));
    TRY(resolve(call, &group));

    const char *uuid = random_uuid(call_random(call));
    struct pool *pool = new_view(call, &group, name, uuid);
    json_set_string(group.document, "nodegroupArn",
                    aws_arn(call, "eks", text_printf("nodegroup/%s/%s/%s", cluster, name, uuid)));
    json_set_string(group.document, "clusterName", cluster);
    json_set_string(group.document, "status", "CREATING");
    eks_stamp(call, group.document);
    start_create(call, &group, pool);
    return eks_save(call, &eks_nodegroups, pool->id, group.document);
}

static void open_remote_access(struct call *call, cJSON *document, const struct pool *pool)
{
    const char *vpc = json_string(ec2_subnet(call, json_string(document, "subnets.0")), "VpcId");
    const char *name = text_printf("eks-remoteAccess-%s", json_string(pool->details, "group.uuid"));

    if (!json_has(document, "remoteAccess") || vpc == NULL)
        return;
    json_set_string(document, "resources.remoteAccessSecurityGroup",
                    ec2_create_service_group(call, vpc, name, "Remote access to a node group",
                                             json_build("{'eks:nodegroup-name': %s}", pool->name)));
}

void nodegroup_finish_create(struct call *call, struct operation *operation)
{
    cJSON *document = document_get(call, eks_nodegroups.stored_as, operation->target);
    struct pool *pool = pool_find(call, operation->target);

    if (document == NULL || pool == NULL)
        return;
    eks_enter_region(call, pool->id);
    json_object_at(document, "labels");
    json_set(document, "resources.autoScalingGroups",
             json_build("[{name: %s}]", json_string(pool->details, "group.name")));
    open_remote_access(call, document, pool);
    if (operation->failure == NULL)
        operation->failure = scaling_launch_and_join(call, pool);
    else if (!text_equal(operation->failure->code, "NodeCreationFailure"))
        instances_remove_newest(pool, NULL, POOL_MAX_INSTANCES);
    if (!json_is(document_get(call, eks_clusters.stored_as, pool->cluster_id), "accessConfig.authenticationMode",
                 "API"))
        cluster_order_furniture(call, pool->cluster_id, "eks-node-role",
                                json_build("{role: %s}", json_string(document, "nodeRole")));
    group_report(document, pool, SETBACK_FAILED, operation->failure);
    group_store(call, document, pool);
}

static enum result list_nodegroups(struct call *call)
{
    if (eks_load(call, &eks_clusters) == NULL)
        return FAILED;
    return eks_reply_page(call, "nodegroups", eks_names(call, &eks_nodegroups));
}

static enum result delete_nodegroup(struct call *call)
{
    cJSON *document = eks_load(call, &eks_nodegroups);
    const char *id = eks_id(call, &eks_nodegroups);

    if (document == NULL)
        return FAILED;
    if (!json_is(document, "status", "DELETING")) {
        struct operation plan = {.kind = "eks.nodegroup.delete", .target = id};

        eks_cancel_operations(call, id);
        pool_hold(&plan, id, POOL_DELETING);
        eks_start(call, plan);
        group_store_document(call, document, pool_open(call, id));
    }
    return call_reply(call, 200, json_build("{nodegroup: %p}", document));
}

void nodegroup_finish_delete(struct call *call, struct operation *operation)
{
    if (operation->failure == NULL) {
        group_forget(call, operation->target);
        return;
    }

    cJSON *document = document_get(call, eks_nodegroups.stored_as, operation->target);
    struct pool *pool = pool_find(call, operation->target);
    if (document == NULL || pool == NULL)
        return;
    eks_enter_region(call, pool->id);
    group_report(document, pool, SETBACK_FAILED, operation->failure);
    group_store(call, document, pool);
}

#define GROUPS "/clusters/{cluster}/node-groups"

const struct route eks_nodegroup_routes[] = {
    {"DescribeNodegroup", "GET", GROUPS "/{nodegroup}", eks_describe, ROUTE_RULES, "pool.get", &eks_nodegroups},
    {"CreateNodegroup", "POST", GROUPS, eks_once, ROUTE_RULES, "pool.create", ONCE(create_nodegroup)},
    {"ListNodegroups", "GET", GROUPS, list_nodegroups, ROUTE_RULES, "pool.list"},
    {"DeleteNodegroup", "DELETE", GROUPS "/{nodegroup}", delete_nodegroup, ROUTE_RULES, "pool.delete"},
    {0},
};
