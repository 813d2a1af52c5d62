#include "control/census.h"

#include <limits.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

#include "base/heap.h"
#include "base/log.h"
#include "control/routes.h"
#include "kube/node_count.h"
#include "serve/clock.h"
#include "serve/operations.h"

enum {
    TURN_MILLISECONDS = 4,
    REST_MILLISECONDS = 2,
};

/* A tenant counts if it has a document of one of these. */
static const struct strings counted_kinds = STRINGS_OF(POOL_KIND, POOL_SPENT_KIND, CLOCK_KIND);

struct sheet {
    char *tenant;
    struct arena arena;
    struct tenant_count count;
    bool current;
    long long taken; /* By the monotonic clock. */
    LIST_ENTRY(sheet) link;
};

struct census_book {
    LIST_HEAD(, sheet) sheets;
    void *by_tenant;
    long long rests_until;
};

static int compare_tenants(const void *a, const void *b)
{
    return strcmp(((const struct sheet *)a)->tenant, ((const struct sheet *)b)->tenant);
}

static struct sheet *find_sheet(const struct census_book *book, const char *tenant)
{
    struct sheet **found = tfind(&(struct sheet){(char *)tenant}, &book->by_tenant, compare_tenants);

    return found != NULL ? *found : NULL;
}

static void need_sheet(struct census_book *book, const char *tenant)
{
    if (text_equal(tenant, NO_TENANT) || find_sheet(book, tenant) != NULL)
        return;

    struct sheet *sheet = HEAP_NEW(struct sheet);
    sheet->tenant = heap_copy(tenant);
    if (tsearch(sheet, &book->by_tenant, compare_tenants) == NULL)
        log_fatal("out of memory");
    LIST_INSERT_HEAD(&book->sheets, sheet, link);
}

static void drop_sheet(struct census_book *book, struct sheet *sheet)
{
    tdelete(sheet, &book->by_tenant, compare_tenants);
    LIST_REMOVE(sheet, link);
    arena_release(&sheet->arena);
    free(sheet->tenant);
    free(sheet);
}

static void close_book(struct emulator *emulator)
{
    while (!LIST_EMPTY(&emulator->census->sheets))
        drop_sheet(emulator->census, LIST_FIRST(&emulator->census->sheets));
    free(emulator->census);
    emulator->census = NULL;
}

static void on_change(void *context, struct store_change change)
{
    struct emulator *emulator = context;
    struct census_book *book = emulator->census;
    bool counted = change.kind == NULL || strings_has(counted_kinds, change.kind);
    struct sheet *sheet;

    if (book == NULL)
        return;
    if (change.tenant == NULL && change.removes) {
        close_book(emulator);
    } else if (text_blank(change.tenant)) {
        for (sheet = counted ? LIST_FIRST(&book->sheets) : NULL; sheet != NULL; sheet = LIST_NEXT(sheet, link))
            sheet->current = false;
    } else if ((sheet = find_sheet(book, change.tenant)) == NULL) {
        if (counted && !change.removes)
            need_sheet(book, change.tenant);
    } else if (change.kind == NULL && change.removes) {
        drop_sheet(book, sheet);
    } else {
        sheet->current = false;
    }
}

static struct census_book *open_book(struct emulator *emulator)
{
    if (emulator->census != NULL)
        return emulator->census;
    emulator->census = HEAP_NEW(struct census_book);
    store_observe(emulator->store, on_change, emulator);
    STRINGS_EACH (kind, counted_kinds) {
        struct strings tenants = store_list_tenants(emulator->store, kind);

        STRINGS_EACH (tenant, tenants)
            need_sheet(emulator->census, tenant);
    }
    return emulator->census;
}

static struct strings copy_strings(struct strings list)
{
    struct strings copy = {0};

    STRINGS_EACH (text, list)
        strings_add(&copy, text_copy(text));
    return copy;
}

static struct tenant_count copy_count(struct tenant_count count)
{
    struct pool_brief *pools = arena_array(count.pool_count, sizeof(*pools));

    for (size_t i = 0; i < count.pool_count; i++) {
        pools[i] = count.pools[i];
        pools[i].id = text_copy(pools[i].id);
        for (size_t j = 0; j < COUNT(pools[i].traits); j++) {
            const char *trait = pools[i].traits[j];

            pools[i].traits[j] =
                i > 0 && text_equal(trait, pools[i - 1].traits[j]) ? pools[i - 1].traits[j] : text_copy(trait);
        }
    }
    return (struct tenant_count){count.tenant,
                                 count.order,
                                 text_copy(count.row),
                                 copy_strings(count.usage),
                                 copy_strings(count.accelerators),
                                 {count.bill.usd, count.bill.usd_per_hour, copy_strings(count.bill.unpriced)},
                                 pools,
                                 count.pool_count};
}

