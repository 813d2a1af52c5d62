/* A deployment on its way: checked first, and then run in as many turns as its resources take. */
#pragma once

#include "azure/templates/template.h"

/* The documents of a deployment, all under its key. */
#define DEPLOYMENT_KIND "arm.deployment"
#define DEPLOYMENT_WORK_KIND "arm.deployment-work"            /* {template, parameters, records} */
#define DEPLOYMENT_SECRETS_KIND "private.arm.deployment-work" /* {parameters, secrets, wholes, outputs} */

#define DEPLOYMENT_OPERATION "arm.deployment.run"
#define DEPLOYMENT_STATE "properties.provisioningState"

/* What is known before anything is deployed. */
struct preview {
    struct template *template;
    const cJSON *parameters;
    bool complete;    /* The mode that deletes what the template does not name. */
    cJSON *resources; /* [{id, type, apiVersion, body}], with those of nested deployments as far as they are known. */
};

/* Checks the body of a request for the deployment `id`, and sends nothing. (preview.c) */
MUST_CHECK enum result deployment_preview(struct call *call, const char *id, const cJSON *body,
                                          struct preview *preview);

/* The group's resources that are none of `named`, an array of {id}, nor a parent of one. (preview.c) */
struct strings unnamed_resources(struct template *template, const cJSON *named);

/* The changes that what-if shows. (what_if.c) */
cJSON *deployment_changes(const struct preview *preview, bool only_ids);

/* Stores the deployment and starts it. Returns its document. (run.c) */
cJSON *deployment_start(const struct preview *preview, const cJSON *body);
void deployment_cancel(struct call *call, cJSON *deployment);
bool deployment_is_running(const cJSON *deployment);
