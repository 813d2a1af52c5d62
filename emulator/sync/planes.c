#include "sync/planes.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/regex.h"
#include "kube/front.h"
#include "net/listener.h"
#include "net/relay.h"
#include "pools/cluster.h"
#include "serve/rules.h"
#include "sync/keeper.h"

#define ID_FORM "^[0-9a-f]{32}$"

enum {
    MOST_PLANES = 4,
    RETRY_MILLISECONDS = 100,
};

/* All zeros is a free place. */
struct plane {
    struct arena arena;
    struct keeper_plan plan;
    pid_t keeper; /* 0 once it has ended. */
    int news;
    struct buffer heard;
};

static struct {
    struct emulator *emulator;
    const char *folder;
    const char *url;
    struct strings programs;
    struct plane items[MOST_PLANES];

    /* Both stay out of the journal: the keepers poll, and a relayed answer is not known in time. */
    struct service relayed;
    struct service embedded;
} planes;

static const char *id_document(const struct cluster *cluster)
{
    return text_printf("%s/_plane/", cluster->id);
}

/* NULL if it has had no plane. */
static const char *id_of(const struct cluster *cluster)
{
    return json_string(
        json_parse_own(store_get(planes.emulator->store, cluster->tenant, CLUSTER_OBJECT_KIND, id_document(cluster))),
        "id");
}

static void stop(struct plane *plane)
{
    if (plane->keeper > 0) {
        keeper_stop(plane->keeper);
        close(plane->news);
    }
    plane->keeper = 0;
}

static void discard(struct plane *plane)
{
    stop(plane);
    arena_release(&plane->arena);
    *plane = (struct plane){0};
}

/* Frees the places and folders of planes whose clusters have gone. */
static void sweep(void)
{
    struct strings ids = {0};

    for (const struct cluster *cluster = clusters_list(planes.emulator, NULL); cluster != NULL; cluster = cluster->next)
        strings_add(&ids, id_of(cluster));
    if (!text_blank(store_fault(planes.emulator->store)))
        return;
    for (size_t i = 0; i < MOST_PLANES; i++) {
        if (!strings_has(ids, planes.items[i].plan.id))
            discard(&planes.items[i]);
    }

    DIR *folders = opendir(planes.folder);
    if (folders == NULL)
        return;
    for (const struct dirent *entry; (entry = readdir(folders)) != NULL;) {
        if (regex_matches(entry->d_name, ID_FORM) && !strings_has(ids, entry->d_name))
            file_remove_tree(text_printf("%s/%s", planes.folder, entry->d_name));
    }
    closedir(folders);
}

/* With NULL, a free place. */
static struct plane *find(const char *id)
{
    for (size_t i = 0; i < MOST_PLANES; i++) {
        if (text_equal(planes.items[i].plan.id, id))
            return &planes.items[i];
    }
    return NULL;
}

static void start(struct plane *plane, const struct cluster *cluster, const char *id)
{
    struct arena *outer = arena_enter(&plane->arena);
    struct listener spare = {.fd = -1};
    int news[2] = {-1, -1};
    bool prepared = listener_open("127.0.0.1:0", &spare) == OK && pipe2(news, O_CLOEXEC | O_NONBLOCK) == 0;

    plane->plan = (struct keeper_plan){
        .id = text_copy(id),
        .folder = text_printf("%s/%s", planes.folder, id),
        .programs = planes.programs,
        .port = spare.port,
        .url = text_printf("https://127.0.0.1:%d", spare.port),
        .token = random_secret(),
        .cluster_name = text_copy(cluster->name),
        .endpoint = text_copy(cluster->endpoint),
        .drypool_url = planes.url,
    };
    plane->news = news[0];
    plane->keeper = prepared ? (pid_t)most(keeper_start(&plane->plan, news[1]), 0) : 0;
    if (plane->keeper == 0) {
        buffer_add(&plane->heard, strerror(errno));
        close(news[0]);
    }
    close(spare.fd);
    close(news[1]);
    arena_enter(outer);
}

static void listen_to(struct plane *plane)
{
    struct arena *outer = arena_enter(&plane->arena);
    char bytes[1024];
    ssize_t size = -1;

    while (plane->keeper > 0 && (size = read(plane->news, bytes, sizeof(bytes))) > 0)
        buffer_add_bytes(&plane->heard, bytes, (size_t)size);
    if (size == 0)
        stop(plane);
    arena_enter(outer);
}

