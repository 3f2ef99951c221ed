# What gdb reads before `conzz-validate --gdb` starts the replay.
set breakpoint pending on
set print thread-events off
skip -rfunction ^__conzz_
dprintf conzz_stale_value,"conzz: this thread passes over the newest store to %p: it has %ld, not %ld\n", $rdi, $rsi, $rdx
break conzz_bug_reached

# The rest is a convenience, which a gdb without Python does without.
python
def conzz_own_frame():
    """The selected thread's innermost frame outside conzz and the system's code."""
    frame = gdb.newest_frame()
    while frame:
        source = frame.find_sal().symtab
        library = gdb.solib_name(frame.pc()) or ""
        if source and "/libconzz" not in library and not any(
                path.startswith(("/lib", "/usr/lib", "/usr/include/"))
                for path in (library, source.fullname())):
            return frame
        frame = frame.older()
    return None

def conzz_show_threads():
    current = gdb.selected_thread()
    print("Stopped at the bug. The threads stand here:")
    for thread in sorted(gdb.selected_inferior().threads(), key=lambda each: each.num):
        thread.switch()
        frame = conzz_own_frame()
        if frame:
            place = frame.find_sal()
            print("%s thread %d  %s at %s:%d" % ("*" if thread == current else " ", thread.num,
                                                 frame.name(), place.symtab.filename, place.line))
    current.switch()
    (conzz_own_frame() or gdb.newest_frame()).select()

def conzz_on_stop(event):
    if conzz_breakpoint in getattr(event, "breakpoints", []):
        conzz_show_threads()

conzz_breakpoint = gdb.breakpoints()[-1]
conzz_breakpoint.silent = True
gdb.events.stop.connect(conzz_on_stop)
end
