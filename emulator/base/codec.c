#include "base/codec.h"

#include <ctype.h>
#include <gnutls/gnutls.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "base/buffer.h"
#include "base/log.h"
#include "base/text.h"

static char *take_datum(gnutls_datum_t datum)
{
    char *copy = text_slice((const char *)datum.data, datum.size);

    gnutls_free(datum.data);
    return copy;
}

char *base64_encode_bytes(const char *bytes, size_t size)
{
    gnutls_datum_t plain = {(unsigned char *)bytes, (unsigned)size};
    gnutls_datum_t coded;

    if (plain.size == 0)
        return text_slice("", 0);
    if (gnutls_base64_encode2(&plain, &coded) < 0)
        log_fatal("out of memory");
    return take_datum(coded);
}

char *base64_encode(const char *text)
{
    return base64_encode_bytes(text, text_length(text));
}

char *base64url_encode(const char *text)
{
    char *coded = base64_encode(text);

    for (char *at = coded; *at != '\0'; at++) {
        if (*at == '+' || *at == '/')
            *at = *at == '+' ? '-' : '_';
    }
    coded[strcspn(coded, "=")] = '\0';
    return coded;
}

char *base64_decode(const char *text, size_t *size)
{
    struct buffer standard = {0};
    gnutls_datum_t plain = {0};

    if (text == NULL)
        return NULL;
    for (; *text != '\0'; text++) {
        if (*text == '-' || *text == '_')
            buffer_add_char(&standard, *text == '-' ? '+' : '/');
        else if (!isspace((unsigned char)*text))
            buffer_add_char(&standard, *text);
    }
    while (standard.size % 4 != 0)
        buffer_add_char(&standard, '=');

    gnutls_datum_t coded = {(unsigned char *)standard.data, (unsigned)standard.size};
    if (coded.size > 0 && gnutls_base64_decode2(&coded, &plain) < 0)
        return NULL;
    if (size != NULL)
        *size = plain.size;
    return take_datum(plain);
}

char *percent_encode(const char *text)
{
    struct buffer out = {0};

    buffer_add(&out, "");
    for (; text != NULL && *text != '\0'; text++) {
        if (isalnum((unsigned char)*text) || strchr("-._~", *text) != NULL)
            buffer_add_char(&out, *text);
        else
            buffer_printf(&out, "%%%02X", (unsigned char)*text);
    }
    return out.data;
}

char *percent_decode(const char *text, bool plus_is_space)
{
    char *plain = arena_alloc(text_length(text) + 1);
    size_t size = 0;

    for (; text != NULL && *text != '\0'; text++) {
        if (*text == '%' && isxdigit((unsigned char)text[1]) && isxdigit((unsigned char)text[2])) {
            plain[size++] = (char)strtol((char[]){text[1], text[2], '\0'}, NULL, 16);
            text += 2;
        } else {
            plain[size++] = (char)(plus_is_space && *text == '+' ? ' ' : *text);
        }
    }
    return text_is_utf8(plain, size) ? plain : NULL;
}
