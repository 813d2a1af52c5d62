#include "kube/placement.h"

#include "base/text.h"
#include "kube/members.h"
#include "kube/selector.h"
#include "wire/fixture.h"

/* Their controller adds these. Other pods do not meet them, as they go only to nodes that are ready and schedulable. */
#define TOLERATED_BY_DAEMON_SETS \
    "not-ready|unreachable|disk-pressure|memory-pressure|pid-pressure|unschedulable|network-unavailable"

struct placement placement_of(const cJSON *node)
{
    return (struct placement){object_name(node), json_get(node, "metadata.labels"), json_get(node, "spec.taints")};
}

static bool is_discovered(const char *key)
{
    JSON_EACH (pattern, fixture("kubernetes/devices/discovered_labels")) {
        if (text_matches(key, pattern->valuestring))
            return true;
    }
    return false;
}

/* Labels that a discovery agent would add are taken as given, since no such agent runs here. */
static bool label_holds(const cJSON *labels, const struct requirement *requirement)
{
    const char *value = json_as_text(json_member(labels, requirement->key));

    return (value == NULL && is_discovered(requirement->key)) || requirement_holds(requirement, value);
}

/* An empty term matches no node. */
static bool term_holds(struct placement node, const cJSON *term)
{
    JSON_EACH (expression, json_get(term, "matchExpressions")) {
        if (!label_holds(node.labels, requirement_from_json(expression)))
            return false;
    }
    JSON_EACH (expression, json_get(term, "matchFields")) {
        if (!requirement_holds(requirement_from_json(expression), node.name))
            return false;
    }
    return json_has(term, "matchExpressions.0") || json_has(term, "matchFields.0");
}

static bool affinity_holds(struct placement node, const cJSON *pod_spec)
{
    const cJSON *terms =
        json_get(pod_spec, "affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms");

    JSON_EACH (term, terms) {
        if (term_holds(node, term))
            return true;
    }
    return json_first(terms) == NULL;
}

static bool blank_or_same(const cJSON *toleration, const cJSON *taint, const char *key)
{
    const char *wanted = text_or(json_string(toleration, key), NULL);

    return wanted == NULL || json_is(taint, key, wanted);
}

static bool is_tolerated(const cJSON *taint, const cJSON *tolerations)
{
    if (json_is(taint, "effect", "PreferNoSchedule") ||
        text_among(text_after(json_string(taint, "key"), "node.kubernetes.io/"), TOLERATED_BY_DAEMON_SETS))
        return true;
    JSON_EACH (toleration, tolerations) {
        if (blank_or_same(toleration, taint, "key") && blank_or_same(toleration, taint, "effect") &&
            (json_is(toleration, "operator", "Exists") ||
             text_equal(text_or(json_string(toleration, "value"), ""), text_or(json_string(taint, "value"), ""))))
            return true;
    }
    return false;
}

const char *placement_untolerated_taint(struct placement node, const cJSON *pod_spec)
{
    JSON_EACH (taint, node.taints) {
        if (!is_tolerated(taint, json_get(pod_spec, "tolerations")))
            return taint_text(taint);
    }
    return NULL;
}

bool placement_admits(struct placement node, const cJSON *pod_spec)
{
    JSON_EACH (label, json_get(pod_spec, "nodeSelector")) {
        struct requirement requirement = {label->string, REQUIRE_IN};

        strings_add(&requirement.values, cJSON_GetStringValue(label));
        if (!label_holds(node.labels, &requirement))
            return false;
    }
    return placement_untolerated_taint(node, pod_spec) == NULL && affinity_holds(node, pod_spec);
}
