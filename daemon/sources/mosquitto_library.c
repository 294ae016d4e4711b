#include "daemon/sources/mosquitto_library.h"

#include <dlfcn.h>
#include <string.h>

static bool find(void *handle, const char *name, void *function)
{
    void *address = dlsym(handle, name);
    memcpy(function, &address, sizeof address);
    return address != NULL;
}

#define FIND(name) &&find(handle, "mosquitto_" #name, &library.name)

const MosquittoLibrary *mosquitto_library(Error *error)
{
    static MosquittoLibrary library;
    static bool loaded;
    if (loaded)
        return &library;
    void *handle = dlopen("libmosquitto.so.1", RTLD_NOW);
    loaded = handle MOSQUITTO_FUNCTIONS(FIND);
    if (!loaded) {
        error_set(error, ERROR_SYSTEM, "an MQTT source needs the package libmosquitto1: %s", dlerror());
        return NULL;
    }
    library.lib_init();
    return &library;
}
