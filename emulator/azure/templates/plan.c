/* Unrolls a template's resources into steps, and puts them in order. */
#include <string.h>

#include "azure/templates/template.h"
#include "base/dependencies.h"

enum {
    STEP_COST = 8 * 1024,
};

/* An alias starts with its rank. A name is looked up in this order. */
#define SYMBOL "1"
#define FULL_NAME "2"
#define LAST_NAME "3"

/* What steers the deployment, and is not sent. */
#define DIRECTIVES \
    "type|name|apiversion|dependson|condition|copy|comments|metadata|existing|scope|resources|resourcegroup|subscriptionid|@options"

static void add_step(struct steps *steps, struct step *step)
{
    steps->items = (struct step **)arena_grow((void *)steps->items, steps->count, sizeof(void *));
    steps->items[steps->count++] = step;
}

/* Without a step it only makes the name known, as that of an empty loop. */
static void add_alias(struct template *template, const char *rank, const char *name, struct step *step)
{
    if (name == NULL)
        return;

    const char *key = text_printf("%s%s", rank, *rank == *SYMBOL ? name : arm_key(name));
    struct steps *steps = map_get(&template->aliases, key);
    if (steps == NULL)
        map_put(&template->aliases, key, steps = NEW(struct steps));
    if (step != NULL)
        add_step(steps, step);
}

const struct steps *template_find(const struct template *template, const char *name)
{
    const char *keys[] = {text_printf(SYMBOL "%s", name), text_printf(FULL_NAME "%s", arm_key(name)),
                          text_printf(LAST_NAME "%s", arm_key(name))};
    const struct steps *steps = NULL;

    for (size_t i = 0; i < COUNT(keys) && steps == NULL; i++)
        steps = map_get(&template->aliases, keys[i]);
    return steps;
}

enum result template_need(struct template *template, const struct steps *steps)
{
    for (size_t i = 0; template->planning != NULL && i < steps->count; i++) {
        if (!steps->items[i]->skipped && steps->items[i] != template->planning)
            add_step(&template->planning->needs, steps->items[i]);
    }
    return template_spend(template, 64 * (long long)steps->count);
}

/* "" if it is absent. */
static const char *text_of(struct template *template, const cJSON *definition, const char *name)
{
    return cJSON_GetStringValue(evaluate_member(template, definition, name, 's', json_new_string("")));
}

static const char *scope_of(struct template *template, const struct step *step)
{
    const char *subscription = text_of(template, step->definition, "subscriptionId");
    const char *group = subscription != NULL ? text_of(template, step->definition, "resourceGroup") : NULL;
    const char *scope = group != NULL ? text_of(template, step->definition, "scope") : NULL;

    if (scope == NULL || *scope == '/')
        return text_equal(scope, "/") ? "" : scope;

    const char *base = text_printf("/subscriptions/%s", text_or(subscription, template->call->tenant));
    if (text_equal_nocase(step->type, "Microsoft.Resources/resourceGroups"))
        return base;
    group = text_or(group, *subscription == '\0' ? template->group : NULL);
    base = group != NULL ? text_printf("%s/resourceGroups/%s", base, group) : base;
    return *scope != '\0' ? text_printf("%s/providers/%s", base, scope) : base;
}

static enum result identify(struct template *template, struct step *step, const struct step *parent)
{
    if ((step->type = text_of(template, step->definition, "type")) == NULL ||
        (step->name = text_of(template, step->definition, "name")) == NULL ||
        (step->api_version = text_of(template, step->definition, "apiVersion")) == NULL)
        return FAILED;
    if (member(step->definition, "import") != NULL || member(step->definition, "extension") != NULL)
        return template_lacks(template, text_printf("the extension resource %s in a template", step->type)), FAILED;
    if (*step->type == '\0' || *step->name == '\0' || *step->api_version == '\0')
        return template_fail(template, "a resource needs a type, a name and an apiVersion"), FAILED;
    if (parent != NULL && !text_contains(text_head(step->type, '/'), ".")) {
        step->type = text_printf("%s/%s", parent->type, step->type);
        step->name = text_printf("%s/%s", parent->name, step->name);
    }

    const char *scope = scope_of(template, step);
    step->id = scope != NULL ? resource_id(template, scope, step->type, step->name) : NULL;
    return step->id != NULL ? template_spend(template, STEP_COST + 16 * (long long)strlen(step->id)) : FAILED;
}

static enum result unroll(struct template *template, const cJSON *resources, const struct step *parent);

