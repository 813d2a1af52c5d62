/* What a request asks a stack to become, and the changes that this takes. */
#include <string.h>

#include "aws/tags.h"
#include "aws/templates/stack.h"
#include "aws/templates/types.h"
#include "base/codec.h"
#include "base/regex.h"
#include "serve/objects.h"
#include "serve/rules.h"
#include "serve/withheld.h"

enum {
    KEPT_TEXTS = 1000,
};

/* A template's text may hold secrets in ways that only its tree shows, so it is kept apart, by its digest. */
#define TEXT_KIND PRIVATE_KINDS "cloudformation.template"

const char *goal_text(struct call *call, const cJSON *goal)
{
    const char *text = json_string(document_get(call, TEXT_KIND, text_or(json_string(goal, "text"), "")), "");

    return text_or(text, json_as_text(json_get(goal, "template")));
}

static const char *text_in_s3(struct call *call, const char *url, size_t *size)
{
    const char *bucket = regex_capture(url, "^https?://([^/]+)\\.s3[.-][^/]*/");
    const char *path = percent_decode(text_or(regex_capture(url, "^(?:https?://[^/]+/|s3://)([^?]*)"), ""), false);

    if (bucket == NULL) {
        bucket = text_head(path, '/');
        path = text_after(path, text_printf("%s/", text_or(bucket, "")));
    }
    return path != NULL ? object_bytes(call, (struct object_name){OBJECTS_S3, bucket, path}, size) : NULL;
}

cJSON *goal_template(struct call *call, const cJSON *stack, const char **text)
{
    const char *url = json_string(call->body, "TemplateURL");

    *text = json_string(call->body, "TemplateBody");
    if (*text == NULL && url == NULL)
        *text = goal_text(call, json_get(stack, "goal"));

    size_t size = text_length(*text);
    if (url != NULL)
        *text = text_in_s3(call, url, &size);
    if (*text != NULL)
        return template_read(call, *text, size);
    (void)reject(call, "cloudformation.template.missing",
                 url != NULL ? text_printf("drypool's S3 has no %s", text_cut(text_head(url, '?'), 500))
                             : "give a TemplateBody or a TemplateURL");
    return NULL;
}

const char *capability_needed(const cJSON *template)
{
    const char *needed = NULL;

    JSON_EACH (declaration, json_get(template, "Resources")) {
        const cJSON *type = type_find(json_string(declaration, "Type"));
        const char *name = json_string(type, "name");

        /* A name that is a function may come to nothing. */
        if (json_bool(type, "iam") && name != NULL &&
            cJSON_IsString(json_member(json_get(declaration, "Properties"), name)))
            return "CAPABILITY_NAMED_IAM";
        needed = json_bool(type, "iam") ? "CAPABILITY_IAM" : needed;
    }
    return needed;
}

static void resolve_references(struct context *context, cJSON *value)
{
    const char *reference = text_contains(json_string(value, ""), "{{resolve:")
                                ? regex_capture(value->valuestring, "(\\{\\{resolve:[^}]*\\}\\})")
                                : NULL;

    for (int left = 60; reference != NULL && left > 0; left--) {
        const char *name = regex_capture(reference, "^\\{\\{resolve:ssm:([^:}]+)");
        bool is_secure = false;
        const char *found = name != NULL ? parameter_in_ssm(context->call, name, &is_secure) : NULL;

        /* A resource of this very stack may yet make it. */
        if (found == NULL && !context->planning)
            context_fail(context, "Cannot resolve %s: drypool looks only in its own parameter store, for resolve:ssm",
                         reference);
        if (found == NULL)
            return;
        value->valuestring =
            text_replace(value->valuestring, reference, text_replace(found, "{{resolve:", "{ {resolve:"));
        if (is_secure) {
            hidden_add(&context->hidden, json_new_string(found), false);
            hidden_follow(&context->hidden, json_new_string(found), json_copy(value), false);
        }
        reference = regex_capture(value->valuestring, "(\\{\\{resolve:[^}]*\\}\\})");
    }
    JSON_EACH (item, value)
        resolve_references(context, item);
}

