"""An environment in which git and pytest print the same on every computer."""

import os
import re

# The same output on every computer: no colours, no plug-ins, and nobody's own git settings.
PLAIN = {
    "COLUMNS": "80",
    "PY_COLORS": "0",
    "PYTHONUTF8": "1",
    "PYTHONDONTWRITEBYTECODE": "1",
    "PYTEST_ADDOPTS": "",
    "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    "LANGUAGE": "en",
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_CONFIG_COUNT": "1",
    "GIT_CONFIG_KEY_0": "core.excludesFile",
    "GIT_CONFIG_VALUE_0": "",
}


def plain_environment() -> dict[str, str]:
    """This process's environment, less whatever would change what git and pytest do or print."""
    unwanted = re.compile(r"GIT_.*|CI|BUILD_NUMBER")
    return {name: value for name, value in os.environ.items() if not unwanted.fullmatch(name)} | PLAIN
