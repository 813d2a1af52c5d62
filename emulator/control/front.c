#include "control/front.h"

static const struct service *select_service(UNUSED struct emulator *emulator,
                                            UNUSED const struct request *request)
{
    return NULL;
}

const struct front control_front = {(const struct service *const[]){NULL}, select_service};