cJSON *goal_properties(struct context *context, const cJSON *goal, const cJSON *declaration)
{
    cJSON *properties = json_new_object();
    cJSON *tags = json_new_array();

    json_assign(properties, context_evaluate(context, json_get(declaration, "Properties")));
    resolve_references(context, properties);
    if (!json_bool(type_find(json_string(declaration, "Type")), "tagged"))
        return properties;

    const cJSON *own = json_get(properties, "Tags");
    own = cJSON_IsObject(own) ? aws_tags_from_map(own) : own;
    JSON_EACH (tag, json_get(goal, "Tags")) {
        if (json_find(own, "Key", json_string(tag, "Key")) == NULL)
            json_append(tags, tag);
    }
    JSON_EACH (tag, own)
        json_append(tags, tag);
    json_set(properties, "Tags", json_first(tags) != NULL ? tags : NULL);
    return properties;
}

bool needs_replacement(const cJSON *resource, const cJSON *declaration, const cJSON *properties)
{
    const char *type = json_string(declaration, "Type");
    const cJSON *row = type_find(type);
    struct strings changed = changed_properties(json_get(resource, "properties"), properties);

    STRINGS_EACH (property, changed) {
        if (type_is_replaced_by(row, property))
            return true;
    }
    return !json_is(resource, "ResourceType", type) || json_is(resource, "ResourceStatus", "CREATE_FAILED");
}

static cJSON *add_change(cJSON *changes, const char *action, const char *name, const char *type, const cJSON *resource)
{
    cJSON *change = json_build(
        "{Action: %s, LogicalResourceId: %s, PhysicalResourceId: %s, ResourceType: %s, Scope: [], Details: []}", action,
        name, json_string(resource, "attributes.id"), type);

    return json_get(json_append(changes, json_build("{Type: 'Resource', ResourceChange: %p}", change)),
                    "ResourceChange");
}

/* What a declaration can change beside its properties. No request follows, but the stack must learn of it. */
static struct strings changed_settings(const cJSON *old, const cJSON *declaration)
{
    struct strings names =
        STRINGS_OF("Metadata", "CreationPolicy", "UpdatePolicy", "DeletionPolicy", "UpdateReplacePolicy");
    struct strings changed = {0};

    STRINGS_EACH (name, names)
        strings_add(&changed, json_equal(json_get(old, name), json_get(declaration, name)) ? NULL : name);
    return changed;
}

/* Returns the attributes that the resource will still have. `scope` has what changes beside its properties. */
static cJSON *foresee(cJSON *changes, const cJSON *resource, const cJSON *declaration, const cJSON *properties,
                      struct strings scope)
{
    const cJSON *type = type_find(json_string(declaration, "Type"));
    struct strings changed = changed_properties(json_get(resource, "properties"), properties);
    bool replaced = needs_replacement(resource, declaration, properties);
    cJSON *attributes = json_copy(json_get(resource, "attributes"));

    if (changed.count + scope.count == 0 && !replaced)
        return attributes;

    cJSON *change = add_change(changes, "Modify", declaration->string, type->string, resource);
    json_set_string(change, "Replacement", replaced ? "True" : "False");
    STRINGS_EACH (name, changed) {
        const char *part = text_equal(name, "Tags") ? "Tags" : "Properties";

        strings_add_unique(&scope, part);
        json_append(json_get(change, "Details"),
                    json_build("{Target: {Attribute: %s, Name: %s, RequiresRecreation: %s}, Evaluation: %s}", part,
                               name, type_is_replaced_by(type, name) ? "Always" : "Never",
                               is_not_known(json_member(properties, name)) ? "Dynamic" : "Static"));
    }
    json_set(change, "Scope", json_new_strings(scope));
    type_forget_moving(type, changed.count > 0 ? attributes : NULL);
    return replaced ? NULL : attributes;
}

