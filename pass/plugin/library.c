#include "pass/plugin/library.h"

#include "common/format/stand_ins.h"

#include <glib.h>
#include <grp.h>
#include <mntent.h>
#include <netdb.h>
#include <pwd.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <sys/sysinfo.h>
#include <sys/time.h>
#include <sys/times.h>
#include <sys/utsname.h>
#include <termios.h>
#include <time.h>

#define READS(pointer, extent, a, b)                                                               \
    { false, pointer, extent, a, b }
#define WRITES(pointer, extent, a, b)                                                              \
    { true, pointer, extent, a, b }
#define READS_STRING(pointer) READS(pointer, STRING, pointer, NO)
#define READS_FORMAT(pointer) READS(pointer, FORMAT, NO, NO)
#define READS_A(pointer, type) READS(pointer, OBJECT, sizeof(type), NO)
#define WRITES_A(pointer, type) WRITES(pointer, OBJECT, sizeof(type), NO)
#define FILLS(pointer, type) WRITES(pointer, FILLED, sizeof(type), NO)
#define RETURNS_STATIC(type) WRITES(NO, POINTED_TO, sizeof(type), NO)
#define RETURNS_TEXT WRITES(NO, LINE, NO, NO)
#define READS_STATE(id) READS(NO, STATE, STATE_OF_##id, NO)
#define WRITES_STATE(id) WRITES(NO, STATE, STATE_OF_##id, NO)
// A FILE or a DIR has a lock, so only its closing races with a use.
#define USES(pointer) READS(pointer, OBJECT, 1, NO)
#define CLOSES(pointer) WRITES(pointer, OBJECT, 1, NO)
#define CHANGES_STREAM(pointer) WRITES(pointer, STREAM, 1, NO)
// Its pointer and its length.
#define READS_CXX_STRING(pointer) READS(pointer, FIXED, 16, NO)
#define WRITES_CXX_STRING(pointer) WRITES(pointer, FIXED, 16, NO)
#define STRING_MEMBER(name) "_ZNSt7__cxx1112basic_stringI?St11char_traitsI?ESaI?EE" name " "
#define CONST_STRING_MEMBER(name) "_ZNKSt7__cxx1112basic_stringI?St11char_traitsI?ESaI?EE" name " "
#define MEMORY(names, ...)                                                                         \
    {                                                                                              \
        names, false, { __VA_ARGS__ }                                                              \
    }
#define INPUT_OUTPUT(names, ...)                                                                   \
    {                                                                                              \
        names, true, { __VA_ARGS__ }                                                               \
    }

#define DECLARED_NAMES(access, size)                                                               \
    "__tsan_" access #size " __tsan_" access #size "_pc __tsan_unaligned_" access #size " "
#define DECLARED(size, other_reads, other_writes)                                                  \
    MEMORY(DECLARED_NAMES("read", size) other_reads, READS(0, FIXED, size, NO)),                   \
        MEMORY(DECLARED_NAMES("write", size) other_writes, WRITES(0, FIXED, size, NO))

