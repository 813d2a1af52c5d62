#include "net/upload.h"

#include <stdlib.h>
#include <string.h>

#include "base/heap.h"

/* Free of charge, so that clients that stall with the whole budget do not shut out ordinary requests. */
enum {
    SMALL_BODY = 64 * 1024
};

static size_t charge_for(size_t room)
{
    return room > SMALL_BODY ? room : 0;
}

enum upload_outcome upload_add(struct upload *upload, const char *bytes, size_t size)
{
    size_t wanted = upload->size + size;

    if (wanted > upload->limit)
        return UPLOAD_PAST_LIMIT;
    if (upload->bytes == NULL || wanted > upload->room) {
        size_t room = upload->size == 0 ? wanted : (size_t)least(2 * (long long)wanted, (long long)upload->limit);
        size_t spent = *upload->spent - charge_for(upload->room) + charge_for(room);

        if (spent > UPLOAD_BUDGET)
            return UPLOAD_PAST_BUDGET;
        *upload->spent = spent;
        upload->bytes = heap_resize(upload->bytes, room + 1);
        upload->room = room;
    }
    memcpy(upload->bytes + upload->size, bytes, size);
    upload->size = wanted;
    upload->bytes[wanted] = '\0';
    return UPLOAD_KEPT;
}

void upload_release(struct upload *upload)
{
    *upload->spent -= charge_for(upload->room);
    free(upload->bytes);
    *upload = (struct upload){upload->limit, upload->spent};
}
