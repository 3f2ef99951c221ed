// EXPECT: deadlock
// NEEDS: operations
// ABOUT: A rename locks its source folder and then its target. It takes two files in different
// folders, each moved to the other's folder at once.
#include <conzz.h>
#include <pthread.h>
#include <stdlib.h>

enum { FOLDERS = 4 };
static struct folder {
    pthread_mutex_t lock;
    long files;
} * folders;

CONZZ_SET_UP {
    folders = calloc(FOLDERS, sizeof *folders);
    for (int i = 0; i < FOLDERS; i++)
        pthread_mutex_init(&folders[i].lock, NULL);
}

CONZZ_TEAR_DOWN { free(folders); }

CONZZ_OPERATION(create) {
    struct folder *folder = &folders[conzz_choose(0, FOLDERS - 1)];
    pthread_mutex_lock(&folder->lock);
    long files = ++folder->files;
    pthread_mutex_unlock(&folder->lock);
    return files;
}

CONZZ_OPERATION(move) {
    struct folder *from = &folders[conzz_choose(0, FOLDERS - 1)];
    struct folder *to = &folders[conzz_choose(0, FOLDERS - 1)];
    if (from == to)
        return 0;
#ifdef FIXED
    pthread_mutex_lock(from < to ? &from->lock : &to->lock);
    pthread_mutex_lock(from < to ? &to->lock : &from->lock);
    int has_file = from->files > 0;
    if (has_file)
        from->files--, to->files++;
    pthread_mutex_unlock(&to->lock);
#else
    pthread_mutex_lock(&from->lock);
    int has_file = from->files > 0;
    if (has_file) {
        pthread_mutex_lock(&to->lock);
        from->files--, to->files++;
        pthread_mutex_unlock(&to->lock);
    }
#endif
    pthread_mutex_unlock(&from->lock);
    return has_file;
}
