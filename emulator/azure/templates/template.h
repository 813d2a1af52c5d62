/*
 * An ARM template while it is evaluated.
 *
 * What gives a value gives NULL once it has refused the call. Before resources are deployed, whatever depends on their
 * state is unknown: a raw JSON node, which every function passes on.
 */
#pragma once

#include "azure/arm.h"
#include "serve/hidden.h"

#define DEPLOYMENT_TYPE "Microsoft.Resources/deployments"

enum {
    NODE_COST = sizeof(cJSON),
    READ_DISCOUNT = 8,   /* Reading a value takes time, but no memory. */
    LEAST_BYTES = 2,     /* Of a value. */
    LONGEST_QUOTE = 200, /* Of an expression, in a message. */
};

/* What a template shares with those nested in it. */
struct effort {
    long long spent; /* Roughly, bytes made and read. */
    int depth;
    struct hidden secrets;
    bool holds_secrets; /* Even if only such as are not looked for, like numbers. */
};

/* A name that holds inside a copy loop, a lambda or a user's function. */
struct binding {
    enum binding_kind {
        BOUND_RESOURCE_INDEX,
        BOUND_PROPERTY_INDEX,
        BOUND_LAMBDA,
        BOUND_PARAMETER
    } kind;
    const char *name;
    const cJSON *value;
    const struct binding *outer;
    long long copies; /* Of a property's loop: how many items it is sure to make, with the loops around it. */
};

struct steps {
    struct step **items;
    size_t count;
};

/* One resource, after loops are unrolled. */
struct step {
    const cJSON *definition;
    const struct binding *loop;
    const char *id;
    const char *type;
    const char *name; /* "cluster/pool" */
    const char *api_version;
    bool deploys; /* Not `existing`, nor under a false condition. */
    bool skipped; /* Under a false condition. */

    /* Set by planning: */
    const char *label; /* Unique. */
    struct steps needs;
    const cJSON *body;

    bool done;
};

struct template
{
    struct call *call;
    struct effort *effort;
    const char *id;       /* The deployment's. */
    const char *scope;    /* The id of its group or subscription. */
    const char *group;    /* NULL in a subscription. */
    const char *location; /* Of a deployment in a subscription. */
    const cJSON *source;
    const cJSON *given; /* {NAME: {value}} */

    struct map values; /* The parameters, variables and resources that have been read. */
    const struct binding *bindings;
    const char *place; /* What is being evaluated, for messages. */

    bool is_nested_preview; /* What the outer template makes is not there yet. */
    bool is_unrolled;
    bool running; /* Resources can be read. */
    struct steps steps;
    struct map aliases;    /* Each name that `dependsOn` may use, to its struct steps. */
    struct step *planning; /* What it refers to, it needs. */
};

/* template.c */

/* Names in templates ignore case. */
cJSON *member(const cJSON *object, const char *name);
const char *member_text(const cJSON *object, const char *name);
NEVER_NULL cJSON *new_integer(long long number);
long long integer_of(const cJSON *value);
NEVER_NULL cJSON *new_unknown(void);
bool holds_unknown(const cJSON *value);
NEVER_NULL const struct binding *binding_new(struct binding binding);

/* `call->context` leads to the effort, so that a deployment which this one sends finds it. */
NEVER_NULL struct template *template_new(struct call *call, const char *id, const char *location, const cJSON *source,
                                         const cJSON *given);

/* Each refuses the call, and returns NULL. */
PRINTF(2) void *template_fail(struct template *template, const char *format, ...);
void *template_lacks(struct template *template, const char *feature);

NEVER_NULL const char *without_secrets(const struct template *template, const char *text);

/* `what` is a key of the limits in fixtures/azure/templates.json. */
MUST_CHECK enum result template_limit(struct template *template, const char *what, long long amount);
MUST_CHECK enum result template_spend(struct template *template, long long amount);

/* Adds the value's size to `*bytes`, a total that must stay within the limit. */
MUST_CHECK enum result template_measure(struct template *template, const cJSON *value, long long *bytes);

/* Checks the value's size and depth, and spends its weight divided by `discount`. Passes on NULL. */
const cJSON *template_pay(struct template *template, const cJSON *value, int discount);

/* evaluate.c */

/* Any part of a template, with its expressions and the loops of its properties. Absent gives `null`. */
const cJSON *evaluate(struct template *template, const cJSON *part);

/* A member of `object` that must be known and of a kind, by the letters of functions.h. `fallback` may be NULL. */
const cJSON *evaluate_member(struct template *template, const cJSON *object, const char *name, char kind,
                             const cJSON *fallback);

/* The array of {count, input}. Its index has that name, or with NULL none. */
const cJSON *evaluate_loop(struct template *template, const cJSON *loop, const char *name);

/* parameters.c */

const cJSON *template_parameter(struct template *template, const char *name);
const cJSON *template_variable(struct template *template, const char *name);

/* Checks every parameter, and gives {NAME: {type, value}}, with secure values too. */
cJSON *template_parameters(struct template *template);
cJSON *template_outputs(struct template *template);

/* A copy of either without the secure values. */
NEVER_NULL cJSON *without_secure_values(const cJSON *typed_values);

/* Takes every string of `value` for a secret. */
MUST_CHECK enum result template_add_secrets(struct template *template, const cJSON *value);

/* Keeps the secrets that `value` shows out of journals and snapshots. */
MUST_CHECK enum result template_guard(struct template *template, const cJSON *value);

/* plan.c */

/* Fills in `steps`, each after those that it needs. */
MUST_CHECK enum result template_plan(struct template *template);

/* The steps that a symbol, a loop's name, an id or a resource's name stands for; NULL if none. */
const struct steps *template_find(const struct template *template, const char *name);

/* Has the step that is being planned, if any, wait for these. */
MUST_CHECK enum result template_need(struct template *template, const struct steps *steps);

/* What to PUT. */
const cJSON *step_body(struct template *template, const struct step *step);

/* resource_functions.c */

/* NULL, with the call refused, if the names do not fit the type. */
const char *resource_id(struct template *template, const char *scope, const char *type, const char *name);

/* Sends a request to Resource Manager, at `api_version` if that is not NULL. The caller looks at its `problem`. */
NEVER_NULL struct call *template_send(struct template *template, const char *method, const char *id,
                                      const char *api_version, const cJSON *body);

/* The same for its answer. A refusal becomes the call's own. */
cJSON *template_ask(struct template *template, const char *method, const char *id, const char *api_version,
                    const cJSON *body);
