#include "common/config/key_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sodium.h>
#include <string.h>
#include <unistd.h>

bool key_file_read(const char *path, uint8_t key[KEY_SIZE], Error *error)
{
    char text[4 * KEY_SIZE];
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    ssize_t size = file < 0 ? -1 : read(file, text, sizeof text);
    int cause = errno;
    if (file >= 0)
        close(file);
    if (size < 0)
        return error_set(error, ERROR_INPUT, "cannot read the key %s: %s%s", path, strerror(cause),
                         cause == ENOENT ? "; copy it from another host, or make one with 'oddout keygen'"
                                         : "");
    size_t length = 0;
    bool valid = sodium_hex2bin(key, KEY_SIZE, text, (size_t)size, " \t\r\n", &length, NULL) == 0 &&
                 length == KEY_SIZE && !sodium_is_zero(key, KEY_SIZE);
    sodium_memzero(text, sizeof text);
    return valid || error_set(error, ERROR_INPUT,
                              "%s is not a key: expected the %d random hexadecimal digits that 'oddout "
                              "keygen' writes",
                              path, 2 * KEY_SIZE);
}

static bool write_random_key(int file)
{
    uint8_t key[KEY_SIZE];
    char text[2 * KEY_SIZE + 1];
    randombytes_buf(key, sizeof key);
    sodium_bin2hex(text, sizeof text, key, sizeof key);
    text[sizeof text - 1] = '\n';
    errno = ENOSPC; /* a short write sets none */
    bool written = write(file, text, sizeof text) == sizeof text && fsync(file) == 0;
    sodium_memzero(key, sizeof key);
    sodium_memzero(text, sizeof text);
    return written;
}

bool key_file_create(const char *path, Error *error)
{
    if (sodium_init() < 0)
        return error_set(error, ERROR_SYSTEM, "libsodium cannot start");
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0 && errno == EEXIST)
        return error_set(error, ERROR_INPUT, "%s exists, and a key is never overwritten", path);
    if (file < 0)
        return error_set(error, errno == ENOENT ? ERROR_INPUT : ERROR_SYSTEM, "%s: %s", path,
                         strerror(errno));
    bool written = write_random_key(file) || error_set(error, ERROR_SYSTEM, "%s: %s", path, strerror(errno));
    close(file);
    if (!written)
        unlink(path);
    return written;
}
