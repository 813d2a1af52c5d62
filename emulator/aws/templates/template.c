/* A template as a whole: its text, its sections, and the order of its conditions and resources. */
#include <string.h>

#include "aws/request.h"
#include "aws/templates/language.h"
#include "aws/templates/types.h"
#include "base/dependencies.h"
#include "base/regex.h"
#include "serve/rules.h"
#include "wire/fixture.h"
#include "wire/yaml_tree.h"

static const char *key_of_tag(const char *tag)
{
    return text_among(tag, "Ref|Condition") ? tag : text_printf("Fn::%s", tag);
}

static enum result refuse_format(struct call *call, const char *cause)
{
    return reject(call, "cloudformation.template.malformed", text_cut(cause, 1000));
}

static enum result parse(struct call *call, const char *text, size_t size, cJSON **template)
{
    const char *json_fault = NULL;
    const char *yaml_fault = NULL;
    size_t mark = text_mark_size(text);

    if (!text_is_utf8(text, size))
        return refuse_format(call, "The template is not text in UTF-8");
    text += mark;
    size -= mark;
    if (text[strspn(text, " \t\r\n")] == '{' && (*template = json_parse(text, size, &json_fault)) != NULL)
        return OK;

    cJSON *documents = yaml_parse_tagged_documents(text, size, key_of_tag, &yaml_fault);
    if (text_starts(yaml_fault, "found character"))
        yaml_fault = text_printf("%s (a tab, or one of ` @ %%)", yaml_fault);
    if (documents == NULL)
        return refuse_format(call, text_printf("%s not well-formed: %s", json_fault != NULL ? "JSON" : "YAML",
                                               text_or(json_fault, yaml_fault)));
    *template = json_first(documents);
    if (!cJSON_IsObject(*template) || json_has(documents, "1"))
        return refuse_format(call, "A template is one JSON or YAML object");
    return OK;
}

enum result template_check_limit(struct call *call, const char *what, size_t count)
{
    int limit = json_int(fixture("aws/cloudformation/limits"), what, INT32_MAX);

    return count > (size_t)limit
               ? reject(call, "cloudformation.template.too-large", text_int((long long)count), what, text_int(limit))
               : OK;
}

static enum result check_mapping(struct call *call, const cJSON *mapping)
{
    TRY(template_check_limit(call, "keys in a mapping", (size_t)json_count(mapping)));
    JSON_EACH (row, mapping)
        TRY(template_check_limit(call, "keys in a mapping", (size_t)json_count(row)));
    return OK;
}

static enum result check_section(struct call *call, const cJSON *section)
{
    bool typed = text_among(section->string, "Parameters|Resources");

    if (!cJSON_IsObject(section))
        return refuse_format(call, text_printf("%s must be an object", section->string));
    TRY(template_check_limit(call, section->string, (size_t)json_count(section)));
    JSON_EACH (entry, section) {
        if (text_starts(entry->string, "Fn::"))
            return refuse_format(call, text_printf("drypool does not know the function %s", entry->string));
        if (typed && !regex_matches(entry->string, "^[A-Za-z0-9]{1,255}$"))
            return refuse_format(call, text_printf("The name '%s' in %s is not 1 to 255 letters and digits",
                                                   entry->string, section->string));
        if (typed && json_string(entry, "Type") == NULL)
            return refuse_format(call, text_printf("%s in %s has no Type", entry->string, section->string));
        if (text_equal(section->string, "Mappings"))
            TRY(check_mapping(call, entry));
        if (text_equal(section->string, "Outputs") && !json_has(entry, "Value"))
            return refuse_format(call, text_printf("%s in Outputs has no Value", entry->string));
    }
    return OK;
}

static enum result check_sections(struct call *call, const cJSON *template)
{
    JSON_EACH (section, template) {
        if (cJSON_IsNull(section) || text_among(section->string, "AWSTemplateFormatVersion|Description|Metadata|Hooks"))
            continue;
        if (text_among(section->string, "Parameters|Rules|Mappings|Conditions|Resources|Outputs"))
            TRY(check_section(call, section));
        else if (!text_equal(section->string, "Transform"))
            return refuse_format(call, text_printf("'%s' is not a section of a template", section->string));
        else if (!text_among(json_as_text(section), "AWS::LanguageExtensions|[\"AWS::LanguageExtensions\"]"))
            return refuse_format(call, text_printf("drypool does not run the transform %s", json_as_text(section)));
    }
    return json_count(json_get(template, "Resources")) > 0 ? OK : refuse_format(call, "The template has no Resources");
}

