/* The scenarios that are compiled in, from fixtures/scenarios/. */
#include "base/embedded.h"
#include "base/regex.h"
#include "scenario/scenario.h"
#include "scenario/source.h"

#define FOLDER "fixtures/scenarios/"

static struct strings built_in_names(void)
{
    struct strings files = embedded_list(FOLDER);
    struct strings names = {0};

    STRINGS_EACH (file, files)
        strings_add(&names, text_head(file, '.'));
    strings_sort(&names);
    return names;
}

const char *scenario_text(const char *name, const char **fault)
{
    const char *text = embedded_text(text_printf(FOLDER "%s.yaml", name));

    if (text == NULL)
        *fault = text_printf("there is no built-in scenario \"%s\"; did you mean \"%s\"?", text_cut(name, 100),
                             text_or(strings_nearest(built_in_names(), name), ""));
    return text;
}

cJSON *scenario_built_ins(void)
{
    struct strings names = built_in_names();
    cJSON *list = json_new_array();

    STRINGS_EACH (name, names) {
        struct source source = {name};
        const char *text = scenario_text(name, &source.fault);

        if (source_parse(&source, text, text_length(text)) != OK)
            continue;
        json_append(list,
                    json_build("{name: %s, about: %s, source: %s}", name,
                               text_or(json_string(source.document, "about"), regex_capture(text, "^# *([^\\n]*)")),
                               json_string(source.document, "source")));
    }
    return list;
}
