/* IAM's service accounts. */
#include "base/regex.h"
#include "google/answers.h"
#include "google/api.h"
#include "google/discovery.h"
#include "google/iam_policies.h"
#include "google/neighbours.h"
#include "google/neighbours/stored.h"
#include "serve/rules.h"

/* Its id is the e-mail address, and its alias the unique id. */
#define ACCOUNT_KIND "google.service-account"
#define NO_DEFAULT_KIND "google.default-account-deleted"

#define ACCOUNTS "/v1/projects/{project}/serviceAccounts"
#define ACCOUNT ACCOUNTS "/{account}"

static void save(struct call *call, const cJSON *account)
{
    store_put(call->emulator->store, (struct record){call->tenant, ACCOUNT_KIND, json_string(account, "email"),
                                                     json_string(account, "uniqueId"), json_print(account)});
}

static cJSON *describe(struct call *call, const char *email, struct random *random)
{
    const char *id = text_printf("1%s", random_text(random, RANDOM_DIGITS, 20));

    return json_build("{name: %s, projectId: %s, uniqueId: %s, email: %s, etag: 'MDEwMjE5MjA=', oauth2ClientId: %s}",
                      text_printf("projects/%s/serviceAccounts/%s", call->tenant, email), call->tenant, id, email, id);
}

const char *google_default_account(struct call *call)
{
    return text_printf("%s-compute@developer.gserviceaccount.com", google_project_number(call));
}

/* NULL once it was deleted. */
static cJSON *default_account(struct call *call)
{
    const char *email = google_default_account(call);
    cJSON *account = describe(call, email, random_from(email));

    json_set_string(account, "displayName", "Compute Engine default service account");
    return document_text(call, NO_DEFAULT_KIND, "") == NULL ? account : NULL;
}

/* With "-" for the project, the account's address or id says whose it is. */
static void choose_tenant(struct call *call, const char *name)
{
    struct records owners = store_find(call->emulator->store, ACCOUNT_KIND, name);
    const char *project =
        text_or(regex_capture(name, "@(.+)\\.iam\\.gserviceaccount\\.com$"), regex_capture(name, "^([0-9]+)-compute@"));

    if (owners.count > 0)
        call->tenant = owners.items[0].tenant;
    else if (project != NULL)
        call->tenant = google_project_id(call, project);
}

/* The account that the route names, by address or by id. NULL after refusing. */
static cJSON *find_named(struct call *call)
{
    const char *name = call_parameter(call, "account");

    if (text_equal(call_parameter(call, "project"), "-"))
        choose_tenant(call, name);

    cJSON *account = document_get(call, ACCOUNT_KIND, name);
    if (account == NULL)
        account = json_find(document_list(call, ACCOUNT_KIND, ""), "uniqueId", name);
    if (account == NULL && json_is(default_account(call), "email", name))
        account = default_account(call);
    if (account == NULL)
        (void)reject(call, "google.resource.not-found", text_printf("serviceAccounts/%s", name));
    return account;
}

static enum result create_account(struct call *call)
{
    const char *id = json_string(call->body, "accountId");

    call->resource = id;
    TRY(discovery_check(call, "google-iam", "CreateServiceAccountRequest", call->body));
    if (text_length(id) < 6 || text_length(id) > 30)
        TRY(violate(call, "google.account.id-length", id));
    if (!regex_matches(id, "^[a-z][-a-z0-9]*[a-z0-9]$"))
        return reject(call, "google.account.invalid-id", id);

    const char *email = text_printf("%s@%s.iam.gserviceaccount.com", id, call->tenant);
    if (document_text(call, ACCOUNT_KIND, email) != NULL)
        return reject(call, "google.account.exists", id, call->tenant);

    cJSON *account = describe(call, email, call_random(call));
    google_apply_mask(account, json_get(call->body, "serviceAccount"), "displayName,description");
    save(call, account);
    return call_reply(call, 200, account);
}

static enum result get_account(struct call *call)
{
    const cJSON *account = find_named(call);

    return account != NULL ? call_reply(call, 200, account) : FAILED;
}

static enum result list_accounts(struct call *call)
{
    cJSON *accounts = document_list(call, ACCOUNT_KIND, "");

    if (document_text(call, ACCOUNT_KIND, google_default_account(call)) == NULL)
        json_append(accounts, default_account(call));
    return google_reply_page(call, "accounts", accounts);
}

static enum result patch_account(struct call *call)
{
    cJSON *account = find_named(call);
    cJSON *changed = json_copy(account);

    if (account == NULL)
        return FAILED;
    TRY(discovery_check(call, "google-iam", "PatchServiceAccountRequest", call->body));
    google_apply_mask(changed, json_get(call->body, "serviceAccount"), json_string(call->body, "updateMask"));
    google_apply_mask(account, changed, "displayName,description");
    save(call, account);
    return call_reply(call, 200, account);
}

static enum result switch_account(struct call *call)
{
    cJSON *account = find_named(call);

    if (account == NULL)
        return FAILED;
    json_set(account, "disabled", text_ends(call->route->operation, ".disable") ? json_build("true") : NULL);
    save(call, account);
    return call_reply(call, 200, json_new_object());
}

static enum result delete_account(struct call *call)
{
    const cJSON *account = find_named(call);

    if (account == NULL)
        return FAILED;
    document_delete(call, ACCOUNT_KIND, json_string(account, "email"));
    if (json_is(account, "email", google_default_account(call)))
        document_put(call, NO_DEFAULT_KIND, "", json_new_object());
    iam_policy_delete(call, json_string(account, "name"));
    return call_reply(call, 200, json_new_object());
}

static enum result get_policy(struct call *call)
{
    const cJSON *account = find_named(call);

    return account != NULL ? iam_policy_get(call, json_string(account, "name")) : FAILED;
}

static enum result set_policy(struct call *call)
{
    const cJSON *account = find_named(call);

    return account != NULL ? iam_policy_set(call, json_string(account, "name")) : FAILED;
}

static const struct route routes[] = {
    {"iam.serviceAccounts.create", "POST", ACCOUNTS, create_account, ROUTE_RULES},
    {"iam.serviceAccounts.list", "GET", ACCOUNTS, list_accounts},
    {"iam.serviceAccounts.get", "GET", ACCOUNT, get_account},
    {"iam.serviceAccounts.patch", "PATCH", ACCOUNT, patch_account},
    {"iam.serviceAccounts.delete", "DELETE", ACCOUNT, delete_account},
    {"iam.serviceAccounts.enable", "POST", ACCOUNT ":enable", switch_account},
    {"iam.serviceAccounts.disable", "POST", ACCOUNT ":disable", switch_account},
    {"iam.serviceAccounts.getIamPolicy", "POST", ACCOUNT ":getIamPolicy", get_policy, ROUTE_READ},
    {"iam.serviceAccounts.setIamPolicy", "POST", ACCOUNT ":setIamPolicy", set_policy, ROUTE_RULES},
    {0},
};

const struct service google_iam_service = GOOGLE_SERVICE("iam", routes, google_iam_stored_routes);
