#include "cli/operate/http_client.h"

#include <ctype.h>
#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/base/memory.h"
#include "common/config/scalar.h"

enum {
    PATIENCE_S = 10,
    MAX_ANSWER_BYTES = 256 << 20,
};

static int fail_with_errno(Error *error)
{
    error_set(error, ERROR_SYSTEM, "%s",
              errno == EAGAIN || errno == EINPROGRESS ? "no answer in time" : strerror(errno));
    return -1;
}

static int connect_to_one(const struct addrinfo *address, Error *error)
{
    int connection = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (connection < 0)
        return fail_with_errno(error);
    struct timeval patience = {.tv_sec = PATIENCE_S};
    setsockopt(connection, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    if (connect(connection, address->ai_addr, address->ai_addrlen) == 0)
        return connection;
    fail_with_errno(error);
    close(connection);
    return -1;
}

/* Negative on failure. */
static int connect_to(const HostPort *address, Error *error)
{
    char port[8];
    snprintf(port, sizeof port, "%u", address->port);
    struct addrinfo *found;
    int status = getaddrinfo(address->host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (status != 0) {
        error_set(error, ERROR_SYSTEM, "%s", gai_strerror(status));
        return -1;
    }
    int connection = -1;
    for (const struct addrinfo *next = found; next && connection < 0; next = next->ai_next)
        connection = connect_to_one(next, error);
    freeaddrinfo(found);
    return connection;
}

/* NULL on failure. */
static char *read_to_end(int connection, Error *error)
{
    size_t size = 0, capacity = 1 << 16;
    char *text = memory_new(capacity, 1);
    ssize_t got;
    while ((got = read(connection, text + size, capacity - size - 1)) > 0 && size < MAX_ANSWER_BYTES) {
        size += (size_t)got;
        if (size + 1 == capacity)
            text = memory_resize(text, capacity *= 2, 1);
    }
    text[size] = '\0';
    if (got == 0)
        return text;
    errno = got > 0 ? EFBIG : errno;
    fail_with_errno(error);
    free(text);
    return NULL;
}

static bool take_apart(char *text, HttpAnswer *answer, Error *error)
{
    const char *body = strstr(text, "\r\n\r\n"), *length = strcasestr(text, "\r\nContent-Length:");
    if (!body ||
        (length && length < body && strtoull(strchr(length, ':') + 1, NULL, 10) > strlen(body + 4))) {
        free(text);
        return error_set(error, ERROR_SYSTEM, "the answer was cut short");
    }
    answer->status = strncmp(text, "HTTP/", 5) == 0 ? (int)strtol(text + strcspn(text, " "), NULL, 10) : 0;
    answer->body = memmove(text, body + 4, strlen(body + 4) + 1);
    return true;
}

bool http_ask(const HostPort *address, const char *method, const char *target, const char *token,
              HttpAnswer *answer, Error *error)
{
    int connection = connect_to(address, error);
    if (connection < 0)
        return false;
    char *request = memory_format(
        "%s %s HTTP/1.0\r\nHost: %s\r\n%s%s%s\r\n", method, target, scalar_format_host_port(address).text,
        token ? "Authorization: Bearer " : "", token ? token : "", token ? "\r\n" : "");
    char *text = NULL;
    if (send(connection, request, strlen(request), MSG_NOSIGNAL) < 0)
        fail_with_errno(error);
    else
        text = read_to_end(connection, error);
    free(request);
    close(connection);
    return text && take_apart(text, answer, error);
}

char *http_escape(const char *text)
{
    char *escaped = memory_new(3 * strlen(text) + 1, 1), *end = escaped;
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        end += sprintf(end, *at < 128 && isalnum(*at) ? "%c" : "%%%02X", *at);
    return escaped;
}
