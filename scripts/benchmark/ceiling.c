/* The least that a request can cost: libmicrohttpd gives one constant answer on the port that is named. */
#include <arpa/inet.h>
#include <err.h>
#include <microhttpd.h>
#include <stdlib.h>
#include <string.h>

/* Its signature is libmicrohttpd's. NOLINTBEGIN(misc-unused-parameters) */
static enum MHD_Result answer(void *response, struct MHD_Connection *connection, const char *url, const char *method,
                              const char *version, const char *upload, size_t *upload_size, void **state)
/* NOLINTEND(misc-unused-parameters) */
{
    /* An answer on the first call would close the connection. */
    if (*state == NULL) {
        *state = response;
        return MHD_YES;
    }
    return MHD_queue_response(connection, MHD_HTTP_OK, response);
}

int main(int argc, char **argv)
{
    static char body[1024]; /* About the size of a node group. */

    if (argc != 2)
        errx(2, "usage: ceiling PORT");
    memset(body, ' ', sizeof(body));

    struct sockaddr_in address = {AF_INET, htons((uint16_t)strtol(argv[1], NULL, 10)), {htonl(INADDR_LOOPBACK)}};
    struct MHD_Response *response = MHD_create_response_from_buffer(sizeof(body), body, MHD_RESPMEM_PERSISTENT);
    struct MHD_Daemon *daemon = MHD_start_daemon(MHD_USE_EPOLL, 0, NULL, NULL, answer, response, MHD_OPTION_SOCK_ADDR,
                                                 &address, MHD_OPTION_END);
    while (daemon != NULL && MHD_run_wait(daemon, -1) == MHD_YES)
        continue;
    errx(1, "cannot serve on port %s", argv[1]);
}
