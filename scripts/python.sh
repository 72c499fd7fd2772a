# Sets $python to a Python 3.11 or later.
for python in ${PYTHON:+"$PYTHON"} python3 python3.14 python3.13 python3.12 python3.11 python ""; do
    [ -n "$python" ] && "$python" -I -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && break
done
if [ -z "$python" ]; then
    echo "ifly-ls needs Python 3.11 or later; none is on PATH. Set PYTHON to one." >&2
    exit 1
fi
