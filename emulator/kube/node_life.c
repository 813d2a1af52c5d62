#include "kube/node_life.h"

#include "kube/objects.h"
#include "pools/life.h"

#define REPORTED "_life-reported"

static void add_taint(cJSON *object, const char *key, const char *effect)
{
    json_append(json_array_at(object, "spec.taints"), json_build("{key: %s, effect: %s}", key, effect));
}

static void set_since(cJSON *condition, long long since)
{
    json_set_string(condition, "lastHeartbeatTime", moment_format(since, 0));
    json_set_string(condition, "lastTransitionTime", moment_format(since, 0));
}

/* What the node controller does when a kubelet falls silent. */
static void show_unreachable(cJSON *object, long long since)
{
    JSON_EACH (condition, json_get(object, "status.conditions")) {
        if (!text_among(json_string(condition, "type"), "Ready|MemoryPressure|DiskPressure|PIDPressure"))
            continue;
        json_assign(
            condition,
            json_build(
                "{status: 'Unknown', reason: 'NodeStatusUnknown', message: 'Kubelet stopped posting node status.'}"));
        set_since(condition, since);
    }
    add_taint(object, "node.kubernetes.io/unreachable", "NoSchedule");
    add_taint(object, "node.kubernetes.io/unreachable", "NoExecute");
}

static void show_notices(cJSON *object, const struct node *node, const struct software *software)
{
    JSON_EACH (notice, node->notices) {
        struct placement placement = {node->name, json_get(object, "metadata.labels")};

        if (software_find(software, PART_NOTICES, text_head(notice->string, '/'), placement) != NULL)
            add_taint(object, notice->string, notice->valuestring);
    }
}

cJSON *node_life_show(cJSON *object, const struct node *node, const struct software *software)
{
    JSON_EACH (own, node->conditions) {
        if (!json_has(own, "since"))
            continue;

        cJSON *condition = json_find(json_get(object, "status.conditions"), "type", json_string(own, "type"));
        set_since(condition, json_long(own, "since", 0));
        json_set_string(
            condition, "message",
            text_replace(json_string(own, "message"), "{boot_id}", json_string(object, "status.nodeInfo.bootID")));
    }
    if (node->cordoned) {
        json_set_bool(object, "spec.unschedulable", true);
        add_taint(object, "node.kubernetes.io/unschedulable", "NoSchedule");
    }
    if (node->unreachable_since != 0)
        show_unreachable(object, node->unreachable_since);
    show_notices(object, node, software);
    return object;
}

/* The kubelet and its like name a node by its name where the uid belongs, and kubectl looks for that. */
static void write_event(struct site *site, const char *node, const cJSON *past, const char *report)
{
    const char *reason = text_head(report, ':');
    const char *time = json_string(past, "time");
    const char *name = text_printf("%s.%016llx", node, (unsigned long long)random_hash(json_print(past)));

    objects_ensure(
        site, "events",
        json_build(
            "{metadata: {name: %s, namespace: 'default'}, involvedObject: {kind: 'Node', name: %s, uid: %s}, type: 'Warning', "
            "reason: %s, message: %s, count: 1, firstTimestamp: %s, lastTimestamp: %s, source: {component: 'drypool', host: %s}}",
            name, node, node, reason, text_or(text_after(report, text_printf("%s: ", reason)), reason), time, time,
            node));
}

/* Returns the seq of the pool's last step. */
static long long report_pool(struct site *site, const struct pool *pool, long long seen)
{
    JSON_EACH (past, pool->history) {
        if (json_long(past, "seq", 0) <= seen)
            continue;
        seen = json_long(past, "seq", 0);
        JSON_EACH (node, json_has(past, "reports.0") ? json_get(past, "nodes") : NULL)
            write_event(site, node->valuestring, past, json_string(past, "reports.0"));
    }
    return seen;
}

void node_life_report(struct site *site)
{
    const cJSON *before = site_get(site, REPORTED, "");
    cJSON *after = json_new_object();

    POOLS_EACH (pool, site_pools(site)) {
        const char *key = text_printf("%s@%lld", pool->id, pool->created);

        if (pool->history != NULL)
            json_add(after, key,
                     json_build("%lld", report_pool(site, pool, json_long(json_member(before, key), "", 0))));
    }
    if (json_first(after) != NULL && !json_equal(before, after))
        site_put(site, REPORTED, "", after);
}

void node_life_heed(struct site *site, const struct entry *entry, const cJSON *labels)
{
    struct pool *pool =
        json_first(entry->cohort->run->life) != NULL ? pool_find(site->call, entry->cohort->pool->id) : NULL;

    JSON_EACH (label, pool != NULL ? labels : NULL) {
        if (json_is(label, "", "true") && life_hurry(site->call, pool, entry->ordinal, label->string))
            pool_save(site->call, pool);
    }
}