cJSON *template_read(struct call *call, const char *text, size_t size)
{
    cJSON *template = NULL;

    if (template_check_limit(call, json_has(call->body, "TemplateBody") ? "bytes in TemplateBody" : "bytes", size) !=
            OK ||
        parse(call, text, size, &template) != OK || check_sections(call, template) != OK)
        return NULL;

    /* Only text is recognised as a secret. */
    JSON_EACH (parameter, json_get(template, "Parameters"))
        json_set_string(parameter, "Default", json_as_text(json_get(parameter, "Default")));
    return template;
}

struct context *template_context(struct call *call, const cJSON *stack, const cJSON *goal)
{
    struct context *context = NEW(struct context);
    const char *partition = aws_partition(call->region);
    cJSON *pseudo = json_build(
        "{Region: %s, AccountId: %s, Partition: %s, URLSuffix: %s, StackName: %s, StackId: %s, NotificationARNs: %p}",
        call->region, call->tenant, partition, text_equal(partition, "aws-cn") ? "amazonaws.com.cn" : "amazonaws.com",
        text_or(json_string(stack, "StackName"), "stack"), text_or(json_string(stack, "StackId"), "stack"),
        json_new_strings(json_strings(goal, "NotificationARNs")));

    *context = (struct context){call, json_get(goal, "template")};
    JSON_EACH (value, pseudo)
        map_put(&context->values, text_printf("AWS::%s", value->string), value);
    JSON_EACH (declaration, json_get(context->template, "Parameters")) {
        const cJSON *parameter = json_find(json_get(goal, "Parameters"), "ParameterKey", declaration->string);
        cJSON *value = parameter != NULL ? parameter_value(declaration, parameter) : unknown_value();

        map_put(&context->values, declaration->string, value);
        if (json_bool(parameter, "NoEcho"))
            hidden_add(&context->hidden, value, false);
    }
    return context;
}

/* Gives each item the needs of its declaration, and returns the items in an order that meets them. */
static struct plan put_in_order(struct context *context, struct plan given, bool are_resources)
{
    struct dependent *dependents = arena_array(given.count + 1, sizeof(*dependents));
    struct plan plan = {arena_array(given.count + 1, sizeof(*plan.items))};

    if (context->fault != NULL)
        return plan;
    for (size_t i = 0; i < given.count; i++) {
        struct planned *item = &given.items[i];

        context->needs = item->needs;
        context_evaluate(context, are_resources ? json_get(item->declaration, "Properties") : item->declaration);
        if (context->fault != NULL) {
            context->fault = text_printf("%s, in %s", context->fault, item->name);
            return plan;
        }
        item->needs = context->needs;
        dependents[i] = (struct dependent){item->name, item->needs};
    }
    context->needs = (struct strings){0};

    struct ordering ordering = dependencies_order(dependents, given.count);
    if (ordering.unknown != NULL)
        context_fail(context, "Unresolved resource dependencies [%s]", ordering.unknown);
    if (ordering.cycle.count > 0)
        context_fail(context, "Circular dependency between %s: [%s]", are_resources ? "resources" : "conditions",
                     strings_join((struct strings){ordering.cycle.items, ordering.cycle.count - 1}, ", "));
    for (; context->fault == NULL && plan.count < given.count; plan.count++)
        plan.items[plan.count] = given.items[ordering.order[plan.count]];
    return plan;
}

static struct planned *add_item(struct plan *plan, const cJSON *declaration)
{
    plan->items = arena_grow(plan->items, plan->count, sizeof(*plan->items));
    plan->items[plan->count] = (struct planned){declaration->string, declaration};
    return &plan->items[plan->count++];
}

