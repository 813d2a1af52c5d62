#include "exec/environment.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/cidr.h"
#include "base/codec.h"
#include "base/file.h"
#include "base/log.h"
#include "base/regex.h"
#include "exec/terraform.h"
#include "net/authority.h"
#include "pools/cluster.h"
#include "wire/fixture.h"

#define CERTIFICATE "-----BEGIN CERTIFICATE-----"

cJSON *environment_identity(const char *name)
{
    const char *lower = text_lower(name);
    struct random *random = random_from(lower);
    const char *subscription = random_uuid(random);
    const char *account = text_printf("1%s", random_text(random, RANDOM_DIGITS, 11));
    const char *project = text_printf("tenant-%s", random_text(random, RANDOM_BASE36, 8));

    return json_build("{subscription: %s, account: %s, project: %s}",
                      regex_matches(lower, "^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$") ? lower : subscription,
                      regex_matches(lower, "^\\d{12}$") ? lower : account,
                      regex_matches(lower, "^[a-z]([-a-z0-9]{0,28}[a-z0-9])?$") ? lower : project);
}

static bool covers_a_cloud(struct strings domains, const char *entry)
{
    const char *name = text_lower(text_head(entry + strspn(entry, "*."), ':'));

    if (text_contains(entry, "::"))
        return false;
    if (text_ends(name, "."))
        name = text_slice(name, strlen(name) - 1);
    if (text_contains(name, "*") || cidr_overlaps(name, CLUSTER_ADDRESS_RANGE))
        return true;
    STRINGS_EACH (domain, domains) {
        /* Python matches any suffix, not only whole labels. */
        if (text_ends(domain, name) || text_under_domain(name, domain))
            return true;
    }
    return false;
}

const char *environment_no_proxy(const struct environment_plan *plan, const char *inherited, const char *own_host)
{
    char *entries = text_copy(inherited);
    struct strings kept = {0};

    /* A confined command can go nowhere but through the gate, which honours the user's list for it. */
    for (const char *entry; !plan->confined && (entry = strsep(&entries, ", \t\n\v\f\r")) != NULL;) {
        if (*entry != '\0' && regex_matches(entry, "^[!-~]+$") && !covers_a_cloud(plan->cloud_domains, entry))
            strings_add_unique(&kept, entry);
    }

    struct strings added = strings_split(text_printf("localhost,127.0.0.1,::1,%s", own_host), ',');
    JSON_EACH (host, plan->has_gate ? NULL : fixture("hosts/downloads"))
        strings_add(&added, host->valuestring);
    STRINGS_EACH (host, added)
        strings_add_unique(&kept, host);
    return strings_join(kept, ",");
}

static enum result write_setting(const char *folder, const char *name, const char *text)
{
    const char *path = text_printf("%s/%s", folder, name);

    if (text_equal(file_read(path, NULL), text) ||
        file_write(path, text, text_starts(name, "bin/") ? 0700 : 0600) == OK)
        return OK;
    return log_failure("cannot write %s: %s", path, strerror(errno));
}

/* An inherited bundle may be one of drypool's, and end in CAs that have been discarded. */
static const char *without_own_authorities(const char *bundle)
{
    const char *last = NULL;
    size_t size = 0;

    for (const char *next = bundle; (next = strstr(next, CERTIFICATE)) != NULL; next++)
        last = next;

    const char *der = last != NULL ? base64_decode(text_head(last + strlen(CERTIFICATE), '-'), &size) : NULL;
    if (der == NULL || memmem(der, size, AUTHORITY_NAME, strlen(AUTHORITY_NAME)) == NULL)
        return text_trim(bundle);
    return without_own_authorities(text_slice(bundle, (size_t)(last - bundle)));
}

static enum result write_bundle(const char *folder, const char *ca_pem)
{
    struct strings paths = json_strings(fixture("environment/system_bundles"), "");
    const char *roots = getenv("SSL_CERT_FILE") != NULL ? file_read(getenv("SSL_CERT_FILE"), NULL) : NULL;

    STRINGS_EACH (path, paths)
        roots = roots != NULL ? roots : file_read(path, NULL);
    return write_setting(folder, "ca-bundle.pem",
                         text_printf("%s\n%s", without_own_authorities(text_or(roots, "")), ca_pem));
}

