#include "runtime/base/shortcut.h"

struct shortcut shortcut;