static cJSON *list_changes(struct context *context, struct plan plan, const cJSON *stack, const cJSON *goal)
{
    cJSON *changes = json_new_array();
    struct map existing = {0};

    JSON_EACH (resource, json_get(stack, "resources")) {
        if (!json_bool(resource, "retired"))
            map_put(&existing, json_string(resource, "LogicalResourceId"), resource);
    }
    PLAN_EACH(item, plan)
    {
        const cJSON *resource = map_get(&existing, item->name);
        const cJSON *type = map_get(&context->declared, item->name);
        const cJSON *properties = goal_properties(context, goal, item->declaration);
        struct strings settings =
            changed_settings(json_member(json_get(stack, "goal.template.Resources"), item->name), item->declaration);
        cJSON *attributes =
            resource != NULL ? foresee(changes, resource, item->declaration, properties, settings) : NULL;

        if (resource == NULL)
            add_change(changes, "Add", item->name, type->string, NULL);
        map_put(&context->made, item->name, attributes);
        type_warn_of_ignored(context->call, type, item->name,
                             attributes != NULL ? json_get(resource, "properties") : NULL, properties);
    }
    JSON_EACH (resource, json_get(stack, "resources")) {
        const char *name = json_string(resource, "LogicalResourceId");

        if (map_get(&existing, name) == resource && map_get(&context->declared, name) == NULL)
            add_change(changes, "Remove", name, json_string(resource, "ResourceType"), resource);
    }
    return changes;
}

static enum result check_capabilities(struct call *call, const cJSON *template)
{
    const char *needed = capability_needed(template);
    struct strings given = json_strings(call->body, "Capabilities");

    if (needed == NULL || strings_has(given, needed) || strings_has(given, "CAPABILITY_NAMED_IAM"))
        return OK;
    return violate(call, "cloudformation.stack.capabilities", needed);
}

/* Clients differ in whether they send a list that is empty. */
static bool same_list(const cJSON *a, const cJSON *b, const char *name)
{
    return json_equal(json_get(a, name), json_get(b, name)) ||
           json_count(json_get(a, name)) + json_count(json_get(b, name)) == 0;
}

cJSON *goal_from_request(struct call *call, const cJSON *stack)
{
    const cJSON *old = json_get(stack, "goal");
    const char *text = NULL;
    cJSON *template = goal_template(call, json_bool(call->body, "UsePreviousTemplate") ? stack : NULL, &text);
    cJSON *parameters = template != NULL ? parameters_settle(call, template, json_get(old, "Parameters")) : NULL;
    struct plan plan;

    if (parameters == NULL ||
        template_check_limit(call, "Tags", (size_t)json_count(json_get(call->body, "Tags"))) != OK)
        return NULL;

    cJSON *goal = json_build("{template: %p, text: %s, Parameters: %p, Capabilities: %p}", template,
                             random_uuid(random_from(text)), parameters, json_get(call->body, "Capabilities"));
    json_set(goal, "Tags", json_get(json_has(call->body, "Tags") ? call->body : old, "Tags"));
    json_set(goal, "NotificationARNs",
             json_get(json_has(call->body, "NotificationARNs") ? call->body : old, "NotificationARNs"));

    struct context *context = template_context(call, stack, goal);
    if (template_check(context, &plan) != OK || check_capabilities(call, template) != OK)
        return NULL;

    context->spent = 0;

    cJSON *changes = list_changes(context, plan, stack, goal);
    bool is_same = json_first(changes) == NULL && old != NULL && !stack_is(stack, "CREATE_FAILED|UPDATE_FAILED") &&
                   same_list(stack, json_build("{Outputs: %p}", context_outputs(context)), "Outputs") &&
                   same_list(old, goal, "Parameters") && same_list(old, goal, "Tags") &&
                   same_list(old, goal, "NotificationARNs");
    json_set(goal, "changes", is_same ? NULL : changes);
    document_put(call, TEXT_KIND, json_string(goal, "text"), json_new_string(text));
    store_trim(call->emulator->store, TEXT_KIND, KEPT_TEXTS);
    return goal;
}
