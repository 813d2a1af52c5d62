#include <limits.h>

#include "base/spans.h"
#include "tests/harness.h"

static const struct {
    long long from, size, step;
    struct span gap;
} gaps[] = {
    {0, 4, 1, {0, 4}},   {0, 5, 1, {11, 20}},  {0, 8, 8, {24, LLONG_MAX}},
    {5, 2, 4, {13, 20}}, {11, 9, 1, {11, 20}}, {11, 10, 1, {22, LLONG_MAX}},
};

START_TEST(a_gap_is_the_first_that_fits_at_its_step)
{
    struct spans taken = {0};

    spans_add(&taken, (struct span){20, 22});
    spans_add(&taken, (struct span){4, 10});
    spans_add(&taken, (struct span){10, 11});
    spans_add(&taken, (struct span){5, 6});

    struct span gap = spans_gap(&taken, gaps[_i].from, gaps[_i].size, gaps[_i].step);
    ck_assert_int_eq(gap.first, gaps[_i].gap.first);
    ck_assert_int_eq(gap.end, gaps[_i].gap.end);
    ck_assert_uint_eq(taken.count, 2);
}
END_TEST

TEST_SUITE(spans)
{
    tcase_add_loop_test(tcase, a_gap_is_the_first_that_fits_at_its_step, 0, COUNT(gaps));
}
