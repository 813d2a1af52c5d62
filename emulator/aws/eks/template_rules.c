#include "aws/ec2/ec2.h"
#include "aws/eks/nodegroup.h"
#include "serve/constraints.h"

const char *launch_reservation(const cJSON *launch)
{
    return text_or(
        json_string(launch, "CapacityReservationSpecification.CapacityReservationTarget.CapacityReservationId"), NULL);
}

int launch_volume_gb(const cJSON *launch, const char *device)
{
    return json_int(json_find(json_get(launch, "BlockDeviceMappings"), "DeviceName", device), "Ebs.VolumeSize", 0);
}

struct strings launch_security_groups(const cJSON *launch)
{
    struct strings ids = json_strings(launch, "SecurityGroupIds");

    JSON_EACH (interface, json_get(launch, "NetworkInterfaces")) {
        JSON_EACH (id, json_get(interface, "Groups"))
            strings_add(&ids, id->valuestring);
    }
    return ids;
}

enum result group_find_template(struct call *call, struct group *group, const cJSON *reference)
{
    const char *id = text_or(json_string(reference, "id"), NULL);
    const char *name = text_or(json_string(reference, "name"), NULL);
    const char *number = text_or(json_string(reference, "version"), "$Default");

    if (id != NULL && name != NULL)
        TRY(violate(call, "eks.template.id-and-name"));
    if (id == NULL && name == NULL)
        return reject(call, "eks.template.unnamed");

    const cJSON *template = ec2_launch_template(call, id, name);
    if (template == NULL)
        return reject(call, "eks.template.unknown", text_or(id, name));

    const cJSON *version = ec2_launch_template_version(call, template, number);
    if (version == NULL)
        return reject(call, "eks.template.unknown-version", text_or(id, name), number);

    group->launch = json_object_at((cJSON *)version, "LaunchTemplateData");
    group->placement = ec2_placement_group(call, launch_placement_group(group->launch));
    json_set(group->document, "launchTemplate",
             json_build("{name: %s, version: %s, id: %s}", json_string(template, "LaunchTemplateName"),
                        text_int(json_int(version, "VersionNumber", 1)), json_string(template, "LaunchTemplateId")));
    return OK;
}

const char *launch_placement_group(const cJSON *launch)
{
    return text_or(json_string(launch, "Placement.GroupName"), text_or(json_string(launch, "Placement.GroupId"), NULL));
}

/* What the template lacks to use a capacity block, or NULL. */
static const char *capacity_block_gap(const struct call *call, const cJSON *launch)
{
    const struct machine *machine = catalog_machine(call, json_string(launch, "InstanceType"));
    const cJSON *usage = json_get(catalog_facts(machine), "usage");

    if (!json_is(launch, "InstanceMarketOptions.MarketType", "capacity-block"))
        return "the market type capacity-block";
    if (launch_reservation(launch) == NULL)
        return "a capacity reservation id";
    if (!json_has(launch, "InstanceType") || (usage != NULL && json_find(usage, "", "capacity-block") == NULL))
        return "an instance type that is sold in capacity blocks";
    return NULL;
}

static enum result check_market(struct call *call, const struct group *group)
{
    const cJSON *market = json_get(group->launch, "InstanceMarketOptions");
    const char *type = json_string(group->document, "capacityType");
    bool is_block = json_is(market, "MarketType", "capacity-block");

    if (json_first(market) != NULL && !is_block)
        TRY(violate(call, "eks.template.market-options"));
    if (!text_equal(type, "CAPACITY_BLOCK"))
        return is_block ? violate(call, "eks.capacity-block.other-capacity-type", type) : OK;

    const char *gap = capacity_block_gap(call, group->launch);
    return gap != NULL ? violate(call, "eks.capacity-block.template", gap) : OK;
}

enum result group_check_template(struct call *call, const struct group *group, const cJSON *old)
{
    const char *id = json_string(old, "launchTemplate.id");
    const cJSON *template = id != NULL ? ec2_launch_template(call, id, NULL) : NULL;
    const cJSON *version = ec2_launch_template_version(call, template, json_string(old, "launchTemplate.version"));
    const cJSON *old_launch = json_get(version, "LaunchTemplateData");

    if (group->launch == NULL && json_is(call->body, "amiType", "CUSTOM"))
        TRY(violate(call, "eks.template.required-for-custom"));

    /* The old template may be gone, and this is an update all the same. */
    if (old != NULL && old_launch == NULL)
        old_launch = json_new_object();
    TRY(constraints_apply(call, CONSTRAINT_ROOTS({"launch", group->launch, old_launch}, {"request", call->body},
                                                 {"pool", group->document, old})));
    return check_market(call, group);
}
