/*
 * EC2's resources, private to this folder; network/ and compute/ build on them. A `kind` names a row of
 * fixtures/aws/ec2.json, which gives its id's prefix, its members' names, its defaults and its filters. All is in the
 * call's region.
 */
#pragma once

#include "aws/ec2/ec2.h"
#include "aws/protocol.h"
#include "serve/rules.h"

/* Storing (resources.c) */

NEVER_NULL const cJSON *ec2_kind(const char *kind);

/* The kind that an id's prefix shows, or NULL. */
const char *ec2_kind_of_id(const char *id);
const char *ec2_id(const char *kind, const cJSON *resource);

/* NULL if there is none. */
cJSON *ec2_get(struct call *call, const char *kind, const char *id);
cJSON *ec2_get_named(struct call *call, const char *kind, const char *name);

/* As those, but with NULL the call has been refused. */
cJSON *ec2_need(struct call *call, const char *kind, const char *id);
cJSON *ec2_need_named(struct call *call, const char *kind, const char *name);

/* As ec2_need(), for the resource that the request names by the kind's own id or name member. */
cJSON *ec2_target(struct call *call, const char *kind);

NEVER_NULL cJSON *ec2_list(struct call *call, const char *kind);

/* Those whose `path` is `text`. */
NEVER_NULL cJSON *ec2_where(struct call *call, const char *kind, const char *path, const char *text);

/* Gives `members` a new id and the kind's defaults, and returns it. It is not yet stored. */
NEVER_NULL cJSON *ec2_new(struct call *call, const char *kind, cJSON *members);

/* The resource with an element of its `list` whose `member` is `text`, which `*element` is set to; or NULL. */
cJSON *ec2_owner_of(struct call *call, const char *kind, const char *list, const char *member, const char *text,
                    cJSON **element);

/* Adds a list of {Key, Value}, or those that the request's TagSpecifications have for the kind. */
MUST_CHECK enum result ec2_add_tags(struct call *call, cJSON *resource, const cJSON *tags);
MUST_CHECK enum result ec2_tag_new_resource(struct call *call, const char *kind, cJSON *resource);

/* Stores a new resource with the tags that the request has for its kind. */
MUST_CHECK enum result ec2_create(struct call *call, const char *kind, cJSON *resource);

/* Always OK, so that a handler can end in them. */
enum result ec2_save(struct call *call, const char *kind, const cJSON *resource);
enum result ec2_delete(struct call *call, const char *kind, const cJSON *resource);

/* Answers {member: value}, and with ec2_reply_true() what actions answer that have nothing to show. */
enum result ec2_reply(struct call *call, const char *member, const cJSON *value);
enum result ec2_reply_true(struct call *call);

/* The members of the request that `names` lists, separated by `|`. */
NEVER_NULL cJSON *ec2_pick(const struct call *call, const char *names);

/* If this very request came before with its ClientToken, answers as then. ec2_remember() keeps the answer. */
bool ec2_replayed(struct call *call);
enum result ec2_remember(struct call *call);

/* ec2_create(), and then a remembered answer of {member: resource}. */
MUST_CHECK enum result ec2_reply_created(struct call *call, const char *kind, const char *member, cJSON *resource);

/* Clusters and pools (holds.c) */

bool ec2_is_held(struct call *call, const char *id);

/* The subnet of the pool's instances in a zone, or NULL; and the address of one instance there. */
const cJSON *ec2_subnet_of_zone(struct call *call, const struct pool *pool, const char *zone);
NEVER_NULL const char *ec2_private_address(struct call *call, const struct pool *pool, const cJSON *subnet,
                                           int ordinal);

/* Describing (describe.c). A route's `data` is its kind. */

/* Those that the request names by id or name, or else all. ec2_describe() also filters them and answers. */
MUST_CHECK enum result ec2_choose(struct call *call, cJSON **items);
MUST_CHECK enum result ec2_describe(struct call *call);

/* Takes out of `items` what the request's filters do not match. */
MUST_CHECK enum result ec2_filter(struct call *call, cJSON *items);

/* Answers with one page of `items`; ec2_reply_matches() filters them first. */
MUST_CHECK enum result ec2_reply_page(struct call *call, cJSON *items);
MUST_CHECK enum result ec2_reply_matches(struct call *call, cJSON *items);

/* Zones (zones.c) */

/* The zone that the request names by AvailabilityZone or AvailabilityZoneId, or else the region's first. */
const char *ec2_need_zone(struct call *call);

extern const struct route ec2_tag_routes[];
