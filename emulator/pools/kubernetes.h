/* What Kubernetes itself defines and every cloud checks: versions, the syntax of labels, and taints. */
#pragma once

#include "base/base.h"

enum {
    /* A minor this far above the newest in a cloud's catalog is accepted with a warning: it may exist by now. */
    MINORS_AHEAD_ACCEPTED = 2,
};

/* The N of "1.N", "1.N.P" or "1.N.P-suffix"; -1 for anything else. */
int kubernetes_minor(const char *version);

/* The P; -1 if there is none. */
int kubernetes_patch(const char *version);

/* Orders versions by each run of digits, like strcmp(). */
int kubernetes_version_compare(const char *a, const char *b);

/* A name of up to 63 characters: a label's value (which may also be empty), or its key after the prefix. */
bool kubernetes_is_name(const char *text);

/* A name with an optional DNS prefix and slash. */
bool kubernetes_is_key(const char *text);

/* What precedes the slash of a key; NULL if it has none. */
const char *kubernetes_key_prefix(const char *key);

/* A taint's effect, from the NO_EXECUTE and so on of the EKS and GKE APIs. */
NEVER_NULL const char *kubernetes_effect(const char *name);