static enum result write_aws_profiles(const struct environment_plan *plan, const cJSON *values)
{
    const char *settings = json_expand_text("region = {region}\n", values);
    const char *keys = json_expand_text("aws_access_key_id = {account}\naws_secret_access_key = {secret}\n", values);
    struct buffer config = {0};
    struct buffer credentials = {0};

    buffer_printf(&config, "[default]\n%s", settings);
    buffer_printf(&credentials, "[default]\n%s", keys);
    STRINGS_EACH (name, plan->aws_profiles) {
        if (!text_contains(credentials.data, text_printf("[%s]", name))) {
            buffer_printf(&config, "[profile %s]\n%s", name, settings);
            buffer_printf(&credentials, "[%s]\n%s", name, keys);
        }
    }
    TRY(write_setting(plan->folder, "aws/config", config.data));
    return write_setting(plan->folder, "aws/credentials", credentials.data);
}

static enum result write_settings(const struct environment_plan *plan, const cJSON *values, const char *ca_pem)
{
    JSON_EACH (name, fixture("environment/folders")) {
        const char *path = text_printf("%s/%s", plan->folder, name->valuestring);

        if (file_make_folder(path) != OK)
            return log_failure("cannot make %s: %s", path, strerror(errno));
    }
    JSON_EACH (file, json_expand(fixture("environment/files"), values))
        TRY(write_setting(plan->folder, file->string, json_as_text(file)));
    TRY(write_aws_profiles(plan, values));
    return write_bundle(plan->folder, ca_pem);
}

/* `adopted` is the identity that the server took from the files of --from, or NULL. */
static cJSON *template_values(const char *url, const struct environment_plan *plan, const cJSON *adopted)
{
    const char *region =
        text_or(text_or(getenv("AWS_REGION"), getenv("AWS_DEFAULT_REGION")), json_string(adopted, "region"));
    const char *no_proxy = text_printf("%s,%s", text_or(getenv("NO_PROXY"), ""), text_or(getenv("no_proxy"), ""));
    struct strings path = strings_split(text_or(getenv("PATH"), "/usr/bin:/bin"), ':');
    cJSON *values = json_copy(fixture("environment/identity"));

    /* Last, so that the stand-ins serve only where the real program is missing. */
    strings_add_unique(&path, text_printf("%s/bin", plan->folder));
    if (!regex_matches(region, "^[-a-z0-9]+$"))
        region = json_string(fixture("environment/default_aws_region"), "");
    json_assign(values, adopted);
    json_assign(values, plan->identity);
    json_assign(values, json_build("{url: %s, settings: %s, bundle: %s, no_proxy: %s, path: %s, region: %s}", url,
                                   plan->folder, text_printf("%s/ca-bundle.pem", plan->folder),
                                   environment_no_proxy(plan, no_proxy, request_new("GET", url, NULL)->host),
                                   strings_join(path, ":"), region));
    return values;
}

static bool is_listed(const char *name, const cJSON *patterns)
{
    JSON_EACH (pattern, patterns) {
        if (text_matches(name, pattern->valuestring))
            return true;
    }
    return false;
}

static bool must_go(const struct environment_plan *plan, const char *entry)
{
    const char *name = text_head(entry, '=');

    if (strings_has(plan->kept_variables, name))
        return false;
    if (text_starts(name, "TF_CLI_ARGS"))
        return !plan->confined && regex_matches(entry, "[=\\s'\"]--?(?:state|state-out|backup)\\b");
    return is_listed(name, fixture("environment/unset")) && !is_listed(name, fixture("environment/keep"));
}

/* az looks for extensions in its settings folder, which is moved. */
static const char *az_extensions(void)
{
    const char *settings = text_or(getenv("AZURE_CONFIG_DIR"), text_printf("%s/.azure", text_or(getenv("HOME"), "")));
    const char *usual = text_printf("%s/cliextensions", settings);

    return text_or(getenv("AZURE_EXTENSION_DIR"), file_exists(usual) ? usual : NULL);
}

