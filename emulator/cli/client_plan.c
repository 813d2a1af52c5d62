#include "cli/client_plan.h"

#include "base/file.h"
#include "base/log.h"
#include "base/regex.h"
#include "base/text.h"
#include "cli/parts.h"
#include "exec/terraform.h"
#include "wire/fixture.h"

const struct option environment_options[] = {
    {"tenant", "NAME", "the subscription, account or project to act in, so that jobs can share a server"},
    {"aws-profile", "NAME", "define a dummy AWS profile, for configurations that name one", true},
    {"tf-workspace", "NAME", "the Terraform workspace"},
    {0},
};

const struct option keep_options[] = {
    {"keep-env", "NAME", "keep a variable that would be removed as a credential", true},
    {0},
};

const struct option confinement_options[] = {
    {"pass", "HOST[:PORT]|PATH", "let the command reach this host, or use this socket or file", true},
    {"unconfined", NULL, "only set the environment, so that real hosts, credentials and state stay in reach"},
    {0},
};

enum result plan_confinement(const struct arguments *arguments, struct confinement *confinement)
{
    struct strings passes = option_list(arguments, "pass");

    *confinement = (struct confinement){.confined = !option_flag(arguments, "unconfined"), .passes = {cloud_domains()}};
    STRINGS_EACH (pass, passes)
        TRY(passes_add(&confinement->passes, pass));
    return confinement_prepare(confinement, option_list(arguments, "keep-env"));
}

/* Without confinement, only a workspace of its own keeps Terraform from real state. */
static enum result check_workspace(const char *name)
{
    bool is_real = text_equal(name, "default") || file_exists(text_printf(TERRAFORM_WORKSPACES "/%s", name));

    if (is_real && !text_equal(name, TERRAFORM_WORKSPACE))
        return log_failure(
            "--tf-workspace %s: that workspace may hold real state, which only a confined exec can guard", name);
    return OK;
}

enum result plan_environment(const struct arguments *arguments, const struct confinement *confinement,
                             struct environment_plan *plan)
{
    const char *tenant = option_text(arguments, "tenant");

    *plan = (struct environment_plan){
        .cloud_domains = cloud_domains(),
        .identity = tenant != NULL ? environment_identity(tenant) : NULL,
        .tf_workspace = option_text(arguments, "tf-workspace"),
        .aws_profiles = option_list(arguments, "aws-profile"),
        .kept_variables = option_list(arguments, "keep-env"),
        .confined = (confinement != NULL && confinement->confined) || confinement_is_active(),
        .bars_git_push = confinement != NULL && confinement->confined &&
                         !passes_cover(&confinement->passes, (struct endpoint){GIT_HOST}),
        .has_gate = confinement != NULL,
    };
    if (tenant != NULL && !regex_matches(tenant, "^\\w[-.\\w]{0,62}$"))
        return log_failure("--tenant takes up to 63 letters, digits and any of -_. but not '%s'", tenant);
    STRINGS_EACH (name, plan->aws_profiles) {
        if (!regex_matches(name, "^[-\\w/.%@:+]+$"))
            return log_failure("--aws-profile takes letters, digits and any of -_/.%%@:+ but not '%s'", name);
    }
    STRINGS_EACH (name, plan->kept_variables) {
        if (!regex_matches(name, "^[-.\\w]+$"))
            return log_failure("--keep-env takes the name of a variable, not '%s'", text_head(name, '='));
        if (json_member(fixture("environment/set"), name) != NULL)
            return log_failure("--keep-env %s: drypool sets this variable itself, to point clients at it", name);
    }
    return plan->confined || plan->tf_workspace == NULL ? OK : check_workspace(plan->tf_workspace);
}
