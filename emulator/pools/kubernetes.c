#include "pools/kubernetes.h"

#include <string.h>

#include "base/regex.h"
#include "base/text.h"

static int captured_number(const char *text, const char *pattern)
{
    long long number = -1;

    text_to_int(regex_capture(text, pattern), &number);
    return (int)number;
}

int kubernetes_minor(const char *version)
{
    return captured_number(version, "^1\\.(0|[1-9]\\d{0,3})(?:\\.\\d{1,4}(?:-[-.\\w]+)?)?$");
}

int kubernetes_patch(const char *version)
{
    return captured_number(version, "^1\\.\\d+\\.(\\d{1,4})(?:-|$)");
}

int kubernetes_version_compare(const char *a, const char *b)
{
    return strverscmp(a != NULL ? a : "", b != NULL ? b : "");
}

bool kubernetes_is_name(const char *text)
{
    return regex_matches(text, "^[A-Za-z0-9](?:[-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$");
}

const char *kubernetes_key_prefix(const char *key)
{
    return text_contains(key, "/") ? text_head(key, '/') : NULL;
}

bool kubernetes_is_key(const char *text)
{
    const char *prefix = kubernetes_key_prefix(text);

    if (prefix == NULL)
        return kubernetes_is_name(text);
    return strlen(prefix) <= 253 && kubernetes_is_name(text + strlen(prefix) + 1) &&
           regex_matches(prefix, "^[a-z0-9](?:[-a-z0-9]*[a-z0-9])?(?:\\.[a-z0-9](?:[-a-z0-9]*[a-z0-9])?)*$");
}

const char *kubernetes_effect(const char *name)
{
    if (text_equal(name, "NO_EXECUTE"))
        return "NoExecute";
    return text_equal(name, "PREFER_NO_SCHEDULE") ? "PreferNoSchedule" : "NoSchedule";
}
