#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the autograder's image.
set -euo pipefail
source="$(cd "$(dirname "$0")" && pwd)"
installed="${WORKBOOK_INSTALLED:-/opt/workbook}"

apt-get update
DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends bubblewrap git python3-venv{{ " openjdk-17-jre-headless" if "spark" in extras else "" }}

# Outside /root and /autograder, because PostgreSQL and the students' code run as other users.
mkdir -p "$installed"
cp -r "$source/engine/." "$installed"
python3 -m venv "$installed/.uv"
"$installed/.uv/bin/pip" install uv
cd "$installed"
UV_PYTHON_INSTALL_DIR="$installed/.python" .uv/bin/uv sync --frozen --no-dev --no-cache{% for extra in extras %} --extra {{ extra }}{% endfor %}