static struct step *unroll_one(struct template *template, const cJSON *definition, const struct step *parent)
{
    const cJSON *condition = evaluate_member(template, definition, "condition", 'b', cJSON_CreateTrue());
    struct step *step = NEW(struct step);

    if (condition == NULL || template_limit(template, "resources", (long long)template->steps.count + 1) != OK)
        return NULL;
    *step = (struct step){definition, template->bindings, .skipped = cJSON_IsFalse(condition)};
    step->deploys = !step->skipped && !cJSON_IsTrue(member(definition, "existing"));
    if (identify(template, step, parent) != OK) {
        /* What is not deployed may have a name that makes sense only if it is. */
        if (step->deploys || !text_equal(template->call->problem->rule, "arm.template.invalid"))
            return NULL;
        template->call->problem = NULL;
    }
    step->label = step->deploys ? step->id : text_printf("%s (%zu)", text_or(step->id, ""), template->steps.count);

    const struct steps *namesakes = step->deploys ? template_find(template, step->id) : NULL;
    for (size_t i = 0; namesakes != NULL && i < namesakes->count; i++) {
        if (namesakes->items[i]->deploys)
            return template_fail(template, "'%s' is defined twice", step->id);
    }
    add_step(&template->steps, step);
    add_alias(template, FULL_NAME, step->id, step);
    add_alias(template, FULL_NAME, step->name, step);
    add_alias(template, LAST_NAME, text_tail(step->name, '/'), step);
    for (const char *rest = step->id; rest != NULL && (rest = strstr(rest + 1, "/providers/")) != NULL;)
        add_alias(template, FULL_NAME, rest + strlen("/providers"), step);
    if (step->id != NULL)
        add_alias(template, LAST_NAME, text_printf("%s/%s", step->type, step->name), step);
    return step->id == NULL || unroll(template, member(definition, "resources"), step) == OK ? step : NULL;
}

static enum result unroll_loop(struct template *template, const cJSON *definition, const cJSON *loop,
                               const struct step *parent)
{
    const char *name = text_of(template, loop, "name");
    const char *mode = name != NULL ? text_of(template, loop, "mode") : NULL;
    const cJSON *batch = mode != NULL ? evaluate_member(template, loop, "batchSize", 'i', new_integer(1)) : NULL;
    const cJSON *count = batch != NULL ? evaluate_member(template, loop, "count", 'i', NULL) : NULL;
    const struct binding *outer = template->bindings;
    struct steps last_batch = {0}, this_batch = {0};

    if (count == NULL)
        return FAILED;
    if (integer_of(count) < 0)
        return template_fail(template, "a loop's count must not be negative"), FAILED;
    TRY(template_limit(template, "copies in a loop", integer_of(count)));
    add_alias(template, FULL_NAME, name, NULL);
    for (long long i = 0; i < integer_of(count); i++) {
        template->bindings = binding_new((struct binding){BOUND_RESOURCE_INDEX, name, new_integer(i), outer});

        struct step *step = unroll_one(template, definition, parent);
        template->bindings = outer;
        if (step == NULL)
            return FAILED;
        add_alias(template, FULL_NAME, name, step);
        add_alias(template, SYMBOL, definition->string, step);
        add_alias(template, SYMBOL, definition->string != NULL ? text_printf("%s[%lld]", definition->string, i) : NULL,
                  step);
        if (step->skipped || !text_equal_nocase(mode, "serial"))
            continue;
        if ((long long)this_batch.count >= integer_of(batch)) {
            last_batch = this_batch;
            this_batch = (struct steps){0};
        }
        add_step(&this_batch, step);
        for (size_t k = 0; k < last_batch.count; k++)
            add_step(&step->needs, last_batch.items[k]);
    }
    return OK;
}

/* An array, or from languageVersion 2.0 on an object whose keys are symbolic names. */
static enum result unroll(struct template *template, const cJSON *resources, const struct step *parent)
{
    JSON_EACH (definition, resources) {
        const cJSON *loop = member(definition, "copy");

        template->place =
            text_printf("the resource '%s'",
                        text_cut(text_or(definition->string, text_or(member_text(definition, "name"), "")), 200));
        add_alias(template, SYMBOL, definition->string, NULL);
        if (loop != NULL) {
            TRY(unroll_loop(template, definition, loop, parent));
            continue;
        }

        struct step *step = unroll_one(template, definition, parent);
        if (step == NULL)
            return FAILED;
        add_alias(template, SYMBOL, definition->string, step);
    }
    return OK;
}

