#include "aws/eks/addons.h"

#include "aws/eks/updates.h"
#include "aws/versions.h"
#include "base/regex.h"
#include "pools/cluster.h"
#include "serve/constraints.h"
#include "wire/fixture.h"

const struct eks_kind eks_addons = {"eks.addon", "addon", "addon", "eks.addon.not-found", "addon", "addonArn"};

/* The marketplace has hundreds more than the catalog, so any name is taken for one of those. */
static const cJSON *find_facts(struct call *call, const char *name)
{
    const cJSON *facts = fixture("catalog/eks-addons/addons/%s", name);

    if (facts != NULL)
        return facts;
    warn(call, "eks.addon.unknown", name);
    return fixture("catalog/eks-addons/other");
}

static const char *version_for(const cJSON *facts, const char *kubernetes)
{
    return text_replace(json_string(facts, "version"), "{patch}", eks_patch_version(kubernetes));
}

static cJSON *describe_versions_of(const char *name, const cJSON *facts, struct strings kubernetes_versions)
{
    cJSON *versions = json_new_array();

    STRINGS_EACH (kubernetes, kubernetes_versions) {
        const char *version = version_for(facts, kubernetes);
        cJSON *entry = json_find(versions, "addonVersion", version);

        if (entry == NULL) {
            entry = json_append(versions, json_build("{addonVersion: %s, architecture: ['amd64', 'arm64'], "
                                                     "computeTypes: ['ec2'], compatibilities: [], "
                                                     "requiresConfiguration: false, requiresIamPermissions: %i}",
                                                     version, json_bool(facts, "needs_iam")));
        }
        json_append(json_get(entry, "compatibilities"),
                    json_build("{clusterVersion: %s, platformVersions: ['*'], defaultVersion: true}", kubernetes));
    }
    return json_build("{addonName: %s, type: %s, addonVersions: %p, publisher: 'eks', owner: %s, defaultNamespace: %s}",
                      name, json_string(facts, "type"), versions, json_string(facts, "owner"),
                      json_string(facts, "namespace"));
}

static bool passes_filter(const struct call *call, const char *filter, const char *value)
{
    struct strings wanted = pairs_get_all(call->request->query, filter);

    return wanted.count == 0 || strings_has(wanted, value);
}

static enum result describe_versions(struct call *call)
{
    struct strings names = {0};
    struct strings kubernetes = {0};
    cJSON *addons = json_new_array();

    strings_add(&names, text_or(call_query(call, "addonName"), NULL));
    strings_add(&kubernetes, text_or(call_query(call, "kubernetesVersion"), NULL));
    names = names.count > 0 ? names : fixture_keys("catalog/eks-addons/addons");
    kubernetes = kubernetes.count > 0 ? kubernetes : eks_versions_offered(call);
    STRINGS_EACH (name, names) {
        const cJSON *facts = find_facts(call, name);

        if (passes_filter(call, "types", json_string(facts, "type")) && passes_filter(call, "publishers", "eks") &&
            passes_filter(call, "owners", json_string(facts, "owner")))
            json_append(addons, describe_versions_of(name, facts, kubernetes));
    }
    return eks_reply_page(call, "addons", addons);
}

/* The add-ons' own schemas and service accounts are not known, so this one takes any settings. */
static enum result describe_configuration(struct call *call)
{
    const char *name = call_query(call, "addonName");
    const char *version = call_query(call, "addonVersion");

    if (text_blank(name) || text_blank(version))
        return reject(call, "eks.request.missing-field", text_blank(name) ? "addonName" : "addonVersion");
    return call_reply(
        call, 200,
        json_build("{addonName: %s, addonVersion: %s, configurationSchema: %s, podIdentityConfiguration: []}", name,
                   version, "{\"type\":\"object\"}"));
}

/* What a create and an update both may set. The catalog lacks most real versions, so any of their form will do. */
static enum result take_settings(struct call *call, cJSON *settings)
{
    static const char *const members[] = {"addonVersion", "serviceAccountRoleArn", "configurationValues"};
    const char *version = json_string(call->body, "addonVersion");
    const char *arn = json_string(call->body, "serviceAccountRoleArn");

    TRY(constraints_apply(call, CONSTRAINT_ROOTS({"addon", call->body})));
    if (version != NULL && !regex_matches(version, "[0-9]"))
        TRY(violate(call, "eks.addon.version", version));
    if (!text_blank(arn))
        TRY(eks_check_role(call, arn, NULL, NULL));
    for (size_t i = 0; i < COUNT(members); i++) {
        if (json_has(call->body, members[i]))
            json_set(settings, members[i], json_get(call->body, members[i]));
    }
    return OK;
}

static enum result create_addon(struct call *call)
{
    const cJSON *cluster = eks_load(call, &eks_clusters);
    const char *cluster_name = call_parameter(call, "cluster");
    const char *name = json_string(call->body, "addonName");
    const char *id = eks_child_id(call, name);

    call->resource = name;
    if (cluster == NULL)
        return FAILED;
    if (!text_among(json_string(cluster, "status"), "ACTIVE|UPDATING"))
        return reject(call, "eks.cluster.not-active", cluster_name);
    if (!regex_matches(name, "^[0-9A-Za-z][-\\w.]{0,99}$"))
        return reject(call, "eks.addon.name", name);
    if (document_text(call, eks_addons.stored_as, id) != NULL)
        return reject(call, "eks.addon.exists", name);