// Output is announced in full before the call: afterwards its reader may already own the buffer.
static const struct library_function library[] = {
    MEMORY("memcpy memmove mempcpy __memcpy_chk __memmove_chk __mempcpy_chk",
           READS(1, BYTES, 2, NO), WRITES(0, BYTES, 2, NO)),
    MEMORY("bcopy", READS(0, BYTES, 2, NO), WRITES(1, BYTES, 2, NO)),
    MEMORY("memset __memset_chk", WRITES(0, BYTES, 2, NO)),
    MEMORY("bzero explicit_bzero __explicit_bzero_chk", WRITES(0, BYTES, 1, NO)),
    MEMORY("memcmp bcmp", READS(0, BYTES, 2, NO), READS(1, BYTES, 2, NO)),
    MEMORY("memchr", READS(0, UP_TO_RESULT, 2, NO)),
    MEMORY("strchr strchrnul index rawmemchr", READS(0, UP_TO_RESULT, NO, NO)),
    MEMORY("strlen strrchr rindex strdup __strdup", READS_STRING(0)),
    MEMORY("strnlen strndup __strndup", READS(0, STRING, 0, 1)),
    MEMORY("strspn strcspn", READS_STRING(1), READS(0, SPANNED, NO, NO)),
    MEMORY("strstr strcasestr strpbrk", READS_STRING(1), READS(0, UP_TO_RESULT, NO, NO)),
    MEMORY("strcpy stpcpy __strcpy_chk __stpcpy_chk", READS_STRING(1), WRITES(0, STRING, 1, NO)),
    MEMORY("strncpy stpncpy __strncpy_chk __stpncpy_chk", READS(1, STRING, 1, 2),
           WRITES(0, BYTES, 2, NO)),
    MEMORY("strcat __strcat_chk", READS_STRING(0), READS_STRING(1), WRITES(0, APPENDED, 1, NO)),
    MEMORY("strncat __strncat_chk", READS_STRING(0), READS(1, STRING, 1, 2),
           WRITES(0, APPENDED, 1, 2)),
    MEMORY("strcmp strcasecmp strcoll", READS(0, COMPARED, 1, NO), READS(1, COMPARED, 0, NO)),
    MEMORY("strncmp strncasecmp", READS(0, COMPARED, 1, 2), READS(1, COMPARED, 0, 2)),
    MEMORY("sprintf", READS_FORMAT(1), WRITES(0, PRINTED, NO, NO)),
    MEMORY("snprintf", READS_FORMAT(2), WRITES(0, PRINTED, 1, NO)),
    MEMORY("__sprintf_chk", READS_FORMAT(3), WRITES(0, PRINTED, NO, NO)),
    MEMORY("__snprintf_chk", READS_FORMAT(4), WRITES(0, PRINTED, 1, NO)),
    MEMORY("vsprintf __vsprintf_chk", WRITES(0, PRINTED, NO, NO)),
    MEMORY("vsnprintf __vsnprintf_chk", WRITES(0, PRINTED, 1, NO)),
    MEMORY("asprintf", READS_FORMAT(1)),
    INPUT_OUTPUT("strftime", READS_STRING(2), READS_A(3, struct tm), WRITES(0, RETURNED, 1, NO)),
    INPUT_OUTPUT("printf", READS_FORMAT(0), WRITES_STATE(STDOUT)),
    INPUT_OUTPUT("__printf_chk", READS_FORMAT(1), WRITES_STATE(STDOUT)),
    INPUT_OUTPUT("puts", READS_STRING(0), WRITES_STATE(STDOUT)),
    INPUT_OUTPUT("putchar vprintf", WRITES_STATE(STDOUT)),
    INPUT_OUTPUT("syslog", READS_FORMAT(1), WRITES_STATE(SYSLOG)),
    INPUT_OUTPUT("__syslog_chk", READS_FORMAT(2), WRITES_STATE(SYSLOG)),
    INPUT_OUTPUT("dprintf", READS_FORMAT(1)),
    INPUT_OUTPUT("fprintf", USES(0), READS_FORMAT(1)),
    INPUT_OUTPUT("__dprintf_chk", READS_FORMAT(2)),
    INPUT_OUTPUT("__fprintf_chk", USES(0), READS_FORMAT(2)),
    INPUT_OUTPUT("perror open open64 creat fopen fopen64 opendir unlink remove rmdir mkdir "
                 "access chdir chmod truncate system popen",
                 READS_STRING(0)),
    INPUT_OUTPUT("openat openat64 unlinkat mkdirat faccessat", READS_STRING(1)),
    INPUT_OUTPUT("rename link symlink", READS_STRING(0), READS_STRING(1)),
    INPUT_OUTPUT("fputs fputs_unlocked", USES(1), READS_STRING(0)),
    INPUT_OUTPUT("write pwrite pwrite64 send sendto", READS(1, BYTES, 2, NO)),
    INPUT_OUTPUT("fwrite fwrite_unlocked", USES(3), READS(0, BYTES, 1, 2)),
    INPUT_OUTPUT("read pread pread64 recv recvfrom readlink __read_chk __pread_chk __pread64_chk "
                 "__recv_chk __recvfrom_chk",
                 WRITES(1, RETURNED, 2, NO)),
    INPUT_OUTPUT("getrandom", WRITES(0, RETURNED, 1, NO)),
    INPUT_OUTPUT("fread fread_unlocked", USES(3), WRITES(0, RETURNED, 2, 1)),
    INPUT_OUTPUT("__fread_chk __fread_unlocked_chk", USES(4), WRITES(0, RETURNED, 3, 2)),
    INPUT_OUTPUT("fgets fgets_unlocked", USES(2), RETURNS_TEXT),
    INPUT_OUTPUT("__fgets_chk __fgets_unlocked_chk", USES(3), RETURNS_TEXT),
    INPUT_OUTPUT("getcwd __getcwd_chk", RETURNS_TEXT),
    INPUT_OUTPUT("realpath __realpath_chk", READS_STRING(0), RETURNS_TEXT),

    // Streams.
    INPUT_OUTPUT("vfprintf __vfprintf_chk fflush fflush_unlocked fgetc getc fgetc_unlocked "
                 "getc_unlocked fseek fseeko fseeko64 ftell ftello ftello64 rewind feof ferror "
                 "clearerr fileno setvbuf setbuf readdir readdir64 rewinddir seekdir telldir dirfd",
                 USES(0)),
    INPUT_OUTPUT("fputc putc fputc_unlocked putc_unlocked ungetc", USES(1)),
    INPUT_OUTPUT("getline", USES(2), WRITES_A(0, char *), WRITES_A(1, size_t)),
    INPUT_OUTPUT("getdelim __getdelim", USES(3), WRITES_A(0, char *), WRITES_A(1, size_t)),
    INPUT_OUTPUT("fclose pclose closedir", CLOSES(0)),
    INPUT_OUTPUT("scanf __isoc99_scanf __isoc23_scanf", WRITES(0, SCANNED, NO, NO)),
    INPUT_OUTPUT("fscanf __isoc99_fscanf __isoc23_fscanf", USES(0), WRITES(1, SCANNED, NO, NO)),
    MEMORY("sscanf __isoc99_sscanf __isoc23_sscanf", READS_STRING(0), WRITES(1, SCANNED, NO, NO)),

    // Conversions.
    MEMORY("strtol strtoll strtoul strtoull strtoimax strtoumax strtod strtof strtold "
           "__isoc23_strtol __isoc23_strtoll __isoc23_strtoul __isoc23_strtoull",
           USES(0), WRITES_A(1, char *)),
    MEMORY("atoi atol atoll atof", USES(0)),
    MEMORY("memmem", READS(2, BYTES, 3, NO)),
    MEMORY("strxfrm", READS_STRING(1), WRITES(0, PRINTED, 2, NO)),
    MEMORY("strtok_r __strtok_r", READS_STRING(1), WRITES_A(2, char *)),
    MEMORY("strsep", READS_STRING(1), WRITES_A(0, char *)),
    MEMORY("frexp frexpf frexpl lgamma_r lgammaf_r", WRITES_A(1, int)),
    MEMORY("remquo remquof remquol", WRITES_A(2, int)),
    MEMORY("modf", WRITES_A(1, double)),
    MEMORY("modff", WRITES_A(1, float)),
    MEMORY("sincos", WRITES_A(1, double), WRITES_A(2, double)),
    MEMORY("sincosf", WRITES_A(1, float), WRITES_A(2, float)),
    MEMORY("rand_r", WRITES_A(0, unsigned)),
    MEMORY("erand48 nrand48 jrand48", WRITES_A(0, short[3])),
    MEMORY("random_r", WRITES_A(0, struct random_data), WRITES_A(1, int32_t)),
    MEMORY("drand48_r lrand48_r mrand48_r", WRITES_A(0, struct drand48_data), WRITES_A(1, long)),
    MEMORY("inet_ntop", RETURNS_TEXT),
    MEMORY("inet_pton", READS_STRING(1), FILLS(2, struct in_addr)),
    MEMORY("inet_aton", READS_STRING(0), FILLS(1, struct in_addr)),
    MEMORY("posix_memalign", WRITES_A(0, void *)),
    MEMORY("sigemptyset sigfillset sigaddset sigdelset", WRITES_A(0, sigset_t)),
    INPUT_OUTPUT("strerror_r", WRITES(1, LINE, NO, NO)),
    INPUT_OUTPUT("__xpg_strerror_r", FILLS(1, char)),
    INPUT_OUTPUT("qsort qsort_r", READS(0, BYTES, 1, 2)),

    // Structs that the system fills.
    MEMORY("time", WRITES_A(0, time_t)),
    MEMORY("clock_gettime clock_getres", FILLS(1, struct timespec)),
    MEMORY("timespec_get", FILLS(0, struct timespec)),
    MEMORY("gettimeofday", FILLS(0, struct timeval)),
    MEMORY("nanosleep", READS_A(0, struct timespec)),
    INPUT_OUTPUT("gmtime_r localtime_r", READS_A(0, time_t), WRITES_A(1, struct tm),
                 WRITES_STATE(TIME_ZONE)),
    INPUT_OUTPUT("mktime timegm", WRITES_A(0, struct tm), WRITES_STATE(TIME_ZONE)),
    INPUT_OUTPUT("ctime_r", READS_A(0, time_t), RETURNS_TEXT, WRITES_STATE(TIME_ZONE)),
    INPUT_OUTPUT("asctime_r", READS_A(0, struct tm), RETURNS_TEXT),
    INPUT_OUTPUT("stat stat64 lstat lstat64", READS_STRING(0), FILLS(1, struct stat)),
    INPUT_OUTPUT("fstat fstat64", FILLS(1, struct stat)),
    INPUT_OUTPUT("fstatat fstatat64", READS_STRING(1), FILLS(2, struct stat)),
    INPUT_OUTPUT("statx", READS_STRING(1), FILLS(4, struct statx)),
    INPUT_OUTPUT("statfs statfs64 fstatfs fstatfs64", FILLS(1, struct statfs)),
    INPUT_OUTPUT("statvfs statvfs64 fstatvfs fstatvfs64", FILLS(1, struct statvfs)),
    INPUT_OUTPUT("getrusage", FILLS(1, struct rusage)),
    INPUT_OUTPUT("getrlimit getrlimit64", FILLS(1, struct rlimit)),
    INPUT_OUTPUT("getitimer", FILLS(1, struct itimerval)),
    INPUT_OUTPUT("setitimer", READS_A(1, struct itimerval), FILLS(2, struct itimerval)),
    INPUT_OUTPUT("timer_gettime timerfd_gettime", FILLS(1, struct itimerspec)),
    INPUT_OUTPUT("times", FILLS(0, struct tms)),
    INPUT_OUTPUT("uname", FILLS(0, struct utsname)),
    INPUT_OUTPUT("sysinfo", FILLS(0, struct sysinfo)),
    INPUT_OUTPUT("tcgetattr", FILLS(1, struct termios)),
    INPUT_OUTPUT("pipe pipe2", FILLS(0, int[2])),
    INPUT_OUTPUT("socketpair", FILLS(3, int[2])),
    INPUT_OUTPUT("wait", FILLS(0, int)),
    INPUT_OUTPUT("waitpid", FILLS(1, int)),
    INPUT_OUTPUT("wait4", FILLS(1, int), FILLS(3, struct rusage)),
    INPUT_OUTPUT("waitid", FILLS(2, siginfo_t)),
    INPUT_OUTPUT("sigwait", READS_A(0, sigset_t), FILLS(1, int)),
    INPUT_OUTPUT("sigwaitinfo sigtimedwait", READS_A(0, sigset_t), FILLS(1, siginfo_t)),
    INPUT_OUTPUT("sigpending", FILLS(0, uint64_t)),
    INPUT_OUTPUT("sigprocmask", READS_A(1, uint64_t), FILLS(2, uint64_t)),
    INPUT_OUTPUT("sigaction", READS_A(1, struct sigaction), FILLS(2, struct sigaction)),
    INPUT_OUTPUT("accept accept4 getsockname getpeername", FILLS(1, sa_family_t),
                 FILLS(2, socklen_t)),
    INPUT_OUTPUT("bind connect", READS_A(1, sa_family_t)),
    INPUT_OUTPUT("getsockopt", FILLS(3, char), FILLS(4, socklen_t)),
    INPUT_OUTPUT("setsockopt", READS(3, BYTES, 4, NO)),
    INPUT_OUTPUT("getaddrinfo", READS_STRING(0), READS_STRING(1), FILLS(3, void *)),
    INPUT_OUTPUT("getifaddrs", FILLS(0, void *)),
    INPUT_OUTPUT("gethostname getlogin_r", FILLS(0, char)),
    INPUT_OUTPUT("getpwnam_r getpwuid_r", FILLS(1, struct passwd), FILLS(4, void *)),
    INPUT_OUTPUT("getgrnam_r getgrgid_r", FILLS(1, struct group), FILLS(4, void *)),
    INPUT_OUTPUT("glob glob64", READS_STRING(0), WRITES_A(3, size_t)),
    INPUT_OUTPUT("eventfd_read", FILLS(1, uint64_t)),
    INPUT_OUTPUT("getentropy arc4random_buf", WRITES(0, BYTES, 1, NO)),
    INPUT_OUTPUT("sem_getvalue", FILLS(1, int)),
    MEMORY("pthread_join", FILLS(1, void *)),

    // What glibc keeps for all threads: results in static storage, and hidden state.
    INPUT_OUTPUT("gmtime localtime", READS_A(0, time_t), RETURNS_STATIC(struct tm),
                 WRITES_STATE(TIME_ZONE)),
    INPUT_OUTPUT("ctime asctime ttyname ptsname getlogin l64a ecvt fcvt ether_ntoa crypt",
                 RETURNS_TEXT),
    INPUT_OUTPUT("getpwnam getpwuid getpwent fgetpwent", RETURNS_STATIC(struct passwd)),
    INPUT_OUTPUT("getgrnam getgrgid getgrent fgetgrent", RETURNS_STATIC(struct group)),
    INPUT_OUTPUT("gethostbyname gethostbyname2 gethostbyaddr gethostent",
                 RETURNS_STATIC(struct hostent)),
    INPUT_OUTPUT("getservbyname getservbyport getservent", RETURNS_STATIC(struct servent)),
    INPUT_OUTPUT("getprotobyname getprotobynumber getprotoent", RETURNS_STATIC(struct protoent)),
    INPUT_OUTPUT("getnetbyname getnetbyaddr getnetent", RETURNS_STATIC(struct netent)),
    INPUT_OUTPUT("getmntent", RETURNS_STATIC(struct mntent)),
    INPUT_OUTPUT("getdate", RETURNS_STATIC(struct tm)),
    INPUT_OUTPUT("ether_aton", RETURNS_STATIC(char[6])),
    MEMORY("getenv secure_getenv", READS_STRING(0), READS_STATE(ENVIRONMENT)),
    INPUT_OUTPUT("setenv putenv unsetenv clearenv", WRITES_STATE(ENVIRONMENT)),
    MEMORY("strtok", READS_STRING(1), WRITES_STATE(STRTOK)),
    MEMORY("drand48 lrand48 mrand48 srand48 seed48 lcong48", WRITES_STATE(RAND48)),
    INPUT_OUTPUT("rand random srand srandom", WRITES_STATE(RANDOM)),
    MEMORY("hcreate hdestroy", WRITES_STATE(HSEARCH)),
    MEMORY("hsearch", READS_STATE(HSEARCH)),
    INPUT_OUTPUT("getopt __posix_getopt getopt_long getopt_long_only", WRITES_STATE(GETOPT)),

    // What libstdc++ has compiled in advance. The first pattern that fits counts.
    MEMORY(STRING_MEMBER("aSEOS4_") STRING_MEMBER("C?EOS4_") STRING_MEMBER("4swapERS4_")
               STRING_MEMBER("6assignEOS4_"),
           WRITES_CXX_STRING(0), WRITES_CXX_STRING(1)),
    MEMORY(STRING_MEMBER("aSERKS4_") STRING_MEMBER("pLERKS4_") STRING_MEMBER("C?ERKS4_*")
               STRING_MEMBER("6assignERKS4_*") STRING_MEMBER("6appendERKS4_*")
                   STRING_MEMBER("9_M_assignERKS4_"),
           READS_CXX_STRING(1), WRITES_CXX_STRING(0)),
    MEMORY(STRING_MEMBER("aSE*") STRING_MEMBER("pLE*") STRING_MEMBER("C?*") STRING_MEMBER("D?Ev")
               STRING_MEMBER("6assign*") STRING_MEMBER("6append*") STRING_MEMBER("6insert*")
                   STRING_MEMBER("5erase*") STRING_MEMBER("7replace*") STRING_MEMBER("6resize*")
                       STRING_MEMBER("5clearEv") STRING_MEMBER("7reserve*")
                           STRING_MEMBER("9push_back*") STRING_MEMBER("8pop_backEv")
                               STRING_MEMBER("13shrink_to_fitEv") STRING_MEMBER("9_M_append*")
                                   STRING_MEMBER("10_M_replace*") STRING_MEMBER("14_M_replace_aux*")
                                       STRING_MEMBER("9_M_mutate*") STRING_MEMBER("8_M_erase*"),
           WRITES_CXX_STRING(0)),
    MEMORY(CONST_STRING_MEMBER("6substr*"), READS_CXX_STRING(1)),
    MEMORY(CONST_STRING_MEMBER("13get_allocatorEv") STRING_MEMBER("9_M_create*")
               STRING_MEMBER("12_Alloc_hider*") STRING_MEMBER("*_S_*"),
           {0}),
    MEMORY(CONST_STRING_MEMBER("7compareERKS4_"), READS_CXX_STRING(0), READS_CXX_STRING(1)),
    MEMORY(CONST_STRING_MEMBER("*") STRING_MEMBER("ixEm") STRING_MEMBER("2atEm")
               STRING_MEMBER("4dataEv") STRING_MEMBER("5beginEv") STRING_MEMBER("3endEv"),
           READS_CXX_STRING(0)),
    INPUT_OUTPUT("_ZStlsIcSt11char_traitsIcESaIcEERSt13basic_ostream*", READS_CXX_STRING(1),
                 CHANGES_STREAM(0)),
    INPUT_OUTPUT("_ZStrsIcSt11char_traitsIcESaIcEERSt13basic_istream* _ZSt7getlineIc*",
                 CHANGES_STREAM(0), WRITES_CXX_STRING(1)),
    INPUT_OUTPUT("_ZNSols* _ZNSo9_M_insert* _ZNSo3put* _ZNSo5write* _ZNSo5flushEv _ZNSo5seekp* "
                 "_ZSt16__ostream_insertIc* _ZStlsISt11char_traitsIcEERSt13basic_ostream* "
                 "_ZSt4endlIc* _ZNSirs* _ZNSi10_M_extract* _ZNSi3get* _ZNSi7getline* _ZNSi4read* "
                 "_ZNSi4peekEv _ZNSi6ignore* _ZNSi5seekg*",
                 CHANGES_STREAM(0)),
    MEMORY("_ZNKSt7__cxx1119basic_ostringstreamIc*3strEv "
           "_ZNKRSt7__cxx1119basic_ostringstreamIc*3strEv",
           USES(1)),

    // What a program declares to a sanitizer.
    MEMORY("__tsan_memcpy __tsan_memmove", READS(1, BYTES, 2, NO), WRITES(0, BYTES, 2, NO)),
    MEMORY("__tsan_memset", WRITES(0, BYTES, 2, NO)),
    MEMORY("__tsan_read_range __tsan_read_range_pc", READS(0, BYTES, 1, NO)),
    MEMORY("__tsan_write_range __tsan_write_range_pc", WRITES(0, BYTES, 1, NO)),
    DECLARED(1, "__tsan_external_read", "__tsan_external_write"),
    DECLARED(2, "__sanitizer_unaligned_load16", "__sanitizer_unaligned_store16"),
    DECLARED(4, "__sanitizer_unaligned_load32", "__sanitizer_unaligned_store32"),
    DECLARED(8, "__sanitizer_unaligned_load64 __tsan_vptr_read", "__sanitizer_unaligned_store64"),
    DECLARED(16, "", ""),
};

