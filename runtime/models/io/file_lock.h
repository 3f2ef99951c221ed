// runtime/models/io/file_lock.h: advisory locks on files.
#pragma once

// A lock may have been given up, as closing any descriptor can do.
void file_locks_wake(void);
