/* A test case is red exactly when it makes the run fail. Whatever else did not pass is skipped, with the reason. */
#include "conformance/grader/report.h"

#include "base/text.h"
#include "conformance/grader/markup.h"

/* The element inside the test case, or NULL for a pass. */
static const char *outcome(const cJSON *report, const cJSON *result)
{
    if (report_counts_against(report, result))
        return text_among(json_string(result, "verdict"), "crash|blocked") ? "error" : "failure";
    return json_is(result, "verdict", "pass") ? NULL : "skipped";
}

static const char *count(const cJSON *report, const cJSON *results, const char *element)
{
    int found = 0;

    JSON_EACH (result, results)
        found += text_equal(outcome(report, result), element);
    return text_int(found);
}

static void add_case(struct buffer *out, const cJSON *report, const cJSON *result)
{
    const char *element = outcome(report, result);
    double seconds = 0;

    JSON_EACH (step, json_get(result, "steps"))
        seconds += json_number(step, "seconds", 0);
    markup_add(out, "    <testcase classname=\"%s.%s\" name=\"%s\" time=\"%s\">", json_string(result, "cloud"),
               json_string(result, "level"), json_string(result, "id"), text_printf("%.3f", seconds));
    if (element != NULL)
        markup_add(out, "\n      <%s message=\"%s: %s\">%s</%s>\n    ", element, json_string(result, "verdict"),
                   json_string(result, "reason"), result_details(result), element);
    buffer_add(out, "</testcase>\n");
}

const char *report_junit(const cJSON *report)
{
    struct buffer out = {0};

    buffer_add(&out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"drypool conform client\">\n");
    JSON_EACH (column, report_columns(report)) {
        const cJSON *results = json_get(column, "results");

        markup_add(&out, "  <testsuite name=\"%s on %s\" tests=\"%s\" failures=\"%s\" errors=\"%s\" skipped=\"%s\">\n",
                   json_string(column, "client"), json_string(column, "cloud"), text_int(json_count(results)),
                   count(report, results, "failure"), count(report, results, "error"),
                   count(report, results, "skipped"));
        JSON_EACH (result, results)
            add_case(&out, report, result);
        buffer_add(&out, "  </testsuite>\n");
    }
    buffer_add(&out, "</testsuites>\n");
    return buffer_text(&out);
}
