#include "google/offers.h"

#include <math.h>
#include <string.h>

#include "base/regex.h"
#include "wire/fixture.h"

static const cJSON *region_row(const char *name)
{
    return name != NULL ? fixture("catalog/gke/regions/%s", name) : NULL;
}

bool google_is_region(const char *name)
{
    return region_row(name) != NULL;
}

const char *google_region_of(const char *location)
{
    const char *dash = location != NULL ? strrchr(location, '-') : NULL;

    if (google_is_region(location))
        return location;

    const char *region = dash != NULL ? text_slice(location, (size_t)(dash - location)) : NULL;
    return google_is_region(region) ? region : NULL;
}

struct strings google_zones(const char *region)
{
    return json_strings(region_row(region), "");
}

bool google_is_zone(const char *name)
{
    return strings_has(google_zones(google_region_of(name)), name);
}

bool google_is_unlisted_zone(const char *name)
{
    return google_region_of(name) != NULL && !google_is_zone(name) &&
           regex_matches(name, "-ai[0-9]+[a-z]$|^us-central2-[a-d]$");
}

static const cJSON *family_row(const char *family)
{
    return family != NULL ? fixture("catalog/gke/families/%s", family) : NULL;
}

bool google_is_series(const char *name)
{
    struct strings machines = fixture_keys("catalog/gke/machines");

    STRINGS_EACH (machine, machines) {
        if (text_equal(text_head(machine, '-'), name))
            return true;
    }
    return false;
}

const cJSON *google_machine_fact(const struct machine *machine, const char *key)
{
    if (machine == NULL)
        return NULL;

    const cJSON *own = json_get(machine->facts, key);
    return own != NULL ? own : json_get(family_row(machine->family), key);
}

/* The family's predefined type that a custom one takes its zones from, and on G2 its GPUs. */
static const struct machine *nearest_predefined(const struct call *call, const char *family, int vcpus)
{
    const struct machine *same = catalog_machine(call, text_printf("%s-standard-%d", family, vcpus));

    return same != NULL ? same : catalog_machine(call, text_printf("%s-standard-4", family));
}

/* custom-V-MB on N1, else FAMILY-custom-V-MB. Which families allow them is not known for sure, so all do. */
static const struct machine *custom_machine(const struct call *call, const char *name)
{
    long long vcpus = 2;
    long long memory;

    if (!regex_matches(name, "^(([a-z0-9]+-)?custom-[1-9][0-9]{0,2}|e2-custom-(micro|small|medium))"
                             "-[1-9][0-9]{0,6}(-ext)?$"))
        return NULL;
    text_to_int(regex_capture(name, "custom-([0-9]+)-"), &vcpus);
    text_to_int(regex_capture(name, "-([0-9]+)(?:-ext)?$"), &memory);

    const char *family = text_starts(name, "custom-") ? "n1" : text_head(name, '-');
    const struct machine *like = nearest_predefined(call, family, (int)vcpus);
    if (like == NULL || memory % 256 != 0)
        return NULL;

    struct machine *machine = NEW(struct machine);
    *machine = *like;
    machine->name = name;
    machine->vcpus = (int)vcpus;
    machine->memory_mib = (int)memory;
    machine->usd_per_hour = NAN;
    return machine;
}

const struct machine *google_machine(const struct call *call, const char *name)
{
    const struct machine *machine = catalog_machine(call, name);

    if (machine != NULL)
        return text_equal(machine->name, name) ? machine : NULL;
    return name != NULL ? custom_machine(call, name) : NULL;
}

enum offer google_machine_offer(const struct machine *machine, const char *zone)
{
    const char *region = google_region_of(zone);
    const cJSON *zones = json_get(machine->facts, "zones");
    const char *letters = json_string(json_member(zones, region), "");

    if (zones == NULL || google_is_unlisted_zone(zone))
        return OFFER_MAYBE;
    if (!google_is_zone(zone))
        return OFFER_NO;
    if (text_contains(letters, text_tail(zone, '-')))
        return OFFER_YES;
    if (text_contains(letters, "+") || strings_has(json_strings(machine->facts, "also_listed_in"), region))
        return OFFER_MAYBE;
    return OFFER_NO;
}

const cJSON *google_accelerator(const char *type)
{
    return type != NULL ? fixture("catalog/gke/accelerators/%s", type) : NULL;
}

static bool support_ended(const char *type, const char *day)
{
    const char *end = json_string(google_accelerator(type), "end_of_support");

    return end != NULL && strcmp(end, day) <= 0;
}

static const char *catalog_date(void)
{
    return fixture("catalog/gke/date")->valuestring;
}

enum offer google_accelerator_offer(const struct call *call, const char *type, const char *zone)
{
    const cJSON *row = google_accelerator(type);
    const char *region = google_region_of(zone);

    if (row == NULL || support_ended(type, text_or(call->emulator->settings.as_of, catalog_date())))
        return OFFER_NO;
    if (google_is_unlisted_zone(zone))
        return OFFER_MAYBE;
    if (!google_is_zone(zone))
        return OFFER_NO;

    /* The zones that a GPU had before it was retired are not known. */
    if (support_ended(type, catalog_date()) || strings_has(json_strings(row, "zones"), zone))
        return OFFER_YES;
    if (strings_has(json_strings(fixture("catalog/gke/gpu_zone_coverage"), ""), region))
        return OFFER_NO;
    return strings_has(json_strings(row, "regions"), region) ? OFFER_MAYBE : OFFER_NO;
}
