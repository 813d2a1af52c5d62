/*
 * Makes one resource backstage, by the steps that a row of fixtures/existing/ or fixtures/from/ lists. Their values are
 * templates (template.h). A step may have these members, which count in this order:
 *
 *     each        the step is taken for each element
 *     if          ... and only if this holds
 *     set         variables, for the steps that follow
 *     existing    an entry as in a scenario's `existing`, which is made unless it is there
 *     like, of    the steps of another row, for this resource or for the one that `of` gives
 *     GET, PUT, PATCH, POST or DELETE: a URL; or
 *     action      SERVICE:Action on AWS. The body is `json` or `form`, and the answer becomes the variable `reply`
 *     optional    a refusal does not count, and leaves `reply` unset
 *     real        pairs [made up, real]: drypool's choice gives way to the real one in all that the steps have stored
 *     document    {kind, id, alias, drop, merge}: removes paths, and merges patches of what no request can set
 *     ours        pairs [real, made up]: where drypool's must stay, it takes the real one's place in the user's file
 *     adopt       members of the identity that clients get (fixtures/environment.json)
 */
#pragma once

#include "scenario/backstage.h"
#include "scenario/template.h"

struct maker {
    struct backstage *backstage;
    const char *cloud;
    const cJSON *rows;  /* What `like` names. */
    cJSON *variables;   /* Has `tenant`, and may have `region`. */
    const cJSON *patch; /* For the body of the first request that has one. */

    struct pairs ours;
    struct strings made_up; /* What `existing` steps had to make, unless the entry is `described`. */
    cJSON *adopted;
    const char *fault;
};

/* On failure maker->fault says why, and the caller must take the writes back. */
MUST_CHECK enum result maker_run(struct maker *maker, const cJSON *steps, struct scope scope);

/* Makes an entry of `existing`, whose keys have been checked, unless it is there. */
MUST_CHECK enum result maker_make_entry(struct maker *maker, const cJSON *entry, bool *was_there);

/* Where an entry that names no tenant goes. */
const char *maker_usual_tenant(const char *cloud);

/* Replaces `from` in each string of the tree, and in the text that a string holds in base64. */
void maker_replace(cJSON *value, const char *from, const char *to);
