/* DescribeClusterVersions. */
#include "aws/eks/api.h"
#include "aws/versions.h"

static double seconds_of(const cJSON *facts, const char *date)
{
    long long moment = 0;

    moment_parse_date(json_string(facts, date), &moment);
    return (double)moment / SECOND;
}

static bool is_asked_for(const struct call *call, const char *version, const char *status, bool is_default)
{
    struct strings versions = pairs_get_all(call->request->query, "clusterVersions");
    const char *wanted = text_or(call_query(call, "versionStatus"), call_query(call, "status"));

    if (text_equal(call_query(call, "defaultOnly"), "true") && !is_default)
        return false;
    if (versions.count > 0 && !strings_has(versions, version))
        return false;
    if (wanted != NULL)
        return text_equal_nocase(text_replace(wanted, "-", "_"), status);
    return versions.count > 0 || text_equal(call_query(call, "includeAll"), "true") ||
           !text_equal(status, "UNSUPPORTED");
}

static enum result describe_versions(struct call *call)
{
    const char *default_version = strings_at(eks_versions_offered(call), 0);
    cJSON *items = json_new_array();

    JSON_EACH (facts, eks_fact("versions")) {
        const char *version = facts->string;
        const char *status = eks_version_status(call, facts);
        bool is_default = text_equal(version, default_version);

        if (status == NULL || !is_asked_for(call, version, status, is_default))
            continue;
        json_append(items, json_build("{clusterVersion: %s, clusterType: 'eks', defaultPlatformVersion: %s, "
                                      "defaultVersion: %i, releaseDate: %f, endOfStandardSupportDate: %f, "
                                      "endOfExtendedSupportDate: %f, status: %s, versionStatus: %s, "
                                      "kubernetesPatchVersion: %s}",
                                      version, eks_platform_version(version), is_default, seconds_of(facts, "released"),
                                      seconds_of(facts, "standard_until"), seconds_of(facts, "extended_until"), status,
                                      status, eks_patch_version(version)));
    }
    return eks_reply_page(call, "clusterVersions", items);
}

const struct route eks_version_routes[] = {
    {"DescribeClusterVersions", "GET", "/cluster-versions", describe_versions},
    {0},
};