/* So that what has been evaluated once is taken as it is by a nested deployment. */
static void escape(cJSON *value)
{
    if (cJSON_IsString(value) && text_starts(value->valuestring, "[") && text_ends(value->valuestring, "]"))
        value->valuestring = text_printf("[%s", value->valuestring);
    JSON_EACH (item, value)
        escape(item);
}

/* A nested template is evaluated in its own scope, as Bicep asks, or else here. */
static const cJSON *nested_properties(struct template *template, const cJSON *properties)
{
    const char *scope = member_text(member(properties, "expressionEvaluationOptions"), "scope");
    bool inner =
        scope != NULL ? text_equal_nocase(scope, "inner") : cJSON_IsObject(member(template->source, "resources"));
    cJSON *result = json_new_object();

    JSON_EACH (item, properties) {
        bool is_template = text_equal_nocase(item->string, "template") && cJSON_IsObject(item);

        if (is_template && inner) {
            cJSON_AddItemReferenceToObject(result, item->string, item);
            continue;
        }

        cJSON *value = json_add(result, item->string, json_copy(evaluate(template, item)));
        if (value == NULL)
            return NULL;
        if (is_template)
            escape(value);
    }
    return result;
}

const cJSON *step_body(struct template *template, const struct step *step)
{
    cJSON *parts = json_new_object();
    const cJSON *nested = NULL;

    JSON_EACH (item, step->definition) {
        if (text_equal_nocase(step->type, DEPLOYMENT_TYPE) && text_equal_nocase(item->string, "properties") &&
            cJSON_IsObject(item))
            nested = item;
        else if (!text_among(text_lower(item->string), DIRECTIVES))
            cJSON_AddItemReferenceToObject(parts, item->string, item);
    }
    template->place = text_printf("the resource '%s'", step->name);
    template->bindings = step->loop;

    cJSON *body = (cJSON *)evaluate(template, parts);
    if (body != NULL && nested != NULL && json_add(body, "properties", nested_properties(template, nested)) == NULL)
        body = NULL;
    template->bindings = NULL;
    return body;
}

static enum result find_needs(struct template *template, struct step *step)
{
    template->planning = step;
    template->place = text_printf("the resource '%s'", text_or(step->name, ""));
    template->bindings = step->loop;

    const cJSON *names = evaluate_member(template, step->definition, "dependsOn", 'a', json_new_array());
    JSON_EACH (name, names) {
        const struct steps *found = template_find(template, text_or(json_string(name, ""), ""));

        if (found == NULL)
            return template_fail(template, "it depends on %s, which the template does not define", json_print(name)),
                   FAILED;
        if (found->count == 1 && found->items[0] == step)
            add_step(&step->needs, step);
        TRY(template_need(template, found));
    }
    return names != NULL && (!step->deploys || (step->body = step_body(template, step)) != NULL) ? OK : FAILED;
}

static enum result put_in_order(struct template *template)
{
    struct steps steps = template->steps;
    struct dependent *items = arena_array(steps.count, sizeof *items);

    for (size_t i = 0; i < steps.count; i++) {
        items[i].name = steps.items[i]->label;
        for (size_t k = 0; k < steps.items[i]->needs.count; k++)
            strings_add(&items[i].needs, steps.items[i]->needs.items[k]->label);
    }

    struct ordering ordering = dependencies_order(items, steps.count);
    if (ordering.order == NULL) {
        const char *cycle =
            text_replace(strings_join(ordering.cycle, " -> "), text_printf("%s/providers/", template->scope), "");

        return reject(template->call, "arm.template.cycle", without_secrets(template, cycle));
    }
    template->steps = (struct steps){0};
    for (size_t i = 0; i < steps.count; i++)
        add_step(&template->steps, steps.items[ordering.order[i]]);
    return OK;
}

enum result template_plan(struct template *template)
{
    long long bytes = 0;

    TRY(unroll(template, member(template->source, "resources"), NULL));
    template->is_unrolled = true;
    for (size_t i = 0; i < template->steps.count; i++) {
        struct step *step = template->steps.items[i];

        if (!step->skipped)
            TRY(find_needs(template, step));

        /* A nested deployment is measured by itself. */
        if (step->deploys && !text_equal_nocase(step->type, DEPLOYMENT_TYPE))
            TRY(template_measure(template, step->body, &bytes));
    }
    template->planning = NULL;
    template->bindings = NULL;
    return put_in_order(template);
}