    const cJSON *facts = find_facts(call, name);
    const char *arn =
        aws_arn(call, "eks", text_printf("addon/%s/%s/%s", cluster_name, name, random_uuid(call_random(call))));
    cJSON *addon =
        json_build("{addonName: %s, clusterName: %s, status: 'CREATING', addonVersion: %s, health: {issues: []}, "
                   "addonArn: %s, namespaceConfig: {namespace: %s}}",
                   name, cluster_name, version_for(facts, json_string(cluster, "version")), arn,
                   text_or(json_string(call->body, "namespaceConfig.namespace"), json_string(facts, "namespace")));
    TRY(take_settings(call, addon));
    TRY(eks_take_tags(call, addon));
    TRY(pod_identities_assign(call, addon, json_get(call->body, "podIdentityAssociations")));
    eks_stamp(call, addon);
    eks_start(call, (struct operation){.kind = "eks.addon.create", .target = id});
    return eks_save(call, &eks_addons, id, addon);
}

static enum result list_addons(struct call *call)
{
    if (eks_load(call, &eks_clusters) == NULL)
        return FAILED;
    return eks_reply_page(call, "addons", eks_names(call, &eks_addons));
}

static enum result update_addon(struct call *call)
{
    cJSON *addon = eks_load(call, &eks_addons);
    const char *id = eks_id(call, &eks_addons);
    cJSON *patch = json_new_object();
    cJSON *params = json_new_array();

    if (addon == NULL)
        return FAILED;
    if (text_among(json_string(addon, "status"), "CREATING|UPDATING|DELETING"))
        return reject(call, "eks.addon.busy", json_string(addon, "addonName"), json_string(addon, "status"));
    TRY(take_settings(call, patch));
    TRY(pod_identities_assign(call, addon, json_get(call->body, "podIdentityAssociations")));
    JSON_EACH (param, fixture("catalog/eks-addons/update_params"))
        update_add_param(params, param->valuestring, json_get(call->body, param->string));
    json_set_string(addon, "status", "UPDATING");
    document_put(call, eks_addons.stored_as, id, addon);
    return update_start(
        call, (struct operation){.kind = "eks.addon.update", .target = id, .data = json_build("{patch: %p}", patch)},
        "AddonUpdate", params);
}

static enum result delete_addon(struct call *call)
{
    cJSON *addon = eks_load(call, &eks_addons);
    const char *id = eks_id(call, &eks_addons);

    if (addon == NULL)
        return FAILED;
    if (!json_is(addon, "status", "DELETING")) {
        eks_cancel_operations(call, id);
        eks_start(call, (struct operation){.kind = "eks.addon.delete", .target = id});
        json_set_string(addon, "status", "DELETING");
    }
    return eks_save(call, &eks_addons, id, addon);
}

static void settle(struct call *call, struct operation *operation, const char *failed_status)
{
    cJSON *addon = document_get(call, eks_addons.stored_as, operation->target);
    const struct problem *failure = operation->failure;

    if (addon == NULL)
        return;
    json_set(addon, "health.issues",
             failure != NULL ? json_build("[{code: %s, message: %s}]", failure->code, failure->message)
                             : json_new_array());
    if (failure == NULL)
        json_assign(addon, json_get(operation->data, "patch"));
    json_set_string(addon, "status", failure != NULL ? failed_status : "ACTIVE");
    json_set_number(addon, "modifiedAt", eks_now(call));
    document_put(call, eks_addons.stored_as, operation->target, addon);
}

void addon_finish_create(struct call *call, struct operation *operation)
{
    settle(call, operation, "CREATE_FAILED");
    if (operation->failure == NULL)
        cluster_order_furniture(call, operation->scope, text_printf("eks-%s", text_tail(operation->target, '/')), NULL);
}

void addon_finish_update(struct call *call, struct operation *operation)
{
    settle(call, operation, "UPDATE_FAILED");
    update_end(call, operation, operation->failure != NULL ? "Failed" : "Successful");
}

void addon_finish_delete(struct call *call, struct operation *operation)
{
    if (operation->failure != NULL) {
        settle(call, operation, "DELETE_FAILED");
        return;
    }
    pod_identities_release(call, operation->scope, document_get(call, eks_addons.stored_as, operation->target));
    updates_forget(call, &eks_addons, operation->target);
    document_delete(call, eks_addons.stored_as, operation->target);
}

#define ADDONS "/clusters/{cluster}/addons"

const struct route eks_addon_routes[] = {
    {"DescribeAddonVersions", "GET", "/addons/supported-versions", describe_versions},
    {"DescribeAddonConfiguration", "GET", "/addons/configuration-schemas", describe_configuration},
    {"CreateAddon", "POST", ADDONS, eks_once, .data = ONCE(create_addon)},
    {"DescribeAddon", "GET", ADDONS "/{addon}", eks_describe, .data = &eks_addons},
    {"ListAddons", "GET", ADDONS, list_addons},
    {"UpdateAddon", "POST", ADDONS "/{addon}/update", eks_once, .data = ONCE(update_addon)},
    {"DeleteAddon", "DELETE", ADDONS "/{addon}", delete_addon},
    {0},
};
