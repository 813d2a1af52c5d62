#include "kube/site.h"

#include "kube/feed.h"
#include "pools/driver.h"
#include "pools/events.h"
#include "pools/pool.h"
#include "serve/clock.h"
#include "serve/operations.h"

#define LEDGER "_ledger"

struct site *site_open(struct call *call, const struct cluster *cluster)
{
    struct site *site = NEW(struct site);

    /* The call keeps its first reading, which must not come to lie in some scratch arena. */
    clock_now(call);
    *site = (struct site){call, cluster};
    site->ledger = site_get(site, LEDGER, "");
    if (site->ledger == NULL)
        site->ledger = json_build("{version: 1, removals: {}}");
    return site;
}

void site_settle(struct emulator *emulator, const char *tenant)
{
    operations_settle(emulator, tenant);
    events_catch_up(emulator, tenant);
    if (emulator->capacity_grew)
        pools_recover(emulator);
}

struct site *site_reopen(struct emulator *emulator, const char *tenant, const char *cluster_id)
{
    site_settle(emulator, tenant);

    struct call *call = call_new(emulator, NULL, tenant);
    const struct cluster *cluster = cluster_find(call, cluster_id);
    return cluster != NULL ? site_open(call, cluster) : NULL;
}

long long site_version(const struct site *site)
{
    return json_long(site->ledger, "version", 1);
}

long long site_take_versions(struct site *site, long long count)
{
    long long first = site_version(site) + 1;

    json_set_int(site->ledger, "version", first + count - 1);
    return first;
}

void site_save(struct site *site)
{
    site_put(site, LEDGER, "", site->ledger);
}

long long site_advance(struct site *site)
{
    long long version = site_take_versions(site, 1);

    site_save(site);
    return version;
}

void site_note_removal(struct site *site, const char *resource, long long born, long long count)
{
    feed_note_removal(site, resource, born, count, site_take_versions(site, count));
    json_put(json_get(site->ledger, "removals"), resource, json_build("%lld", site_version(site)));
}

long long site_last_removal(const struct site *site, const char *resource)
{
    return json_long(json_member(json_get(site->ledger, "removals"), resource), "", 0);
}

const char *site_document_id(const struct site *site, const char *resource, const char *key)
{
    return text_printf("%s/%s/%s", site->cluster->id, resource, key);
}

bool site_has(const struct site *site, const char *resource, const char *key)
{
    return document_text(site->call, CLUSTER_OBJECT_KIND, site_document_id(site, resource, key)) != NULL;
}

cJSON *site_get(const struct site *site, const char *resource, const char *key)
{
    return document_get(site->call, CLUSTER_OBJECT_KIND, site_document_id(site, resource, key));
}

cJSON *site_list(const struct site *site, const char *resource, const char *key_prefix)
{
    return document_list(site->call, CLUSTER_OBJECT_KIND, site_document_id(site, resource, key_prefix));
}

void site_put(const struct site *site, const char *resource, const char *key, const cJSON *document)
{
    document_put(site->call, CLUSTER_OBJECT_KIND, site_document_id(site, resource, key), document);
}

void site_delete(const struct site *site, const char *resource, const char *key)
{
    document_delete(site->call, CLUSTER_OBJECT_KIND, site_document_id(site, resource, key));
}

struct pool *site_pools(const struct site *site)
{
    return pools_list(site->call->emulator, site->call->tenant, text_printf("%s/", site->cluster->id));
}

long long site_now(struct call *call)
{
    return call->emulator->settings.seeded ? clock_now(call) : moment_now();
}

const char *site_time(const struct site *site)
{
    return moment_format(site_now(site->call), 0);
}
