/* All that can be checked of a deployment before it starts. */
#include "azure/aks/aks.h"
#include "azure/listing.h"
#include "azure/resource_path.h"
#include "azure/templates/run.h"

enum {
    TOP_LEVEL_SEGMENTS = 9, /* Of /subscriptions/S/resourceGroups/G/providers/NS/TYPE/NAME, with the empty first. */
    NESTING_COST = 100,     /* In levels of calls. */
};

static enum result check_request(struct template *template, const cJSON *properties, bool *complete)
{
    const char *mode = text_lower(text_or(member_text(properties, "mode"), "Incremental"));

    /* drypool downloads nothing. */
    if (!cJSON_IsObject(template->source) && cJSON_IsObject(member(properties, "templateLink")))
        return template_lacks(template, "a deployment's templateLink"), FAILED;
    if (cJSON_IsObject(member(properties, "parametersLink")))
        return template_lacks(template, "a deployment's parametersLink"), FAILED;
    if (cJSON_IsObject(member(properties, "onErrorDeployment")))
        return template_lacks(template, "a deployment's onErrorDeployment"), FAILED;
    if (!cJSON_IsObject(template->source))
        return reject(template->call, "request.wrong-type", "properties.template", "an object");
    if (template->given != NULL && !cJSON_IsObject(template->given) && !cJSON_IsNull(template->given))
        return reject(template->call, "request.wrong-type", "properties.parameters", "an object");
    if (!text_among(mode, template->group != NULL ? "incremental|complete" : "incremental"))
        return reject(template->call, "request.wrong-type", "properties.mode",
                      "Incremental, or in a resource group Complete");
    if (template->group == NULL && template->location == NULL && !template->is_nested_preview)
        return reject(template->call, "arm.location.missing");
    *complete = text_equal(mode, "complete");
    return OK;
}

static enum result check_sections(struct template *template)
{
    static const char *const sections[] = {"parameters", "variables", "outputs"};
    const cJSON *resources = member(template->source, "resources");

    if (!cJSON_IsArray(resources) && !cJSON_IsObject(resources))
        return template_fail(template, "it has no 'resources'"), FAILED;
    for (size_t i = 0; i < COUNT(sections); i++) {
        const cJSON *section = member(template->source, sections[i]);

        if (json_first(section) != NULL && !cJSON_IsObject(section))
            return template_fail(template, "'%s' must be an object", sections[i]), FAILED;
        TRY(template_limit(template, sections[i], json_count(section)));
    }
    return template_limit(template, "variables", json_count(member(member(template->source, "variables"), "copy")));
}

static enum result check_variables(struct template *template)
{
    JSON_EACH (variable, member(template->source, "variables")) {
        bool loops = text_equal_nocase(variable->string, "copy") && cJSON_IsArray(variable);

        if (!loops && template_variable(template, variable->string) == NULL)
            return FAILED;
    }
    return OK;
}

static enum result look_ahead(struct call *call, const char *id, const cJSON *body, struct preview *preview,
                              bool nested);

static enum result look_into(struct template *outer, const struct step *step, cJSON *resources)
{
    const cJSON *properties = member(step->body, "properties");
    struct preview preview = {.resources = resources};
    struct call *call = outer->call;

    if (cJSON_IsRaw(properties) || cJSON_IsRaw(member(properties, "parameters")) ||
        holds_unknown(member(properties, "template")))
        return OK;
    TRY(template_limit(outer, "levels of calls", outer->effort->depth += NESTING_COST));

    /* What its parameters leave unknown is checked when its turn comes. */
    if (look_ahead(call, step->id, step->body, &preview, true) != OK &&
        text_equal(call->problem->rule, "arm.template.too-early"))
        call->problem = NULL;
    outer->effort->depth -= NESTING_COST;
    return call->problem == NULL ? OK : FAILED;
}

static enum result check_step(struct template *template, const struct step *step, cJSON *resources)
{
    if (!text_starts(arm_key(step->id), text_printf("/subscriptions/%s/", template->call->tenant)))
        return template_lacks(template, "a template's deploying outside its own subscription"), FAILED;
    TRY(arm_check_not_acting(template->call, step->type));
    if (text_equal_nocase(step->type, DEPLOYMENT_TYPE))
        return look_into(template, step, resources);
    json_append(resources, json_build("{id: %s, type: %s, apiVersion: %s, body: %p}", step->id, step->type,
                                      step->api_version, step->body));
    return OK;
}

static enum result look_ahead(struct call *call, const char *id, const cJSON *body, struct preview *preview,
                              bool nested)
{
    const cJSON *properties = member(body, "properties");
    struct template *template = template_new(call, id, member_text(body, "location"), member(properties, "template"),
                                             member(properties, "parameters"));

    preview->template = template;
    template->is_nested_preview = nested;
    TRY(check_request(template, properties, &preview->complete));
    TRY(check_sections(template));
    if ((preview->parameters = template_parameters(template)) == NULL)
        return FAILED;
    TRY(check_variables(template));
    TRY(template_plan(template));
    template->place = NULL;
    for (size_t i = 0; i < template->steps.count; i++) {
        if (template->steps.items[i]->deploys)
            TRY(check_step(template, template->steps.items[i], preview->resources));
    }
    return template_outputs(template) != NULL ? OK : FAILED;
}

enum result deployment_preview(struct call *call, const char *id, const cJSON *body, struct preview *preview)
{
    *preview = (struct preview){.resources = json_new_array()};
    return look_ahead(call, id, body, preview, false);
}

static const char *top_level_key(const char *id)
{
    struct strings segments = strings_split(arm_key(id), '/');

    segments.count = (size_t)least((long long)segments.count, TOP_LEVEL_SEGMENTS);
    return strings_join(segments, "/");
}

struct strings unnamed_resources(struct template *template, const cJSON *named)
{
    static const char *const kinds[] = {AKS_CLUSTER_KIND, ARM_RESOURCE_KIND};
    struct strings ids = {0};
    struct map kept = {0};

    JSON_EACH (resource, named)
        map_add(&kept, top_level_key(json_string(resource, "id")));
    for (size_t i = 0; i < COUNT(kinds) && template->group != NULL; i++) {
        struct strings keys = arm_keys(template->call, kinds[i], text_printf("%s/", arm_key(template->scope)));

        STRINGS_EACH (key, keys) {
            bool unnamed = text_equal(key, top_level_key(key)) && map_get(&kept, key) == NULL;
            const cJSON *resource = unnamed ? resource_find(template->call, key) : NULL;

            strings_add(&ids, json_has(resource, "location") ? json_string(resource, "id") : NULL);
        }
    }
    return ids;
}