static enum result pass_to(struct call *call, struct plane *plane)
{
    listen_to(plane);

    const char *heard = buffer_text(&plane->heard);
    const char *since_ready = text_after(heard, KEEPER_READY);
    if (plane->keeper == 0) {
        call->service = &kube_service;
        return reject(call, "kube.plane.stopped",
                      text_or(since_ready != NULL ? since_ready : heard, "its keeper was killed"));
    }
    if (since_ready != NULL) {
        struct upstream upstream = {plane->plan.url, text_printf("%s/" KEEPER_AUTHORITY_FILE, plane->plan.folder),
                                    plane->plan.token};

        call->response.stream = relay_open(call->request, upstream);
    } else {
        call->response.delay = RETRY_MILLISECONDS;
        call->response.again = true;
    }
    return OK;
}

static enum result pass_on(struct call *call)
{
    const struct cluster *cluster = cluster_at_endpoint(call->emulator, call->request->host);

    /* A keeper gets here only if its plane is no longer the cluster's. */
    if (cluster == NULL || call_header(call, PLANE_HEADER) != NULL)
        return reject(call, "kube.resource.unknown");

    /* The id names a folder, and may have come from a snapshot. */
    const char *id = id_of(cluster);
    if (!regex_matches(id, ID_FORM)) {
        id = random_secret();
        document_put(call, CLUSTER_OBJECT_KIND, id_document(cluster), json_build("{id: %s}", id));
    }
    if (find(id) == NULL) {
        sweep();
        if (find(NULL) == NULL) {
            call->service = &kube_service;
            return reject(call, "kube.plane.too-many", text_int(MOST_PLANES));
        }
        start(find(NULL), cluster, id);
    }
    return pass_to(call, find(id));
}

static const struct route routes[] = {
    {"relayProbe", "GET", "/{probe=version|healthz|livez|readyz}", pass_on, ROUTE_PUBLIC},
    {"relayGet", "GET", "/{path...}", pass_on},
    {"relayPost", "POST", "/{path...}", pass_on},
    {"relayPut", "PUT", "/{path...}", pass_on},
    {"relayPatch", "PATCH", "/{path...}", pass_on},
    {"relayDelete", "DELETE", "/{path...}", pass_on},
    {0},
};

static const struct route *const route_tables[] = {routes, NULL};

static enum result leave_body(struct call *call)
{
    call->body = json_new_object();
    return OK;
}

static const struct service *select_service(struct emulator *emulator, const struct request *request)
{
    if (!request->from_network || kube_front.select(emulator, request) == NULL)
        return NULL;

    const char *keeper = request_header(request, PLANE_HEADER);
    bool is_keeper = keeper != NULL && text_equal(keeper, id_of(cluster_at_endpoint(emulator, request->host)));
    return is_keeper ? &planes.embedded : &planes.relayed;
}

static void add_front(struct emulator *emulator)
{
    static const struct service *const no_services[] = {NULL};
    static const struct front front = {no_services, select_service};
    size_t count = 0;

    while (emulator->parts.fronts[count] != NULL)
        count++;

    const struct front **fronts = arena_array(count + 2, sizeof(*fronts));
    fronts[0] = &front;
    memcpy(fronts + 1, emulator->parts.fronts, count * sizeof(*fronts));
    emulator->parts.fronts = fronts;
}

enum result planes_open(struct emulator *emulator, const char *state_folder, const char *url)
{
    TRY(keeper_find_programs(&planes.programs));
    planes.emulator = emulator;
    planes.folder = text_printf("%s/planes", state_folder);
    planes.url = url;
    planes.embedded = kube_service;
    planes.embedded.unlisted = true;
    planes.relayed = planes.embedded;
    planes.relayed.routes = route_tables;
    planes.relayed.decode = leave_body;
    add_front(emulator);
    return OK;
}

void planes_close(void)
{
    if (planes.emulator == NULL)
        return;
    for (size_t i = 0; i < MOST_PLANES; i++)
        discard(&planes.items[i]);
    sweep();
    memset(&planes, 0, sizeof(planes));
}
