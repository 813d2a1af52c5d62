/* The Google services around GKE: Compute Engine, sign-in, projects, IAM, storage and the rest. */
#pragma once

#include "google/api.h"
#include "google/cloud.h"
#include "google/common.h"

/* Whom every credential belongs to. */
#define GOOGLE_USER "drypool@example.com"

/* A service that needs no hooks of its own. Its name is the first label of its host. */
#define GOOGLE_SERVICE(label, ...)                                                                           \
    {                                                                                                        \
        .name = (label), .cloud = &google_cloud, .routes = (const struct route *const[]){__VA_ARGS__, NULL}, \
        .dialect = google_dialect, .read_action = google_unwrap, .admit = google_admit,                      \
        .encode = google_select_fields, .render_problem = google_render_problem                              \
    }

extern const struct service artifact_registry_service;
extern const struct service cloud_billing_service;
extern const struct service compute_service;
extern const struct service google_iam_service;
extern const struct service google_projects_service;
extern const struct service google_sign_in_service;
extern const struct service google_kms_service;
extern const struct service iam_credentials_service;
extern const struct service pubsub_service;
extern const struct service secret_manager_service;
extern const struct service service_usage_service;
extern const struct service storage_service;

/* Its paths start with any bucket's name, so only its host selects it. */
extern const struct service storage_xml_service;

extern const struct operation_kind compute_operation_kinds[];

/* The address of the account that nodes run as unless told otherwise. Every project has it. */
NEVER_NULL const char *google_default_account(struct call *call);
