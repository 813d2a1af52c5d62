/* Matching a path against a route's pattern. */
#pragma once

#include "wire/pairs.h"

/*
 * A pattern's segment is one of
 *     text           itself
 *     {name}         any segment
 *     {name}:verb    a segment that ends in ":verb"
 *     {name=a|b}     one of the choices
 *     {name...}      all remaining segments, at least one; only at the end
 * On a match, `*parameters` receives each name with its value.
 */
bool path_matches(const char *pattern, struct strings segments, bool ignore_case, struct pairs *parameters);