static const char *workspace(const struct environment_plan *plan)
{
    /* A folder that was used without confinement goes on with the same state. */
    bool needs_own = !plan->confined ||
                     (text_blank(getenv("TF_WORKSPACE")) && file_exists(TERRAFORM_WORKSPACES "/" TERRAFORM_WORKSPACE));

    return text_or(plan->tf_workspace, needs_own ? TERRAFORM_WORKSPACE : NULL);
}

/* The gate cannot tell a push from a clone, so git is told to push elsewhere. The user's own settings stay. */
static void bar_git_push(cJSON *variables)
{
    long long count = 0;

    if (!text_to_int(getenv("GIT_CONFIG_COUNT"), &count) || count < 0 || count > INT_MAX)
        count = 0;
    json_set_string(variables, text_printf("GIT_CONFIG_KEY_%lld", count),
                    "url./dev/null/drypool refuses a push without --pass " GIT_HOST "/.pushInsteadOf");
    json_set_string(variables, text_printf("GIT_CONFIG_VALUE_%lld", count), "https://" GIT_HOST "/");
    json_set_string(variables, "GIT_CONFIG_COUNT", text_int(count + 1));
}

static struct environment changes(const struct environment_plan *plan, cJSON *variables)
{
    struct environment environment = {0};

    json_set_string(variables, "TF_WORKSPACE", workspace(plan));
    json_set_string(variables, "AZURE_EXTENSION_DIR", az_extensions());
    if (plan->bars_git_push)
        bar_git_push(variables);
    JSON_EACH (variable, fixture("environment/set_unless_given")) {
        if (getenv(variable->string) == NULL && getenv(text_printf("%s_FILE", variable->string)) == NULL)
            json_add(variables, variable->string, variable);
    }
    environment.set = json_pairs(variables);
    for (char **entry = environ; *entry != NULL; entry++) {
        if (must_go(plan, *entry) && json_member(variables, text_head(*entry, '=')) == NULL)
            strings_add(&environment.unset, text_head(*entry, '='));
    }
    return environment;
}

enum result environment_prepare(struct client *client, const struct environment_plan *plan,
                                struct environment *environment)
{
    const cJSON *server = client_control(client, "GET", "env", NULL);
    const cJSON *values = template_values(client->url, plan, json_get(server, "identity"));
    cJSON *variables = json_expand(fixture("environment/set"), values);

    if (json_string(server, "ca_pem") == NULL)
        return log_failure("%s", text_or(client->fault, text_printf("%s is not a drypool", client->url)));
    TRY(write_settings(plan, values, json_string(server, "ca_pem")));
    if (json_is(server, "clock", "instant"))
        json_assign(variables, fixture("environment/set_while_instant"));
    json_set_string(variables, "DRYPOOL_TOKEN", client->token);
    *environment = changes(plan, variables);
    return OK;
}

enum result environment_refresh(struct client *client, const struct environment_plan *plan)
{
    const char *bundle = file_read(text_printf("%s/ca-bundle.pem", plan->folder), NULL);
    const char *ca_pem = client->emulator->ca_pem;

    if (bundle == NULL)
        return write_settings(
            plan, template_values(client->url, plan, json_get(client_control(client, "GET", "env", NULL), "identity")),
            ca_pem);
    return text_contains(bundle, ca_pem) ? OK : write_bundle(plan->folder, ca_pem);
}

struct environment environment_disarmed(void)
{
    const struct environment_plan plan = {.folder = "/dev/null", .has_gate = true};
    cJSON *values = template_values("http://127.0.0.1:1", &plan, NULL);

    json_set_string(values, "no_proxy", "localhost,127.0.0.1,::1");

    /* These two stay as they are, so that another try can work. */
    cJSON *variables = json_expand(fixture("environment/set"), values);
    json_remove(variables, "DRYPOOL_URL");
    json_remove(variables, "PATH");
    return changes(&plan, variables);
}

void environment_apply(const struct environment *environment)
{
    STRINGS_EACH (name, environment->unset)
        unsetenv(name);
    for (size_t i = 0; i < environment->set.count; i++)
        setenv(environment->set.items[i].name, environment->set.items[i].value, true);
}

void environment_exec(char **program)
{
    sigset_t none;

    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);

    execvp(program[0], program);
    int error = errno;
    log_line("cannot run %s: %s", program[0], strerror(error));
    _exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}
