#include "common/io/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

bool journal_open(Journal *journal, const char *path, Error *error)
{
    *journal = (Journal){0};
    int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    int failure = descriptor < 0 ? errno : posix_fallocate(descriptor, 0, sizeof(JournalHead));
    void *head = failure ? MAP_FAILED
                         : mmap(NULL, sizeof(JournalHead), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (head == MAP_FAILED) {
        error_set(error, ERROR_SYSTEM, "%s: %s", path, strerror(failure ? failure : errno));
        if (descriptor >= 0)
            close(descriptor);
        return false;
    }
    lseek(descriptor, sizeof(JournalHead), SEEK_SET);
    *journal = (Journal){head, fdopen(descriptor, "r+")};
    return true;
}

void journal_close(Journal *journal)
{
    if (!journal->head)
        return;
    fclose(journal->changes);
    munmap(journal->head, sizeof *journal->head);
    *journal = (Journal){0};
}

void journal_change(Journal *journal, const JournalChange *change)
{
    if (journal->head)
        fwrite(change, sizeof *change, 1, journal->changes);
}

void journal_finish(Journal *journal)
{
    if (journal->head)
        journal->head->finished = fflush(journal->changes) == 0 && !ferror(journal->changes);
}

bool journal_read(Journal *journal, JournalChange *change)
{
    return fread(change, sizeof *change, 1, journal->changes) == 1;
}
