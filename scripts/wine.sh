# Points wine at the Windows Python below $tools.
export WINEPREFIX=$tools/windows/prefix WINEDEBUG=-all WINEPATH='C:\py;C:\py\Library\bin' LANG=C.UTF-8
export WINEDLLOVERRIDES='mscoree=;mshtml=;winedbg.exe=;ucrtbase=n,b' # wine's ucrtbase lacks crealf, for numpy
unset DISPLAY WAYLAND_DISPLAY PYTHONDONTWRITEBYTECODE # or every process compiles numpy anew

# wine's services inherit the first command's output: on a pipe, the reader would wait for ever.
quietly() { timeout 300 "$@" </dev/null >/dev/null 2>&1; }