static void decide_conditions(struct context *context)
{
    struct plan conditions = {0};

    JSON_EACH (condition, json_get(context->template, "Conditions"))
        map_put(&context->conditions, add_item(&conditions, condition)->name, unknown_value());
    conditions = put_in_order(context, conditions, false);
    PLAN_EACH(condition, conditions)
    {
        cJSON *truth = context_evaluate(context, condition->declaration);

        if (!is_not_known(truth) && !text_among(json_string(truth, ""), "true|false"))
            context_fail(context, "The condition %s is neither true nor false", condition->name);
        map_put(&context->conditions, condition->name, truth);
    }
}

static bool is_wanted(struct context *context, const cJSON *declaration)
{
    return !json_has(declaration, "Condition") ||
           !json_is(condition_truth(context, json_string(declaration, "Condition")), "", "false");
}

struct plan context_plan(struct context *context)
{
    const cJSON *declarations = json_get(context->template, "Resources");
    struct plan resources = {0};

    context->planning = true;
    decide_conditions(context);
    JSON_EACH (declaration, declarations) {
        const cJSON *type = type_find(json_string(declaration, "Type"));
        struct strings after = json_strings(declaration, "DependsOn");

        if (!is_wanted(context, declaration))
            continue;
        if (type == NULL)
            context_fail(context, "Unrecognized resource types: [%s]", json_string(declaration, "Type"));
        map_put(&context->declared, declaration->string, (void *)type);

        struct planned *resource = add_item(&resources, declaration);
        strings_add(&after, json_string(declaration, "DependsOn"));
        STRINGS_EACH (name, after) {
            if (is_wanted(context, json_member(declarations, name)))
                strings_add(&resource->needs, name);
        }
    }
    return put_in_order(context, resources, true);
}

cJSON *context_outputs(struct context *context)
{
    cJSON *outputs = json_new_array();

    JSON_EACH (declaration, json_get(context->template, "Outputs")) {
        if (!is_wanted(context, declaration))
            continue;

        cJSON *value = context_evaluate(context, json_get(declaration, "Value"));
        cJSON *name = context_evaluate(context, json_get(declaration, "Export.Name"));
        if (cJSON_IsArray(value) || cJSON_IsObject(value) || json_first(name) != NULL)
            context_fail(context, "The Value of the output %s, and the Name of its Export, must be strings",
                         declaration->string);
        if (value != NULL)
            json_append(outputs, json_build("{OutputKey: %s, OutputValue: %p, Description: %s, ExportName: %p}",
                                            declaration->string, value, json_string(declaration, "Description"), name));
    }
    return outputs;
}

static enum result check_types(struct context *context)
{
    struct strings unknown = {0};

    JSON_EACH (declaration, json_get(context->template, "Resources")) {
        if (type_find(json_string(declaration, "Type")) == NULL && is_wanted(context, declaration))
            strings_add_unique(&unknown, text_cut(json_string(declaration, "Type"), 200));
    }
    if (unknown.count == 0)
        return OK;

    const char *names = text_cut(strings_join(unknown, ", "), 1000);
    json_set(context->call->notes, "not_imitated", json_build("{route: %s}", text_printf("cloudformation: %s", names)));
    return reject(context->call, "cloudformation.template.unknown-type", names);
}

static enum result check_assertions(struct context *context)
{
    JSON_EACH (rule, json_get(context->template, "Rules")) {
        if (json_has(rule, "RuleCondition") &&
            !json_is(context_evaluate(context, json_get(rule, "RuleCondition")), "", "true"))
            continue;
        JSON_EACH (assertion, json_get(rule, "Assertions")) {
            if (json_is(context_evaluate(context, json_get(assertion, "Assert")), "", "false"))
                TRY(violate(context->call, "cloudformation.parameter.invalid",
                            text_printf("The parameters fail the rule %s", rule->string),
                            text_or(json_string(assertion, "AssertDescription"), "an assertion is false")));
        }
    }
    return OK;
}

enum result template_check(struct context *context, struct plan *plan)
{
    *plan = context_plan(context);
    if (text_starts(context->fault, "Unrecognized"))
        TRY(check_types(context));
    context_outputs(context);
    TRY(check_assertions(context));
    if (text_starts(context->fault, "Circular"))
        return reject(context->call, "cloudformation.template.cycle", context->fault);
    return context->fault != NULL ? refuse_format(context->call, context->fault) : OK;
}