static struct tenant_count count_tenant(struct call *owner)
{
    struct emulator *emulator = owner->emulator;
    struct records stored = store_list(emulator->store, owner->tenant, POOL_KIND, "");
    struct records clocks = store_list(emulator->store, owner->tenant, CLOCK_KIND, "");
    const struct operation *running = operations_running(owner, NULL);
    struct tenant_count count = {owner->tenant, .pools = arena_array(stored.count, sizeof(*count.pools))};
    struct pool *pools = NULL;
    struct pool **last = &pools;
    struct map clusters = {0};
    long long nodes = 0;

    for (size_t i = 0; i < stored.count; i++) {
        struct pool *pool = *last = pool_parse(stored.items[i].text);

        if (pool == NULL)
            continue;
        last = &pool->next;
        count.pools[count.pool_count] = pool_brief(pool, running);
        count.pools[count.pool_count].tenant = owner->tenant;
        count.pools[count.pool_count++].order = stored.items[i].seq;
        nodes += node_count(emulator, pool, &clusters);
        if (pool->devices.count > 0)
            strings_add_unique(&count.accelerators, control_accelerator_name(pool));
    }
    if (count.pool_count > 0 || clocks.count > 0) {
        cJSON *row = json_build("{pools: %lld, nodes: %lld}", (long long)count.pool_count, nodes);

        json_assign(row, control_clock(emulator, owner->tenant));
        count.row = json_print(row);
        count.order = count.pool_count > 0 ? count.pools[0].order : LLONG_MAX / 2 + clocks.items[0].seq;
    }
    JSON_EACH (row, control_quota_usage(emulator, pools))
        strings_add(&count.usage, json_print(row));
    count.bill = cost_of_pools(emulator, owner->tenant, pools);
    return count;
}

static void fill_sheet(struct emulator *emulator, struct sheet *sheet)
{
    struct arena scratch = {0};
    struct arena *outer = arena_enter(&scratch);
    struct call *owner = call_new(emulator, NULL, sheet->tenant);
    struct tenant_count count = count_tenant(owner);

    /* While its clock runs, costs grow and nodes register without any write. */
    sheet->current = clock_of(owner)->speed == 0;
    sheet->taken = moment_monotonic();
    arena_release(&sheet->arena);
    arena_enter(&sheet->arena);
    sheet->count = copy_count(count);
    arena_enter(outer);
    arena_release(&scratch);
}

/* Only a request from the network can be served again. One tenant is a single step, which need not wait. */
static bool fill_sheets(struct call *call, struct census_book *book, const char *only)
{
    const struct request *request = call->request;
    long long started = moment_monotonic();
    bool takes_turns = request->from_network && only == NULL;
    struct sheet *sheet;

    LIST_FOREACH(sheet, &book->sheets, link)
    {
        if (sheet->current || (only != NULL && !text_equal(sheet->tenant, only)) ||
            (takes_turns && sheet->taken > request->arrived))
            continue;
        if (takes_turns && started < book->rests_until)
            return false;
        if (takes_turns && moment_monotonic() >= started + TURN_MILLISECONDS) {
            book->rests_until = moment_monotonic() + REST_MILLISECONDS;
            return false;
        }
        fill_sheet(call->emulator, sheet);
    }
    return true;
}

static int compare_order(const void *a, const void *b)
{
    long long left = (*(const struct tenant_count *const *)a)->order;
    long long right = (*(const struct tenant_count *const *)b)->order;

    return (left > right) - (left < right);
}

bool census_take(struct call *call, struct census *census)
{
    struct census_book *book = open_book(call->emulator);
    const char *only = control_tenant(call);
    struct sheet *sheet;

    if (!fill_sheets(call, book, only)) {
        call->response.delay = REST_MILLISECONDS;
        call->response.again = true;
        return false;
    }
    *census = (struct census){0};
    LIST_FOREACH(sheet, &book->sheets, link)
    {
        if (only == NULL || text_equal(sheet->tenant, only)) {
            census->items = arena_grow(census->items, census->count, sizeof(*census->items));
            census->items[census->count++] = &sheet->count;
        }
    }
    if (census->items != NULL)
        qsort(census->items, census->count, sizeof(*census->items), compare_order);
    return true;
}