struct pattern {
    GPatternSpec *spec;
    const struct library_function *function;
};

static void index_library(GHashTable *by_name, GArray *patterns) {
    for (size_t at = 0; at < G_N_ELEMENTS(library); at++) {
        g_autofree char **names = g_strsplit(library[at].names, " ", 0);
        for (char **each = names; *each != NULL && **each != '\0'; each++) {
            if (g_str_has_prefix(*each, "_Z"))
                g_array_append_vals(patterns,
                                    &(struct pattern){g_pattern_spec_new(*each), &library[at]}, 1);
            else
                g_hash_table_insert(by_name, *each, (void *)&library[at]);
        }
    }
}

const struct library_function *library_find(const char *name) {
    static GHashTable *by_name;
    static GArray *patterns;
    if (by_name == NULL) {
        by_name = g_hash_table_new(g_str_hash, g_str_equal);
        patterns = g_array_new(false, false, sizeof(struct pattern));
        index_library(by_name, patterns);
    }
    const struct library_function *found = NULL;
    if (g_hash_table_lookup_extended(by_name, name, NULL, (void **)&found) ||
        !g_str_has_prefix(name, "_Z"))
        return found;
    for (unsigned at = 0; found == NULL && at < patterns->len; at++) {
        const struct pattern *pattern = &g_array_index(patterns, struct pattern, at);
        if (g_pattern_spec_match_string(pattern->spec, name))
            found = pattern->function;
    }
    g_hash_table_insert(by_name, g_strdup(name), (void *)found);
    return found;
}
