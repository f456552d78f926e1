# Runs one of the action's scripts: python.sh SCRIPT [ARGUMENT]. ACTION_PYTHON is the Python to use, if one is known.

# setup-python's builds look for their shared library where GitHub's own runners keep it, which is elsewhere on
# self-hosted runners and in containers. The loader reads $ORIGIN as the folder of each program that it starts, so this
# Python finds its library, and the job's own Python is not handed it.
if [[ -n $ACTION_PYTHON ]] && ! "$ACTION_PYTHON" -c "" 2>/dev/null; then
  export LD_LIBRARY_PATH="${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}\$ORIGIN/../lib"
fi

# A container may have no Python but the one that the input `python` names, and Windows may have no python3.
for python in "$ACTION_PYTHON" python3 python "$ACTION_TARGET"; do
  if [[ -n $python ]] && "$python" -c "import sys; sys.exit(sys.version_info < (3, 9))" 2>/dev/null; then
    exec "$python" "$GITHUB_ACTION_PATH/action/$1" "${@:2}"
  fi
done
echo "::error title=llm-canary::No Python starts on this runner. Set one up first, and name it in the input \`python\`."
exit 2
