/* CloudFormation's template language: reading a template, giving it parameters, and evaluating its functions. */
#pragma once

#include "serve/call.h"
#include "serve/hidden.h"

#define EXPORT_KIND "cloudformation.export" /* By REGION/NAME: {Name, Value, ExportingStackId}. */

/* What expressions are evaluated against. */
struct context {
    struct call *call;
    const cJSON *template;
    struct map values;     /* Of parameters, the pseudo ones too. */
    struct map conditions; /* Their truths. */
    struct map declared;   /* The resources whose condition holds: their types' rows. */
    struct map made;       /* Those that exist: their attributes. What refers to another is unknown. */
    struct hidden hidden;  /* The values of NoEcho parameters, and what is made of them. */
    bool planning;         /* A missing export is unknown, not a fault. */

    struct strings needs; /* The resources, or conditions, that were referred to. */
    struct strings imports;
    size_t spent;
    const char *fault; /* The first. After one, nothing more is evaluated. */
};

struct planned {
    const char *name;
    const cJSON *declaration;
    struct strings needs;
};

/* The resources whose condition holds, each after those that it needs. */
struct plan {
    struct planned *items;
    size_t count;
};

#define PLAN_EACH(item, plan) \
    for (const struct planned *(item) = (plan).items; (item) < (plan).items + (plan).count; (item)++)

/* template.c. What takes a call refuses through it. */

/* Refuses more of something than `limits` in fixtures/aws/cloudformation.json allows. */
MUST_CHECK enum result template_check_limit(struct call *call, const char *what, size_t count);

/* JSON or YAML, checked for its shape and limits. NULL once refused. */
cJSON *template_read(struct call *call, const char *text, size_t size);

/* `goal` is {template, Parameters}; a parameter that it lacks is unknown. `stack` gives the StackName and StackId. */
NEVER_NULL struct context *template_context(struct call *call, const cJSON *stack, const cJSON *goal);

/* Decides the conditions and orders the resources. On a fault, sets the context's. */
struct plan context_plan(struct context *context);

/* Plans, and refuses all that shows before anything is made. */
MUST_CHECK enum result template_check(struct context *context, struct plan *plan);

/* [{OutputKey, OutputValue, Description, ExportName}] */
NEVER_NULL cJSON *context_outputs(struct context *context);

/* parameters.c */

/* [{ParameterKey, ParameterValue, ResolvedValue, NoEcho}] for those that the request gives. NULL once refused. */
cJSON *parameters_settle(struct call *call, const cJSON *template, const cJSON *previous);
NEVER_NULL cJSON *parameters_shown(const cJSON *parameters);
NEVER_NULL cJSON *parameters_declared(const cJSON *template);

/* What Ref gives for one of them. */
NEVER_NULL cJSON *parameter_value(const cJSON *declaration, const cJSON *parameter);

/* The value of a parameter in Systems Manager, or NULL. */
const char *parameter_in_ssm(struct call *call, const char *name, bool *is_secure);

/* functions.c */

/* A new value in which all scalars are text, as in CloudFormation. NULL for AWS::NoValue, and after a fault. */
cJSON *context_evaluate(struct context *context, const cJSON *expression);

/* The truth of a condition: "true", "false" or unknown. */
const cJSON *condition_truth(struct context *context, const char *name);

/* Stands for what cannot be known yet. */
NEVER_NULL cJSON *unknown_value(void);
bool is_not_known(const cJSON *value);

/* Records the fault, without hidden values, unless there is one already. Returns NULL. */
PRINTF(2) cJSON *context_fail(struct context *context, const char *format, ...);
